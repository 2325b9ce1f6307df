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
  torchdata.nodes.loader: torchdata.nodes
classes:
  torchdata.nodes.Loader:
    role: loader
    params: [root, restart_on_stop_iteration]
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
