code: RSM303
name: scaler-not-saved
severity: warning
strict: false
fix: safe
summary: A `GradScaler` is missing from the checkpoint.
finds: >-
  An enabled `GradScaler` that training updates and no checkpoint holds.
consequence: >-
  The loss scale returns to its initial value. If that is too high, gradients overflow and optimizer steps are skipped
  until the scale has come down again.
silent:
  - The scaler has `enabled=False`.
  - It is the `Accelerator`'s own, which `save_state` covers.
fix_notes: >-
  Adds the scaler's state to every save and loads it unless it is absent or empty; a scaler that may be `None` stays
  guarded. It is unsafe where older checkpoints would no longer load. There is no fix if some runs never assign the
  scaler's variable.
evidence: run
sources:
  - title: PyTorch's mixed precision recipe, on saving and resuming
    url: https://github.com/pytorch/tutorials/blob/00b83bfab7d1cd0cd7c53fbba59db65c2e021bb6/recipes_source/recipes/amp_recipe.py
  - title: Save the scaler in the classification reference (pytorch/vision)
    url: https://github.com/pytorch/vision/pull/4923.patch
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  scaler = torch.amp.GradScaler("cpu")
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          with torch.autocast("cpu", dtype=torch.float16):
              loss = mse_loss(model(x), y)
          scaler.scale(loss).backward()
          scaler.step(optimizer)
          scaler.update()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  scaler = torch.amp.GradScaler("cpu")
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      scaler.load_state_dict(saved["scaler"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          with torch.autocast("cpu", dtype=torch.float16):
              loss = mse_loss(model(x), y)
          scaler.scale(loss).backward()
          scaler.step(optimizer)
          scaler.update()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["scaler"] = scaler.state_dict()
      torch.save(state, "last.pt")
messages:
  default:
    text: '`{name}` is not in the checkpoint, so the loss scale starts over after a resume, which may skip a few steps'
    help: Save `{name}.state_dict()`, and load it on resume.
