code: RSM104
name: load-after-iter
severity: error
strict: false
fix: safe
summary: Loader state is loaded after the iterator in use was made.
finds: >-
  State that is loaded after `iter`, `enumerate` or `itertools.cycle` was applied to the loader, or into an iterator
  that was already used. Also a peek such as `next(iter(loader))` between the load and the loop, and
  `tqdm.auto.tqdm(loader)`, whose constructor calls `iter()` once before the loop does.
consequence: >-
  A load affects only the next iterator made. The older one starts at batch 0, and the restored position cuts the
  following pass short instead. A peek after the load uses up the position, so the real loop starts at batch 0.
silent:
  - "`iter()` is called again after the load."
  - The wrapper is lazy, like `tqdm.tqdm(loader)` or a generator that has not started.
  - The peek comes before the load.
fix_notes: >-
  The fix makes the iterator again after the load, moves a peek above the load, or hands `tqdm.auto` the loader's
  iterator. There is none if a batch was already taken from the old iterator, or if the peek does more than look.
evidence: run
sources:
  - title: torchdata's guide to StatefulDataLoader
    url: https://github.com/pytorch/data/blob/29faa948a03eb2670ea6e8079b2380b8b6fd8093/torchdata/stateful_dataloader/README.md
  - title: Source of StatefulDataLoader
    url: https://github.com/meta-pytorch/data/blob/0b0a871a399e916b9a81150193008985e955fd55/torchdata/stateful_dataloader/stateful_dataloader.py
  - title: An iterator made before the restore keeps its old position (Lightning-AI/pytorch-lightning)
    url: https://github.com/Lightning-AI/pytorch-lightning/pull/21765
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4)
  batches = iter(loader)
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      step = saved["step"]

  for x, y in batches:
      optimizer.zero_grad()
      mse_loss(model(x), y).backward()
      optimizer.step()
      step += 1
      if step % 10 == 0:
          state = {"model": model.state_dict(), "loader": loader.state_dict(), "step": step}
          torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4)
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      step = saved["step"]
  batches = iter(loader)

  for x, y in batches:
      optimizer.zero_grad()
      mse_loss(model(x), y).backward()
      optimizer.step()
      step += 1
      if step % 10 == 0:
          state = {"model": model.state_dict(), "loader": loader.state_dict(), "step": step}
          torch.save(state, "last.pt")
messages:
  default:
    text: This iterator is made before `{name}` is restored, so a resume starts at the first batch and the loaded position
      hits the next pass
    help: Make the iterator after the load.
  peek:
    text: Taking a batch here uses up the restored position of `{name}`, so training then starts at the first batch
    help: Look at the batch before the load.
  used:
    text: State is loaded into `{name}` after items were taken from it, so it does not go back to the saved position
    help: Load the state into a new iterator.
