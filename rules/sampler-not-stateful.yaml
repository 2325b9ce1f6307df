code: RSM111
name: sampler-not-stateful
severity: error
strict: false
fix: safe
summary: A `StatefulDataLoader` uses a random sampler whose order it cannot restore.
finds: >-
  A `StatefulDataLoader` over one of torch's random samplers, such as `RandomSampler` or `WeightedRandomSampler`, or
  over torchdata's `RandomSampler` inside torch's `BatchSampler`. accelerate builds such a loader for
  `shuffle=True` under `use_stateful_dataloader`, unless `use_seedable_sampler` is set too.
consequence: >-
  The loader restores how many indices it has used, but the sampler draws another order. Some samples come twice in
  the resumed epoch and others not at all. With a fixed seed, a resume within epoch 0 can still be exact, which hides
  the fault in short tests.
silent:
  - The loader is given `shuffle=True` or torchdata's `RandomSampler`.
  - The sampler's generator is seeded each epoch, and checkpoints are taken inside the epoch.
fix_notes: >-
  The fix uses torchdata's `RandomSampler` and `BatchSampler`, or turns on accelerate's `use_seedable_sampler`. A
  weighted or subset sampler is seeded from the epoch instead, if the script has one seed, one process and only
  mid-epoch checkpoints. The order for a given seed changes, and a checkpoint from before the fix loads but may start
  its epoch again.
evidence: run
sources:
  - title: Use torchdata's RandomSampler so that a resume keeps its order (verl-project/verl)
    url: https://github.com/verl-project/verl/pull/4156
  - title: Source of torchdata's samplers, after 0.11
    url: https://github.com/meta-pytorch/data/blob/030c6a32f9c420bcdb32018cc28a725c261446ca/torchdata/stateful_dataloader/sampler.py
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import RandomSampler
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, sampler=RandomSampler(dataset))
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      start, step = saved["epoch"], saved["step"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          step += 1
          if step % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch, "step": step}
              torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader
  from torchdata.stateful_dataloader.sampler import RandomSampler

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, sampler=RandomSampler(dataset))
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      start, step = saved["epoch"], saved["step"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          step += 1
          if step % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch, "step": step}
              torch.save(state, "last.pt")
messages:
  default:
    text: '`{name}` cannot restore the order of this `{sampler}`, so a resume goes on in another order'
    help: Use torchdata's samplers, or seed the sampler's generator with the epoch at the start of each epoch.
  prepared:
    text: '`use_stateful_dataloader` restores the position of `{name}` but not its shuffle, so a resume goes on in another order'
    help: Set `use_seedable_sampler=True` too, and call `{name}.set_epoch(epoch)` at the start of each epoch.
