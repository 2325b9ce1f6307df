code: RSM307
name: restored-then-overwritten
severity: error
strict: false
fix: safe
summary: Restored state is rebuilt or reset before it is used.
finds: >-
  An object or value that is restored and then built again, initialised or assigned before training uses it. Loading
  other weights over it counts, and so does replacing a restored stream with the result of its `map`. So does a
  value from the options or a config: in a counter, a best score, or the rate of an optimizer that is on a schedule.
  In Keras, `compile` with a new optimizer after `load_model`.
consequence: >-
  The restore has no effect: training goes on with a new optimizer, fresh weights or a counter at its start. Nothing
  is raised.
silent:
  - A flag asks for the reset.
  - The new value is computed from the restored progress.
  - Training never changes the rate, works it out again before the first update, or starts its schedule anew.
  - Keras layers are frozen or thawed after the load, which needs a new `compile`.
fix_notes: >-
  Only for Keras, where it compiles a model only if that has no optimizer yet. It is unsafe unless the checkpoint is
  the run's own `.keras` file.
evidence: run
sources:
  - title: A restored patience counter is reset when training starts (Lightning-AI/pytorch-lightning)
    url: https://github.com/Lightning-AI/pytorch-lightning/issues/1463
  - title: Averaged weights are overwritten after the resume (m2lines/Samudra)
    url: https://github.com/m2lines/Samudra/pull/313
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
  optimizer = torch.optim.AdamW(model.parameters())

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
messages:
  default:
    text: This overwrites `{name}` after it was restored, so a resume loses what was loaded
    help: Do this before the load, or only when not resuming.
  rate:
    text: This writes the configured rate over the one restored into `{name}`, so a resume undoes what the schedule has
      done to it
    help: Do this before the load, or only under an option that asks for a new rate.
  recompiled:
    text: This gives the loaded model a new optimizer, so a resume loses the one that came with the checkpoint
    help: Compile only a model that is new.
