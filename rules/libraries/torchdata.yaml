# Measured on torchdata 0.11.
format: 1
library: torchdata
newest: 0.11.0
affected:
  no-stateful-loader: "<0.8"
  # With no generator, its random sampler takes seed 1 whatever the global seed is. Before 0.8 there is none.
  fixed-shuffle-seed: "<0.11"
harmless: [torchdata]
aliases:
  torchdata.stateful_dataloader.stateful_dataloader: torchdata.stateful_dataloader
  torchdata.nodes.(loader|adapters|base_node|batch|map|prefetch|pin_memory): torchdata.nodes
classes:
  torchdata.nodes.(BaseNode|IterableWrapper|MapStyleWrapper|Mapper|ParallelMapper|Batcher|Unbatcher|Prefetcher|PinMemory):
    role: dataset
    traits: [iterable, stateful]
    methods:
      reset: {effect: restore, params: [initial_state], use: {data: initial_state, only_if: initial_state}, traits: [common-name]}
  # It gives its sampler the number of its own passes as the epoch.
  torchdata.nodes.SamplerWrapper:
    extends: torchdata.nodes.BaseNode
    params: [sampler, initial_epoch, epoch_updater]
    use: {next_epoch: initial_epoch, ordered_by: sampler, advance: epoch_updater}
    traits: [counts-passes]
  torchdata.nodes.Loader:
    role: loader
    params: [root, restart_on_stop_iteration]
    use: {dataset: root}
    # restarts-when-done: given the state of a pass that has no batch left, it begins a whole new one.
    traits: [stateful, restarts-when-done]
  torchdata.stateful_dataloader.StatefulDataLoader:
    extends: torch.utils.data.DataLoader
    # replays-sampler: it restores its place by running the sampler forward, unless the sampler has state.
    traits: [stateful, replays-sampler]
  torchdata.stateful_dataloader.sampler.RandomSampler:
    extends: torch.utils.data.RandomSampler
    traits: [stateful]
  torchdata.stateful_dataloader.sampler.BatchSampler:
    role: sampler
    params: [sampler, batch_size, drop_last]
  torchdata.stateful_dataloader.sampler.StatefulDistributedSampler:
    extends: torch.utils.data.DistributedSampler
    traits: [stateful, stays-exhausted]
