code: RSM101
name: enumerate-restarts
severity: error
strict: false
fix: safe
summary: The index from `enumerate` restarts at 0 while a resumed loader goes on.
finds: >-
  `enumerate`, or `zip` with `range` or `count`, over a loader that resumes in the middle of an epoch, where the index
  is used. It is an error if the index steers training or checkpoints, and a warning if it is only shown. A start
  that keeps the restored position in later epochs is reported too.
consequence: >-
  The loader yields the remaining batches, but they are numbered from 0. Whatever comes from the index (a global step,
  a learning rate, a cut-off, the position in the next checkpoint) is too low for the rest of that epoch. Starting at
  `loader.state_dict()["_num_yielded"]` is no cure: it is wrong from the second epoch on, and the key is missing with
  workers.
silent:
  - The count starts at the restored position.
  - The index is unused, or only paces logging.
  - Checkpoints are taken only between epochs.
fix_notes: >-
  The fix starts the index at the number of skipped batches, or at a restored batch count modulo the loader's length.
  Where the script has neither, it reads the private `_num_yielded` of the loader's iterator. There is no fix where a
  wrapper of your own stands between the two, where the script has a start of its own, or where the index is compared
  with the length of the shortened loader.
evidence: run
sources:
  - title: The enumerate index ignores a restored loader's position (meta-pytorch/data)
    url: https://github.com/meta-pytorch/data/issues/1503
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for i, (x, y) in enumerate(loader):
          step = epoch * len(loader) + i
          optimizer.param_groups[0]["lr"] = 0.01 * 0.999**step
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          if (i + 1) % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch}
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
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      batches = iter(loader)
      for i, (x, y) in enumerate(batches, batches._num_yielded):
          step = epoch * len(loader) + i
          optimizer.param_groups[0]["lr"] = 0.01 * 0.999**step
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          if (i + 1) % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch}
              torch.save(state, "last.pt")
messages:
  default:
    text: The index over `{name}` restarts at 0 after a mid-epoch resume while the data carries on, and it decides {purpose}
    help: Start the index at the restored position.
  shown:
    text: The index over `{name}` restarts at 0 after a mid-epoch resume while the data carries on, so the numbers shown
      repeat
    help: Start the index at the restored position.
  stale:
    text: The index over `{name}` does not start at 0 in later epochs, since its start still holds an old position
    help: Take the start from the iterator of each pass, or set it to 0 after the resumed epoch.
