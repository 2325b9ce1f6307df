code: RSM304
name: ema-not-saved
severity: error
strict: false
fix: safe
summary: Averaged weights are missing from the checkpoint.
finds: >-
  An exponential or running average of the model's weights that training updates and no checkpoint holds.
consequence: >-
  The average starts again and forgets everything before the resume. The training loss shows nothing unless it uses
  the average, but the model that is evaluated or exported is another one.
silent:
  - The copy is frozen, and is rebuilt the same way at each start.
  - It is saved in place of the network's weights, and is built after a resume has loaded those.
  - It is registered with `register_for_checkpointing`.
fix_notes: >-
  Adds the averaged weights to every save and loads them if the checkpoint has them. It is unsafe where they join a
  dict of live objects or are registered with accelerate, as older checkpoints then no longer load. There is no fix
  unless a `state_dict` is known to hold all of the average's state.
evidence: run
sources:
  - title: The average is reset when training resumes (ai2cm/ace)
    url: https://github.com/ai2cm/ace/issues/349
  - title: Restarts without the averaged weights (Benzoin96485/Enerzyme)
    url: https://github.com/Benzoin96485/Enerzyme/issues/36
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  ema = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.999))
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
          ema.update_parameters(model)
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
  torch.save(ema.module.state_dict(), "averaged.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  ema = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.999))
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      ema.load_state_dict(saved["ema"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          ema.update_parameters(model)
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["ema"] = ema.state_dict()
      torch.save(state, "last.pt")
  torch.save(ema.module.state_dict(), "averaged.pt")
messages:
  default:
    text: '`{name}` is not in the checkpoint, so the averaged weights start over after a resume'
    help: Save the averaged weights, and load them on resume.
