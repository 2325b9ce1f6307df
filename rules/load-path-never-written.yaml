code: RSM508
name: load-path-never-written
severity: error
strict: false
fix: none
summary: The resume reads a path that the run never writes.
finds: >-
  A resume that looks for a fixed name which none of the run's saves, renames or copies gives to a file, or that looks
  in another folder. Also a checkpoint's folder that is handed to a call which reads one file, such as `torch.load`.
consequence: >-
  Where the script first asks whether the file exists, every launch starts from the beginning without a word, and may
  overwrite what the last one saved. Otherwise the resume fails.
silent:
  - The file's name comes from outside the script, or that of a save does.
  - Another load reads what the run writes, so this one is for an older layout or a first start.
  - The two folders lie side by side, as those of two stages of training do.
  - Only weights are loaded, or every launch loads the file, as for fine-tuning.
  - Code that is not in sight may make the file, as a link or a download.
evidence: run
sources:
  - title: After the files are renamed, training starts over (fumiama/Retrieval-based-Voice-Conversion-WebUI)
    url: https://github.com/fumiama/Retrieval-based-Voice-Conversion-WebUI/issues/85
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
  if os.path.exists("latest.pt"):
      saved = torch.load("latest.pt")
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
      torch.save(state, "last.pt")
messages:
  default:
    text: The resume looks for `{wanted}` and the run writes `{written}`, so it never finds its own checkpoint
    help: Use one path for both.
  folder:
    text: This reads one file and is given the checkpoint's folder, so every resume fails
    help: Pass the path of the file in it.
