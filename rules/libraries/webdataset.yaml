# Measured on webdataset 1.0.2. None of its classes has state.
format: 1
library: webdataset
newest: 1.0.2
aliases:
  webdataset.(compat|filters|pipeline|shardlists): webdataset
classes:
  webdataset.DataPipeline:
    role: dataset
    traits: [iterable, unknown-order]
    methods:
      compose append batched unbatched listed unlisted shuffle map map_dict map_tuple decode select to_tuple: transform
      rename rename_keys extract_keys rsample slice repeat with_epoch with_length: {effect: transform, traits: [common-name]}
  webdataset.WebDataset:
    extends: webdataset.DataPipeline
    params: [urls]
    use: {resamples: resampled mode}
  webdataset.WebLoader:
    role: loader
    params: [dataset, batch_size, shuffle, sampler, batch_sampler, num_workers]
    traits: [unknown-order]
    methods:
      compose batched unbatched listed unlisted shuffle map map_dict map_tuple decode select to_tuple: transform
      slice repeat with_epoch with_length: transform
  webdataset.detshuffle:
    role: settings
    params: [bufsize, initial, seed, epoch]
    use: {last_epoch: epoch}
    traits: [counts-passes]
  # Unless it is deterministic, its seed comes from the clock.
  webdataset.(ResampledShards|ResampledShardList):
    role: settings
    params: [urls, nshards, seed, worker_seed, deterministic]
    traits: [resamples]
    when: {deterministic: {true: [counts-passes]}}
