code: RSM106
name: skip-every-epoch
severity: error
strict: false
fix: safe
summary: The resume position is applied to later epochs too.
finds: >-
  A skip count that is never cleared, or a loader that is replaced for good by the result of `skip_first_batches`.
  Also a loaded position that outlives its epoch: that of a Hugging Face stream without `set_epoch`, or one under
  `itertools.cycle`.
consequence: >-
  Every later epoch starts where the interrupted one stopped. The batches before that point are left out of all of
  them.
silent:
  - The count is set to 0 after the first pass, or counts down.
  - The skip is guarded by a test for the resumed epoch.
  - The stream gets `set_epoch(epoch)` each epoch.
fix_notes: >-
  The fix sets the skip to zero, or goes back to the whole loader, after the resumed pass. It gives a stream its
  epoch, and replaces `itertools.cycle` by a loop that starts the loader again; both can change the order of later
  epochs. There is no fix where another count is built on the skipped number.
evidence: run
sources:
  - title: Batches are skipped for good after a resume (huggingface/accelerate)
    url: https://github.com/huggingface/accelerate/issues/1451
  - title: Skip batches only once on resume (allenai/open-instruct)
    url: https://github.com/allenai/open-instruct/pull/681
  - title: Every epoch of a resumed stream is cut short (huggingface/datasets)
    url: https://github.com/huggingface/datasets/issues/7447
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = done = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start, done = saved["epoch"], saved["done"]

  for epoch in range(start, 20):
      for i, (x, y) in enumerate(loader):
          if i < done:
              continue
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          if (i + 1) % 10 == 0:
              state = {"model": model.state_dict(), "epoch": epoch, "done": i + 1}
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
  start = done = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start, done = saved["epoch"], saved["done"]

  for epoch in range(start, 20):
      for i, (x, y) in enumerate(loader):
          if i < done:
              continue
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          if (i + 1) % 10 == 0:
              state = {"model": model.state_dict(), "epoch": epoch, "done": i + 1}
              torch.save(state, "last.pt")
      done = 0
messages:
  default:
    text: This skip applies in every epoch after a resume, so each later epoch loses its first batches of `{name}`
    help: Skip only in the resumed epoch.
  replaced:
    text: The skipping loader takes the place of `{name}`, so every epoch after a resume loses its first batches
    help: Give the skipping loader a name of its own, for the resumed epoch only.
  cycle:
    text: '`itertools.cycle` keeps its first pass, so after a mid-epoch resume it repeats only the remaining batches of
      `{name}`'
    help: Iterate the loader anew for each pass.
  reloaded:
    text: The saved position is loaded into `{name}` in every epoch, so each epoch after a resume repeats part of one pass
    help: Load it once, before the epoch loop.
  stream:
    text: The position loaded into `{name}` applies to every pass, so each epoch after a resume loses its first rows
    help: Call `{name}.set_epoch(epoch)` at the start of each epoch.
