code: RSM505
name: partial-checkpoint-chosen
severity: warning
strict: true
fix: safe
summary: A resume can choose a checkpoint that is half written.
finds: >-
  A resume that takes the newest name in a listing, where the save gives a file or a folder that name before it is whole.
consequence: >-
  A job that is killed during a save leaves a torn file, or a folder that lacks some of its files. Every later start
  chooses it and fails, until someone deletes it.
silent:
  - The checkpoint is written under another name and then renamed, by the script or by the library.
  - The resume looks for a marker, or at a file's size or content, or goes by a pointer to the checkpoint.
  - The load stands in a `try`, so that an older checkpoint can be tried.
  - A library's trainer writes the checkpoints.
fix_notes: >-
  The fix writes the file, or fills the folder, under a name that the listing does not find, then calls `os.replace`.
  It is unsafe if the resume takes any name in the folder, or if several processes may write. There is none for a folder
  that several ranks are known to fill, or whose name is used for more than filling it.
evidence: run
sources:
  - title: The automatic resume takes the highest step, finished or not (RLinf/RLinf)
    url: https://github.com/RLinf/RLinf/pull/1469
  - title: Save to a temporary folder, as a partial one is chosen (huggingface/transformers)
    url: https://github.com/huggingface/transformers/pull/35580
faulty: |
  from glob import glob

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if paths := glob("epoch-*.pt"):
      saved = torch.load(max(paths))
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, f"epoch-{epoch + 1:03d}.pt")
correct: |
  import os
  from glob import glob

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if paths := glob("epoch-*.pt"):
      saved = torch.load(max(paths))
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, "next.tmp")
      os.replace("next.tmp", f"epoch-{epoch + 1:03d}.pt")
messages:
  default:
    text: This checkpoint has its final name before it is whole, so after a kill during the save every resume chooses it and fails
    help: Write under a name that the resume does not find, then `os.replace` it.
