code: RSM402
name: epoch-off-by-one
severity: error
strict: false
fix: safe
summary: The resume repeats a finished epoch or step, or drops an unfinished one.
finds: >-
  An epoch number that gains the wrong amount between the save, the load and the loop's range. A checkpoint at the end
  of an epoch needs exactly one `+ 1`; one inside an epoch needs none. Likewise a step count, such as one that is saved
  after the update and before it is raised.
consequence: >-
  With one too few, each resume trains the finished epoch or step again, and a restored schedule runs one ahead of the
  count. With one too many, a step, an epoch or the rest of one is left out.
silent:
  - There is exactly one `+ 1`, whether at the save, at the load or in the range.
  - A checkpoint inside an epoch resumes in that same epoch.
  - A count of steps across epochs decides neither the rate, nor the end of training, nor the place in the data.
fix_notes: >-
  The fix adds or drops the `+ 1` where the number is read, so checkpoints from before the fix resume rightly too.
  There is none if the script's saves disagree on what the number means, or if a scheduler's `last_epoch` would go
  wrong.
evidence: run
sources:
  - title: A resume repeats the last epoch (catalyst-team/catalyst)
    url: https://github.com/catalyst-team/catalyst/issues/764
  - title: Review of where the + 1 belongs (kuanghuei/SCAN)
    url: https://github.com/kuanghuei/SCAN/pull/19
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
      state = {"model": model.state_dict(), "epoch": epoch}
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
    text: The saved number is that of a finished {turn}, and the loop starts from it, so a resume runs that {turn} again
    help: 'Add 1 once: when saving or when loading.'
  dropped:
    text: The loop starts one past the {turn} that should come next, so a resume leaves out work
    help: Remove the extra `+ 1`.
