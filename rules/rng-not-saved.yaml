code: RSM207
name: rng-not-saved
severity: warning
strict: true
fix: safe
summary: Training draws from a global RNG that is not saved.
finds: >-
  Dropout, random transforms or other draws in the training loop from the global RNG of torch, CUDA, NumPy or
  `random`, whose state is not in the checkpoint.
consequence: >-
  The resumed run makes other draws than an unbroken run would. It is usually just as good, but cannot be reproduced
  or compared step by step. A seed per epoch does not cover a checkpoint taken inside the epoch.
silent:
  - The RNG is seeded each step, or each epoch with checkpoints only between epochs.
  - A library saves it, as accelerate's `save_state` and the transformers `Trainer` do.
  - Nothing draws but the shuffle of a restored `StatefulDataLoader`.
fix_notes: >-
  Saves the global generator's state, and the GPU's in a script that uses CUDA, and restores it last; under
  Lightning, in the module's checkpoint hooks. There is no fix where several processes read one checkpoint, or where
  the loop seeds the generator again.
evidence: run
sources:
  - title: Noise and dropout diverge after a resume (vllm-project/speculators)
    url: https://github.com/vllm-project/speculators/issues/1027
  - title: accelerate's guide to checkpointing
    url: https://github.com/huggingface/accelerate/blob/4789879577f910adeec5f060d5b0029111cf3558/docs/source/usage_guides/checkpoint.md
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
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
      torch.save(state, "last.pt.tmp")
      os.replace("last.pt.tmp", "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      torch.set_rng_state(saved["rng"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["rng"] = torch.get_rng_state()
      torch.save(state, "last.pt.tmp")
      os.replace("last.pt.tmp", "last.pt")
messages:
  default:
    text: Training draws from the global `{name}` generator, which is not in the checkpoint, so a resumed run draws other
      numbers
    help: Save its state, and restore it last.
  one-rank:
    text: Only one process saves here, so the others have no `{name}` generator state to resume from
    help: Call this on every process.
