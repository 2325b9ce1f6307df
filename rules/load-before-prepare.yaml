code: RSM605
name: load-before-prepare
severity: error
strict: false
fix: safe
summary: "`load_state` runs before the objects are prepared or registered."
finds: >-
  accelerate's `load_state` ahead of the `prepare` or `register_for_checkpointing` call for an object that the
  checkpoint holds.
consequence: >-
  `load_state` restores only what the `Accelerator` knows at that moment. A model, optimizer or stateful loader that
  is prepared later keeps its fresh state, and nothing is raised. An object that is registered later makes the load
  raise.
silent:
  - Everything is prepared and registered before the load.
  - What is prepared later has no state in the checkpoint, like an evaluation loader.
fix_notes: >-
  The fix moves the statement that loads below the last one that prepares or registers. There is none if the code
  between them uses what the load restores, or if one call both sets up and loads.
evidence: run
sources:
  - title: load_state before prepare restores nothing but the RNG (X-GenGroup/Flow-Factory)
    url: https://github.com/X-GenGroup/Flow-Factory/pull/174
  - title: accelerate's guide to checkpointing
    url: https://github.com/huggingface/accelerate/blob/4789879577f910adeec5f060d5b0029111cf3558/docs/source/usage_guides/checkpoint.md
faulty: |
  import os

  import torch
  from accelerate import Accelerator
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  accelerator = Accelerator()
  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.isdir("checkpoints"):
      start = max(int(name) for name in os.listdir("checkpoints"))
      accelerator.load_state(f"checkpoints/{start}")
  model, optimizer, loader = accelerator.prepare(model, optimizer, loader)

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          accelerator.backward(mse_loss(model(x), y))
          optimizer.step()
      accelerator.save_state(f"checkpoints/{epoch + 1}")
correct: |
  import os

  import torch
  from accelerate import Accelerator
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  accelerator = Accelerator()
  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  model, optimizer, loader = accelerator.prepare(model, optimizer, loader)
  start = 0
  if os.path.isdir("checkpoints"):
      start = max(int(name) for name in os.listdir("checkpoints"))
      accelerator.load_state(f"checkpoints/{start}")

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          accelerator.backward(mse_loss(model(x), y))
          optimizer.step()
      accelerator.save_state(f"checkpoints/{epoch + 1}")
messages:
  default:
    text: This runs before `{name}` is {verb}, so a resume does not restore it
    help: Load after everything is prepared and registered.
