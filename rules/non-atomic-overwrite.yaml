code: RSM503
name: non-atomic-overwrite
severity: warning
strict: true
fix: safe
summary: The only checkpoint is overwritten in place.
finds: >-
  A save straight to the one path that the run resumes from.
consequence: >-
  Opening the file empties it. If the job is killed during the save, the new checkpoint is incomplete and the old one
  is gone, so the next start fails in `torch.load`.
silent:
  - The checkpoint is written to another file and then renamed.
  - Each checkpoint has its own name.
  - The library writes aside by itself, as `Fabric.save` and safetensors do.
fix_notes: >-
  The fix writes to the same name with `.tmp` added, then calls `os.replace`. With several processes it is unsafe,
  as two nodes may write one file; there is none if every process does, or if the target may not be a local file.
evidence: run
sources:
  - title: A kill during the save leaves a file that cannot be loaded (Lightning-AI/pytorch-lightning)
    url: https://github.com/Lightning-AI/pytorch-lightning/issues/688
  - title: Write the checkpoint aside and rename it (PrimeIntellect-ai/prime-rl)
    url: https://github.com/PrimeIntellect-ai/prime-rl/pull/2992
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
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
messages:
  default:
    text: This overwrites the only checkpoint in place, so a kill during the write leaves nothing to resume from
    help: Write to another name, then `os.replace` it.
