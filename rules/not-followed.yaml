code: RSM903
name: not-followed
severity: warning
strict: false
fix: none
summary: Training state is saved or restored out of sight, so it was not checked.
messages:
  default:
    text: "A resume may lose {names} unnoticed: {reason}"
    help: >-
      Save and restore it in your own code, or describe the library in a model file. If you have shown that it resumes,
      suppress this finding.
  no-run:
    text: Training state is restored here, but no run was found that resumes from it, so this resume is not checked
    help: >-
      Check the script that trains along with this file. If a library runs the loop, describe it in a model file.
finds: >-
  Each piece of a run's state that has a `?` in the inventory, or that an unseen checkpoint manager keeps. Also a file
  that restores an optimizer, a scheduler, a scaler or a loader where no run that resumes comes to that restore. The rule
  runs only when selected, also under `--strict`. Select it to make CI insist that all state is followed.
consequence: >-
  The resume may well be right, but the other rules stay silent on what they cannot see. The summary names the same
  state whether or not this rule is on.
silent:
  - The state is seen to be saved and restored, or to need no saving.
  - Another rule reports that state.
  - A file with no run only loads weights.
evidence: run
sources:
  - title: mypy's counterpart, which reports the code that it could not check
    url: https://mypy.readthedocs.io/en/stable/command_line.html#disallow-dynamic-typing
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  import tracking
  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 20)
  loader = DataLoader(dataset, batch_size=4)
  tracking.register(scheduler)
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
  scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 20)
  loader = DataLoader(dataset, batch_size=4)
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
