code: RSM313
name: left-in-eval-mode
severity: error
strict: false
fix: safe
summary: A resume leaves the model or the optimizer in evaluation mode, and training goes on in it.
finds: >-
  An `eval()` that only a resume reaches, or a load that switches by itself (`from_pretrained` of transformers,
  `load_adapter`), with no `train()` before the next update. Also a schedule-free optimizer that is saved in evaluation
  mode, and is not put in training mode after its state is loaded.
consequence: >-
  Dropout is off and batch norm uses its running statistics, so the resumed run trains another network than the first
  did, with no error. A schedule-free optimizer raises at its first step.
silent:
  - "`train()` is called before the next update, or code that is not in sight gets the model."
  - A fresh start trains in evaluation mode too.
  - All layers are in sight, and none has dropout or batch statistics.
  - The network is not the one that is trained, or a library's trainer runs the loop.
fix_notes: >-
  The fix calls `train()` just before the loop. It is unsafe if the script puts anything else in evaluation mode before
  that, or hands the model to code that may, since frozen layers would be switched too.
evidence: run
sources:
  - title: A schedule-free optimizer is not in training mode after a resume (kohya-ss/sd-scripts)
    url: https://github.com/kohya-ss/sd-scripts/issues/1667
faulty: |
  import os

  import torch
  from torch import nn

  inputs = torch.randn(4, 2)
  model = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3), nn.Linear(3, 1))
  optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"]
      model.eval()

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
  model = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3), nn.Linear(3, 1))
  optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"]
      model.eval()

  for step in range(start, 14):
      model.train()
      loss = (model(inputs) - 2).square().mean()
      optimizer.zero_grad()
      loss.backward()
      optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step + 1}
      torch.save(state, "last.pt")
messages:
  default:
    text: A resume leaves `{name}` in evaluation mode here, so it trains on with any dropout off and any batch statistics frozen
    help: Call `{name}.train()` before training goes on.
  load:
    text: This load leaves `{name}` in evaluation mode, so a resume trains on with any dropout off and any batch statistics frozen
    help: Call `{name}.train()` before training goes on.
  optimizer:
    text: A resume leaves `{name}` in evaluation mode here, so its first step raises
    help: Call `{name}.train()` after its state is loaded.
