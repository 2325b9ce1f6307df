code: RSM504
name: dcp-empty-template
severity: error
strict: false
fix: none
summary: A distributed checkpoint is loaded into an empty template, or never applied.
finds: >-
  `torch.distributed.checkpoint.load` into an empty dict or into the `state_dict()` of an optimizer that has not
  stepped yet. Also a loaded dict that is never given back to its object.
consequence: >-
  The load fills in only the entries that the template already has, and a new optimizer has none for its parameters.
  Its saved state is left behind, and nothing is raised.
silent:
  - The template comes from `get_state_dict` or `get_optimizer_state_dict`, which create the optimizer's state.
  - The optimizer has its state from the start, as Adagrad does, or has stepped once.
evidence: run
sources:
  - title: A new optimizer's empty template drops the saved moments (KempnerInstitute/KempnerForge)
    url: https://github.com/KempnerInstitute/KempnerForge/pull/115
  - title: Loaded state is never given back to the optimizer (NVIDIA-NeMo/Automodel)
    url: https://github.com/NVIDIA-NeMo/Automodel/issues/763
faulty: |
  import os

  import torch
  import torch.distributed.checkpoint as dcp
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.isdir("checkpoint"):
      saved = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": 0}
      dcp.load(saved, checkpoint_id="checkpoint")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["optimizer"] = optimizer.state_dict()
      dcp.save(state, checkpoint_id="checkpoint")
correct: |
  import os

  import torch
  import torch.distributed.checkpoint as dcp
  from torch.distributed.checkpoint.state_dict import get_optimizer_state_dict, set_optimizer_state_dict
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.isdir("checkpoint"):
      saved = {"model": model.state_dict(), "optimizer": get_optimizer_state_dict(model, optimizer), "epoch": 0}
      dcp.load(saved, checkpoint_id="checkpoint")
      model.load_state_dict(saved["model"])
      set_optimizer_state_dict(model, optimizer, saved["optimizer"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["optimizer"] = get_optimizer_state_dict(model, optimizer)
      dcp.save(state, checkpoint_id="checkpoint")
messages:
  default:
    text: The template has no room for the state of `{name}`, so nothing is loaded into it and nothing is raised
    help: Build the template with `get_state_dict`, and apply it with `set_state_dict`.
  unapplied:
    text: The state of `{name}` is loaded into the template and never applied, so it starts over after a resume
    help: Apply it with `set_state_dict` after the load.
