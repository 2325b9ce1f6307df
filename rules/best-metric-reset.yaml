code: RSM404
name: best-metric-reset
severity: error
strict: false
fix: safe
summary: The best score starts over, so a worse model replaces the best one.
finds: >-
  A best-so-far value that decides whether a model is saved, and that is not restored, or is restored from the latest
  score. Also a dict with such a value for each metric, if it is saved and never read back.
  In Keras, a `ModelCheckpoint` with `save_best_only=True`, one file and no `initial_value_threshold`, also under
  `BackupAndRestore`.
consequence: >-
  The first evaluation after the resume beats the initial value whatever its score, and the best model's file is
  overwritten. The training loss shows nothing.
silent:
  - The value is restored, or computed again from a restored history.
  - It does not decide any save.
fix_notes: >-
  Takes the best score from the checkpoint, and saves it first if the checkpoint lacks it. It is unsafe where code
  that is not in sight writes the checkpoint, or where the save has to move below the evaluation. There is no fix
  where that move would pass a change of state, or where the script restores from the latest score.
  In Keras, whose files do not hold the score, an unsafe fix keeps it in a file beside the best model.
evidence: run
sources:
  - title: A relaunch writes the wrong weights as the best (facebookresearch/fairchem)
    url: https://github.com/facebookresearch/fairchem/pull/349
  - title: A worse evaluation replaces the best checkpoint (OpenRLHF/OpenRLHF)
    url: https://github.com/OpenRLHF/OpenRLHF/pull/1333
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset, val_x, val_y

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  best = float("inf")
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      val_loss = mse_loss(model(val_x), val_y).item()
      if val_loss < best:
          best = val_loss
          torch.save(model.state_dict(), "best.pt")
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset, val_x, val_y

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  best = float("inf")
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      best = saved["best"]
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      val_loss = mse_loss(model(val_x), val_y).item()
      if val_loss < best:
          best = val_loss
          torch.save(model.state_dict(), "best.pt")
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["best"] = best
      torch.save(state, "last.pt")
messages:
  default:
    text: '`{name}` starts over after a resume, so the next model replaces the best one even if it is worse'
    help: Save it, and restore it on resume.
  latest:
    text: '`{name}` is restored from this entry, which holds the latest score, so a worse model may replace the best one'
    help: Save `{name}` here.
  unread:
    text: '`{name}` is saved but never read back, so after a resume a worse model can count as the best'
    help: Set it from its entry, where the rest of the checkpoint is restored.
  saver:
    text: This callback has no best score after a resume, so the next model replaces the best one even if it is worse
    help: Pass the best score so far as `{first}`, from a log of the earlier epochs or by evaluating the best model.
