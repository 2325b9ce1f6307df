code: RSM309
name: saved-before-scheduler-step
severity: warning
strict: false
fix: safe
summary: The checkpoint is written before that iteration's `scheduler.step()`.
finds: >-
  A save that counts the step or epoch as finished, followed in the same iteration by `scheduler.step()`.
consequence: >-
  The resumed run starts at the next iteration and never makes that call. The schedule falls one step further behind
  with each resume.
silent:
  - The resume path steps the scheduler once to make it up.
  - The scheduler is stepped at the start of each iteration.
fix_notes: >-
  The fix moves `scheduler.step()` above the statement that takes the state. It is unsafe if the code that it passes
  reads the learning rate, which is then the next one. There is none if a `break` or `return` lies between them.
evidence: run
sources:
  - title: The scheduler steps after the checkpoint is saved (Lightning-AI/pytorch-lightning)
    url: https://github.com/Lightning-AI/pytorch-lightning/issues/7637
  - title: The scheduler is one epoch behind after a resume (Lightning-AI/pytorch-lightning)
    url: https://github.com/Lightning-AI/pytorch-lightning/issues/1772
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=20)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      scheduler.load_state_dict(saved["scheduler"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
      state["scheduler"] = scheduler.state_dict()
      torch.save(state, "last.pt")
      scheduler.step()
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=20)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      scheduler.load_state_dict(saved["scheduler"])
      start = saved["epoch"]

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
    text: This checkpoint is taken before `{name}` steps, so each resume puts the schedule one step behind
    help: Step the scheduler before saving.
