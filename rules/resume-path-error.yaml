code: RSM704
name: resume-path-error
severity: error
strict: false
fix: none
summary: Code that only a resume reaches cannot work.
finds: >-
  In code that a fresh start does not run: a call that does not fit the project's function or torch's `load_state_dict`;
  an attribute or method that the object does not have; an option that the `argparse` parser never defines; a name that
  is defined nowhere; a result or a checkpoint that is unpacked into the wrong number of names; and a path, or a
  `state_dict` that was never called, where a state is due.
consequence: >-
  Nothing shows until the job is first restarted, and then it crashes.
silent:
  - A fresh start runs the same code, and so shows the fault by itself.
  - The error is caught.
  - The call spreads a list or a dict, or the function has a decorator that may change its parameters.
  - The object may be wrapped, as by DDP or `accelerator.prepare`, or its class has a base that is not in sight.
  - Code that was not followed may add the attribute, the option or the name.
evidence: run
sources:
  - title: An optimizer's `load_state_dict` takes no `strict` (pytorch/pytorch)
    url: https://github.com/pytorch/pytorch/issues/3852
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
      optimizer.load_state_dict(saved["optimizer"], strict=False)
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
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
      torch.save(state, "last.tmp")
      os.replace("last.tmp", "last.pt")
messages:
  default:
    text: "`{name}` {fault}, so a resume crashes here"
    help: Make the call fit its parameters.
  member:
    text: "`{name}` has no `{fault}`, so a resume crashes here"
    help: Check the name, and that this is the object that is meant.
  option:
    text: The parser defines no option `{fault}`, so a resume crashes here
    help: Add the option, or use the name that the parser gives it.
  name:
    text: "`{name}` is not defined, so a resume crashes here"
    help: Define it, import it or pass it in.
  unpacking:
    text: "`{name}` gives {fault}, so a resume crashes here"
    help: Make the two agree.
  path:
    text: "`{name}` is given the path of a checkpoint in place of its state, so a resume crashes here"
    help: Read the file with `torch.load` first.
  uncalled:
    text: This is the method `state_dict` and not its result, so a resume crashes as it restores `{name}`
    help: Call it.
