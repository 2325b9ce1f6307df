code: RSM113
name: skip-count-wrong
severity: error
strict: false
fix: none
summary: The number of batches skipped is not the position in the epoch.
finds: >-
  A skip that is one batch short or one too long, counted from the save through the load to the skip. Also the run's
  total step, skipped inside a later epoch. The skip may be `islice`, `skip_first_batches`, a test on the index, a
  countdown or a loop of `next`.
consequence: >-
  With one too few, each resume trains a batch twice; with one too many, it leaves one out. With the total step, the
  rest of the resumed epoch is lost.
silent:
  - The index is saved and 1 is added once, at the save, at the load or by `<=`.
  - The checkpoint is taken before the batch is trained on, and holds its index.
  - The earlier epochs are taken off the total, or are gone through again.
  - The counter itself resumes one off, which RSM402 reports.
evidence: run
sources:
  - title: A review finds that a resume skips one batch too few (Red-Hat-AI-Innovation-Team/mini_trainer)
    url: https://github.com/Red-Hat-AI-Innovation-Team/mini_trainer/pull/79
faulty: |
  import os
  from itertools import islice

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = done = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start, done = saved["epoch"], saved["done"]

  for epoch in range(start, 20):
      for i, (x, y) in islice(enumerate(loader), done, None):
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          if (i + 1) % 10 == 0:
              state = {"model": model.state_dict(), "epoch": epoch, "done": i}
              torch.save(state, "last.pt")
      done = 0
correct: |
  import os
  from itertools import islice

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = done = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start, done = saved["epoch"], saved["done"]

  for epoch in range(start, 20):
      for i, (x, y) in islice(enumerate(loader), done, None):
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          if (i + 1) % 10 == 0:
              state = {"model": model.state_dict(), "epoch": epoch, "done": i + 1}
              torch.save(state, "last.pt")
      done = 0
messages:
  default:
    text: This skips one batch fewer of `{name}` than were done, so a resume trains on the last of them again
    help: Skip the number of batches that are done, which is one more than the last index.
  too-many:
    text: This skips one batch more of `{name}` than were done, so a resume leaves a batch out
    help: Skip the number of batches that are done, and no more.
  total:
    text: This skips the steps of the whole run in one pass over `{name}`, so a resume after the first epoch loses the
      rest of its epoch
    help: Skip only the batches of the resumed epoch, as in `step % len({name})`.
