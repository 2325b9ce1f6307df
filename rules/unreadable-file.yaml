code: RSM901
name: unreadable-file
severity: error
strict: false
fix: none
summary: A file cannot be read, so it was not checked.
finds: >-
  A file that cannot be opened. Also one that mentions training state, or that a training run imports, and that cannot
  be decoded or parsed, or is past a limit on size or nesting.
consequence: >-
  Hazards in that file go unreported, and what it does for a run that imports it is unknown. The other files are still
  checked.
silent:
  - The file opens, does not mention training state, and no run imports it. Its syntax is left to other linters.
evidence: run
sources:
  - title: ruff's counterpart for unreadable files and syntax errors
    url: https://github.com/astral-sh/ruff/blob/11935535f3da2b7d441e2ecfbf77cbf75f66aadd/crates/ruff_linter/src/rules/pycodestyle/rules/errors.rs
faulty: |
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
      for x, y in loader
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
