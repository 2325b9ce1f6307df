code: RSM302
name: scheduler-not-saved
severity: error
strict: false
fix: safe
summary: A learning-rate scheduler is missing from the checkpoint.
finds: >-
  A scheduler that training steps, and that is neither saved nor rebuilt from the restored progress.
consequence: >-
  The schedule starts over: warm-up runs again, or decay comes late. Loading the optimizer brings back the current
  rate, but not the place in the schedule.
silent:
  - It is rebuilt with `last_epoch`, stepped forward, or stepped with the epoch.
  - It is an `ExponentialLR`, or a `StepLR` with `step_size=1`, and the optimizer is restored.
fix_notes: >-
  Adds the scheduler's state to every save and loads it if the checkpoint has it. It is unsafe where the scheduler's
  class is not in sight, and where it joins a dict of live objects or is registered with accelerate, as older
  checkpoints then no longer load. A class of the script's own first gets the two state methods if it lacks them, or
  if it holds other schedulers or functions, which torch's would pickle whole. There is no fix if the load would
  refuse the state, as with a rate that numpy works out, or if the loop replaces the scheduler.
evidence: run
sources:
  - title: The learning rate returns to its first stage on resume (lightly-ai/lightly-train)
    url: https://github.com/lightly-ai/lightly-train/pull/301
  - title: The scheduler starts from scratch on resume (victoresque/pytorch-template)
    url: https://github.com/victoresque/pytorch-template/issues/68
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
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      scheduler.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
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
  named:
    text: '`{name}` is not in the checkpoint, so the learning rate schedule starts over after a resume'
    help: Name it among the objects that are saved, and among those that are restored.
  default:
    text: '`{name}` is not in the checkpoint, so the learning rate schedule starts over after a resume'
    help: Save `{name}.state_dict()`, and load it on resume.
