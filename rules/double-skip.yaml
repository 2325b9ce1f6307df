code: RSM105
name: double-skip
severity: error
strict: false
fix: none
summary: A loader is restored and also skipped forward.
finds: >-
  A loader whose position is restored from its state, and over which batches are skipped as well.
consequence: >-
  The position is applied twice, so batches that were never trained on are dropped. With accelerate's
  `skip_first_batches` over a stateful loader, the loss comes in the epoch after the resumed one.
silent:
  - Only one of the two is done.
  - The load and the skip stand on opposite sides of one flag.
evidence: run
sources:
  - title: accelerate's guide to checkpointing
    url: https://github.com/huggingface/accelerate/blob/4789879577f910adeec5f060d5b0029111cf3558/docs/source/usage_guides/checkpoint.md
  - title: A stateful loader resumes without skip_first_batches (huggingface/accelerate)
    url: https://github.com/huggingface/accelerate/pull/3068
faulty: |
  import os
  from itertools import islice

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
  start = done = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      start, done = saved["epoch"], saved["done"]

  for epoch in range(start, 20):
      for x, y in islice(loader, done, None):
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          done += 1
          if done % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch, "done": done}
              torch.save(state, "last.pt")
      done = 0
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
  start = done = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      start, done = saved["epoch"], saved["done"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          done += 1
          if done % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch, "done": done}
              torch.save(state, "last.pt")
      done = 0
messages:
  default:
    text: '`{name}` is restored to its position and then skipped forward again, so a resume loses batches'
    help: Remove the skip.
