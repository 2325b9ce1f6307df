code: RSM902
name: unused-noqa
severity: warning
strict: false
fix: none
summary: A suppression comment suppresses nothing.
messages:
  default:
    text: The suppression of `{selector}` silences nothing
    help: Remove it.
  no-rule:
    text: The suppression of `{selector}` names no rule
    help: Correct it{hint}.
finds: >-
  A comment that suppresses an RSM code which is not reported at that place. The rule runs only when selected.
consequence: >-
  The resume is not affected. The stale comment misleads readers, and would hide a real finding that appears on that
  line later.
silent:
  - The comment suppresses a finding.
  - The comment names only codes of other tools.
evidence: run
sources:
  - title: ruff's counterpart, RUF100
    url: https://github.com/astral-sh/ruff/blob/03f5fa2f94b1303e1906b523963f9c878d4d6a76/crates/ruff_linter/src/rules/ruff/rules/unused_noqa.rs
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())  # noqa: RSM301
  loader = DataLoader(dataset, batch_size=4)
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
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
