code: RSM701
name: unbound-on-resume
severity: error
strict: false
fix: none
summary: A resumed run needs something that only a fresh run sets.
finds: >-
  A variable or attribute that is set only on a fresh start, or only at a step or epoch that a resumed run is past, and
  is read after a resume. One that the resume itself uses before it is set. A placeholder of `None` counts as not set
  where an attribute is taken from it. Also a folder for checkpoints that only a fresh start makes, if it is named after
  the time or the resume reads from a sibling of it.
consequence: >-
  The first launch works. The restart ends with a `NameError` or an `AttributeError`, or fails at its first save.
silent:
  - Some resume sets it, as under another option, or several phases of training each set it.
  - The read is under a test that may itself tell a resume from a fresh start, or the error is caught.
  - Code that was not followed may set it, as by `setattr`, a star import or a base class that is not in sight.
  - The resume found its checkpoint in that same folder, or hands the folder to code that may make it.
evidence: run
sources:
  - title: A resumed run does not make its checkpoint folder (MILVLG/openvqa)
    url: https://github.com/MILVLG/openvqa/commit/3439c41b9eda475f8702941cf2507536cc30a0ff
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.Adam(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"]
  else:
      weight = 0.5

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          (weight * mse_loss(model(x), y)).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.tmp")
      os.replace("last.tmp", "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.Adam(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  weight = 0.5
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          (weight * mse_loss(model(x), y)).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.tmp")
      os.replace("last.tmp", "last.pt")
messages:
  default:
    text: "`{name}` is set only on a fresh start, so it {outcome} when a resumed run reads it, and the run crashes"
    help: Set it on a resume too, or restore it from the checkpoint.
  passed:
    text: "`{name}` is set only at a step or epoch that a resumed run may be past, so it {outcome} when it is read, and the run crashes"
    help: Set it in the first turn of every launch, or restore it from the checkpoint.
  carried:
    text: "`{name}` is left over from the turn before, which a resumed run has not had, so it {outcome} when it is read, and the run crashes"
    help: Set it before the loop, or restore it from the checkpoint.
  early:
    text: A resume uses `{name}` before it is set, so it {outcome} and the run crashes
    help: Set it before the resume.
  folder:
    text: Only a fresh start makes this folder, and a resumed run can be given a new one, so it crashes at its first save
    help: Make the folder on a resume too, with `exist_ok=True`.
