code: RSM705
name: restore-discarded
severity: error
strict: false
fix: safe
summary: The result of a restore is dropped though it is the state, or kept as the state though it is none.
finds: >-
  A restore that works in place, such as `load_state_dict` or a function of yours that returns nothing, whose result is
  then used as the model or the optimizer. And a call that returns the restored state as a new object, such as
  `from_pretrained`, `load_from_checkpoint`, a restore by Orbax, Flax or Equinox, or a loader of yours,
  that stands alone as a statement.
consequence: >-
  `load_state_dict` returns a report of keys, or `None`, so the first use of it ends the resumed run. Where the new
  object is dropped, training goes on with the one from before, as if there were no checkpoint. Recent releases of
  Lightning raise instead when `load_from_checkpoint` is called on an instance.
silent:
  - The result has a name of its own, or is never used as the object.
  - The call also restores in place, or keeps the new object somewhere.
  - The object is of a class that is not in sight, whose method may work otherwise.
  - The file is not the run's checkpoint.
fix_notes: >-
  Removing a wrong assignment is safe. Taking a dropped result is unsafe: it is assigned, or its weights are copied
  if a library made it or other objects hold the old model. There is no fix under a library's trainer.
evidence: run
sources:
  - title: The result of load_state_dict is taken for the model (lukemelas/EfficientNet-PyTorch)
    url: https://github.com/lukemelas/EfficientNet-PyTorch/issues/119
faulty: |
  import os

  import torch
  from torch import nn

  inputs = torch.randn(4, 2)
  model = nn.Linear(2, 1)
  optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model = model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"]

  for step in range(start, 14):
      loss = (model(inputs) - 2).square().mean()
      optimizer.zero_grad()
      loss.backward()
      optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step + 1}
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch import nn

  inputs = torch.randn(4, 2)
  model = nn.Linear(2, 1)
  optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      report = model.load_state_dict(saved["model"])
      print(report.missing_keys)
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"]

  for step in range(start, 14):
      loss = (model(inputs) - 2).square().mean()
      optimizer.zero_grad()
      loss.backward()
      optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step + 1}
      torch.save(state, "last.pt")
messages:
  default:
    text: "`{call}` returns the restored state and the result is dropped, so a resume leaves `{name}` as it was built"
    help: Assign the result, before anything else is built from `{name}`.
  replaced:
    text: "`{call}` restores `{name}` in place and does not return it, so a resume crashes when the result is used as `{name}`"
    help: Make the call on a line of its own, and go on with `{name}`.
