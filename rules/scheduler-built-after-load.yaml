code: RSM308
name: scheduler-built-after-load
severity: error
strict: false
fix: safe
summary: Building the scheduler overwrites the learning rate that was just loaded.
finds: >-
  A scheduler whose constructor sets the learning rate, built after the optimizer's state was loaded.
consequence: >-
  Loading the scheduler's own state does not put the rate back. With `LambdaLR`, `OneCycleLR`, `CyclicLR` and
  `CosineAnnealingWarmRestarts` it is wrong until the first `scheduler.step()`. With `LinearLR`, `ConstantLR` and a
  `SequentialLR` that starts with a linear warm-up, the error lasts.
silent:
  - "The class leaves the rate alone: `StepLR`, `MultiStepLR`, `ExponentialLR`, `CosineAnnealingLR`, `PolynomialLR` or `ReduceLROnPlateau`."
  - The scheduler is given `last_epoch`.
  - The optimizer is loaded after the scheduler is built.
fix_notes: >-
  The fix builds the scheduler above the optimizer's load, or else writes the scheduler's restored rate back into
  the optimizer. The second is not offered for a scheduler that also cycles momentum.
evidence: run
sources:
  - title: PyTorch's reference for LRScheduler
    url: https://docs.pytorch.org/docs/stable/generated/torch.optim.lr_scheduler.LRScheduler.html
  - title: PyTorch's reference for Optimizer.load_state_dict
    url: https://docs.pytorch.org/docs/stable/generated/torch.optim.Optimizer.load_state_dict.html
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start, saved = 0, None
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"]
  scheduler = torch.optim.lr_scheduler.LinearLR(optimizer, total_iters=10)
  if saved is not None:
      scheduler.load_state_dict(saved["scheduler"])

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      scheduler.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
      state["scheduler"] = scheduler.state_dict()
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  scheduler = torch.optim.lr_scheduler.LinearLR(optimizer, total_iters=10)
  start, saved = 0, None
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"]
  if saved is not None:
      scheduler.load_state_dict(saved["scheduler"])

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      scheduler.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
      state["scheduler"] = scheduler.state_dict()
      torch.save(state, "last.pt")
messages:
  default:
    text: Building `{name}` overwrites the learning rate just loaded into `{optimizer}`, so a resume trains at the schedule's
      first rate
    help: Load the optimizer after building the scheduler.
