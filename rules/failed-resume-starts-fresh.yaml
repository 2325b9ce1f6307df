code: RSM707
name: failed-resume-starts-fresh
severity: warning
strict: false
fix: none
summary: An error while resuming is swallowed, and the run starts over.
finds: >-
  A bare `except`, or an `except` or `contextlib.suppress` for `Exception` or for the errors of a damaged file, round the
  load of the run's checkpoint, after which training begins as if there were none.
consequence: >-
  A passing read error, a lack of memory or a renamed key looks like a first start. The job trains from nothing, and its
  saves take the place of the checkpoints that could still have been used.
silent:
  - Only a missing file, or another `OSError`, is caught.
  - The error may be raised again, the script exits, or the caller checks the outcome.
  - Another checkpoint is tried, or the one that failed is moved or copied aside.
  - Only a part of the resume, such as the optimizer's state, is guarded.
evidence: run
sources:
  - title: Training goes on with random weights after a failed load (facebookresearch/metaseq)
    url: https://github.com/facebookresearch/metaseq/pull/143
faulty: |
  import torch
  from torch import nn

  inputs = torch.randn(4, 2)
  model = nn.Linear(2, 1)
  optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
  start = 0
  try:
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"]
  except Exception:
      print("no checkpoint")

  for step in range(start, 14):
      loss = (model(inputs) - 2).square().mean()
      optimizer.zero_grad()
      loss.backward()
      optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step + 1}
      torch.save(state, "last.pt")
correct: |
  import torch
  from torch import nn

  inputs = torch.randn(4, 2)
  model = nn.Linear(2, 1)
  optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
  start = 0
  try:
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"]
  except FileNotFoundError:
      print("no checkpoint")

  for step in range(start, 14):
      loss = (model(inputs) - 2).square().mean()
      optimizer.zero_grad()
      loss.backward()
      optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step + 1}
      torch.save(state, "last.pt")
messages:
  default:
    text: An error while resuming is swallowed here, so the run starts over and its saves can replace the good checkpoint
    help: Test whether a checkpoint exists, or catch only `FileNotFoundError`, and let any other error end the job.
