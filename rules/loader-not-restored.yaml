code: RSM103
name: loader-not-restored
severity: error
strict: false
fix: safe
summary: The loader's state is saved and never loaded.
finds: >-
  Loader state that goes into the checkpoint and that the resume path does not load. Also a transformers `Trainer`
  with `ignore_data_skip=True` that saves inside an epoch, and a Lightning run whose loader is started by
  `estimated_stepping_batches` before its position is read.
consequence: >-
  The loader starts again at its first batch while the weights and counters go on, so data is repeated. Nothing is
  raised.
silent:
  - The position is rebuilt by skipping batches.
  - Checkpoints are taken only between epochs, as with `save_strategy="epoch"`.
fix_notes: >-
  Loads the saved state into the loader, passing the loader to the helper that resumes if need be, or removes
  `ignore_data_skip`. For a shuffling loader `map_location` becomes `"cpu"`. There is no fix if something else depends
  on that argument, if the state is not a checkpoint entry of its own, or if Lightning's `estimated_stepping_batches`
  is the cause.
evidence: run
sources:
  - title: torchdata's guide to StatefulDataLoader
    url: https://github.com/pytorch/data/blob/29faa948a03eb2670ea6e8079b2380b8b6fd8093/torchdata/stateful_dataloader/README.md
  - title: Saved loader state is dropped on resume (Lightning-AI/pytorch-lightning)
    url: https://github.com/Lightning-AI/pytorch-lightning/pull/21765
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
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

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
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
    text: The position of `{name}` is saved but never loaded, so a resume goes back to the first batch
    help: Call `{name}.load_state_dict(...)` before the loop.
  iterator:
    text: The position of the iterator over `{name}` is saved but never set, so a resume goes back to the first batch
    help: Give the saved position to the iterator's `set_state` before the loop.
  attribute:
    text: The position `{name}` is saved, but `load_state_dict` leaves it out, so a resume reads the data from the start
    help: Set it from its entry in `load_state_dict`.
  no-skip:
    text: With `ignore_data_skip` and checkpoints inside an epoch, a resume goes back to the epoch's first batch
    help: Drop the argument, or save only between epochs.
  started-early:
    text: Reading `estimated_stepping_batches` starts `{name}` before its saved position is read, so a resume goes back
      to the first batch
    help: Give the Trainer `max_steps` and no `max_epochs`, or work the number of steps out from the loader's length.
