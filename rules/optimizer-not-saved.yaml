code: RSM301
name: optimizer-not-saved
severity: error
strict: false
fix: safe
summary: An optimizer that has state is missing from the checkpoint.
finds: >-
  An optimizer such as Adam, AdamW, RMSprop, Adagrad or SGD with momentum, which training steps and no checkpoint
  holds.
consequence: >-
  Its momentum, running averages and step count start again from nothing. The updates after the resume differ from
  those of an unbroken run, and nothing is raised.
silent:
  - It is SGD without momentum, which holds no state.
  - It is handed to code that is not in sight and could save it.
fix_notes: >-
  Adds the optimizer's state to every save and loads it if the checkpoint has it, passing the optimizer through
  helpers if need be. It is unsafe where the optimizer joins a dict of live objects or is registered with accelerate,
  as older checkpoints then no longer load. The load goes after whatever steps a scheduler forward, adds a parameter
  group or moves the model. There is no fix for a sharded optimizer, for one that the loop replaces or extends, where
  the checkpoint is no dict of tensors, or where a load would refuse the state, as with a rate from numpy.
evidence: run
sources:
  - title: PyTorch's recipe for a general checkpoint
    url: https://pytorch.org/tutorials/recipes/recipes/saving_and_loading_a_general_checkpoint.html
  - title: Adam's state is not restored on resume (NVlabs/stylegan2-ada-pytorch)
    url: https://github.com/NVlabs/stylegan2-ada-pytorch/issues/108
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
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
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
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["optimizer"] = optimizer.state_dict()
      torch.save(state, "last.pt")
messages:
  default:
    text: '`{name}` is not in the checkpoint, so a resume starts with its moments at zero'
    help: Save `{name}.state_dict()`, and load it on resume.
  tree:
    text: '`{name}` is not in the checkpoint, so after a resume its moments and its schedule start over'
    help: Put it in the saved tree and in the target of the restore, and go on with what comes back.
  named:
    text: '`{name}` is not in the checkpoint, so a resume starts with its moments at zero'
    help: Name it among the objects that are saved, and among those that are restored.
  rate:
    text: '`{name}` is not in the checkpoint and holds the learning rate, so a resume starts at the first rate again'
    help: Save `{name}.state_dict()`, and load it on resume. Loading a scheduler does not set the rate.
