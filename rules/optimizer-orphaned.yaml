code: RSM314
name: optimizer-orphaned
severity: error
strict: false
fix: none
summary: A resume replaces the network, or its parameters, after the optimizer took them.
finds: >-
  A network or a learned tensor that a resume builds anew, or takes whole from the checkpoint, after the optimizer was
  built from the old one. Also a parameter that is assigned anew, as `load_state_dict(..., assign=True)` does with all
  of them, and an optimizer that is taken whole from the checkpoint while its network is not.
consequence: >-
  The optimizer keeps the old parameters, which get no gradients. The loop runs and nothing is raised, but the restored
  weights never change again.
silent:
  - The optimizer is built, or built again, after the replacement.
  - The script changes the optimizer's parameter groups.
  - The new network is made from the old one, which may still be inside it.
evidence: run
sources:
  - title: "`load_state_dict` warns that with `assign` the optimizer must be built afterwards (PyTorch)"
    url: https://github.com/pytorch/pytorch/blob/main/torch/nn/modules/module.py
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
      model = torch.nn.Linear(8, 1)
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"] + 1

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

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}
      torch.save(state, "last.tmp")
      os.replace("last.tmp", "last.pt")
messages:
  default:
    text: A resume replaces `{network}` after `{name}` took its parameters, so it is never trained again
    help: Load into the existing object, or build the optimizer after the replacement.
  assigned:
    text: "`assign=True` replaces the parameters of `{network}` after `{name}` took them, so a resume never trains it"
    help: Leave `assign` out, or build the optimizer after this load.
  copy:
    text: The unpickled `{name}` holds its own copy of the parameters, so a resume never trains `{network}`
    help: Save the optimizer's `state_dict()`, and load that into the one that the script builds.
