code: RSM904
name: out-of-budget
severity: warning
strict: false
fix: none
summary: The analysis ran out of budget, so a run was not checked in full.
messages:
  default:
    text: The analysis that starts here ran out of budget ({reason}), so hazards in this run may go unreported
    help: >-
      Test this resume by killing the job and comparing it with an unbroken one, then suppress this finding.
finds: >-
  An entry point whose analysis passed the budget for statements, for conditions or for the depth of calls, or that
  calls a function which handles training state too often. The budgets count work and not time, so the result is the
  same on every machine.
consequence: >-
  The resume is not affected, but all or part of the run was not checked. The findings that are reported still hold.
silent:
  - A limit only makes a value less exact, as when a long list is not read item by item.
evidence: run
sources:
  - title: Pyright's counterpart, for code that is too complex to analyse
    url: https://github.com/microsoft/pyright/blob/main/packages/pyright-internal/src/localization/package.nls.en.json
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


  def clear(group):
      optimizer.zero_grad()


  def clear_groups():
      for group in ("a", "b", "c", "d", "e", "f", "g", "h", "i", "j"):
          clear(group)
          clear(group.upper())


  for epoch in range(start, 20):
      for x, y in loader:
          for stage in ("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"):
              clear_groups()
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
