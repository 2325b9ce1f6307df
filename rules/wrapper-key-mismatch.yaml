code: RSM702
name: wrapper-key-mismatch
severity: error
strict: false
fix: safe
summary: Weights are saved through a wrapper and loaded without it, or the reverse.
finds: >-
  A network that is saved through other wrappers than it is loaded through. `DistributedDataParallel` and
  `DataParallel` put `module.` before the name of each weight, and `torch.compile` puts `_orig_mod.` there. The rule
  follows `.module`, `._orig_mod`, the project's own helpers, and a prefix that is stripped or added before the load.
consequence: >-
  No saved name is one that the network has. The load raises, or with `strict=False` loads nothing, and training goes
  on from fresh weights at the restored step.
silent:
  - The same wrappers are on at both ends, or a renaming makes up for the difference.
  - The script tries several ways to load, looks at the saved names first, or renames them in a way that is not understood.
  - The network defines `state_dict` or `load_state_dict` itself.
  - Between the two ends it passes through a library that may wrap it, as in accelerate's `prepare`.
fix_notes: >-
  The fix changes only the load, so the checkpoints that exist can be resumed. It strips the prefix from the saved
  names with `removeprefix`, which needs Python 3.9, and loads into the network inside the wrapper. There is
  none if the script renames the weights itself, or if the network has a part of its own that is called `module`.
evidence: run
sources:
  - title: Unwrapped weights were loaded into the wrapped model (meituan/YOLOv6)
    url: https://github.com/meituan/YOLOv6/pull/223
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
      start = saved["epoch"] + 1
  model = torch.nn.DataParallel(model)

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}
      torch.save(state, "last.tmp")
      os.replace("last.tmp", "last.pt")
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
      start = saved["epoch"] + 1
  model = torch.nn.DataParallel(model)

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.module.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}
      torch.save(state, "last.tmp")
      os.replace("last.tmp", "last.pt")
messages:
  default:
    text: The weights of `{name}` are saved with {saved} and loaded where they need {expected}, so a resume {outcome}
    help: Save and load the network inside the wrapper, or strip the prefix from the saved names.
  renamed:
    text: >-
      The weights of `{name}` are saved with {saved} and need {expected} here, which the renaming does not give them,
      so a resume {outcome}
    help: Strip a prefix only where it is present, and load into the network inside the wrapper.
