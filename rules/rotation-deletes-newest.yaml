code: RSM506
name: rotation-deletes-newest
severity: error
strict: false
fix: safe
summary: Pruning old checkpoints removes the newest one.
finds: >-
  Checkpoints that are removed by their place in the text order of names that hold a step or epoch number without zero
  padding. As a warning, a removal of the previous checkpoint, of all of them, or of the only one, before the next one
  is written.
consequence: >-
  As text, `epoch-10` comes before `epoch-8`, so each new checkpoint is taken for the oldest and deleted. A resume goes
  back to an old one, or crashes on a missing file. Where the removal comes first, a kill during the save leaves nothing.
silent:
  - The numbers are padded with zeros, or the run ends before they get another digit.
  - The names are sorted by number or by modification time.
  - The files that are pruned are not those that a resume reads.
  - Another checkpoint stays in place while the next one is written.
fix_notes: >-
  The fix orders the names by the numbers in them, here and where the resume chooses one (RSM502). A removal that comes
  first is moved below the save, and spares the new checkpoint; the only file is replaced by a rename. There is no fix
  where the removal and the save stand in different functions.
evidence: run
sources:
  - title: A wrong sort order deletes the more recent checkpoints (deepset-ai/FARM)
    url: https://github.com/deepset-ai/FARM/pull/282
  - title: Checkpoints are rotated before the save has succeeded (bghira/SimpleTuner)
    url: https://github.com/bghira/SimpleTuner/pull/2989
faulty: |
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
      saved = torch.load(max(paths, key=os.path.getmtime))
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, f"epoch-{epoch + 1}.pt")
      for old in sorted(glob("epoch-*.pt"))[:-2]:
          os.remove(old)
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
      saved = torch.load(max(paths, key=os.path.getmtime))
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, f"epoch-{epoch + 1}.pt")
      for old in sorted(glob("epoch-*.pt"), key=os.path.getmtime)[:-2]:
          os.remove(old)
messages:
  default:
    text: Checkpoints are pruned in text order, where 10 comes before 9, so the newest is deleted and a resume cannot find it
    help: Sort by the number, or pad it.
  early:
    text: This removes the last checkpoint before the next one is written, so a kill during the save leaves nothing to resume from
    help: Remove old checkpoints after the save.
