code: RSM102
name: loader-not-saved
severity: error
strict: false
fix: safe
summary: A checkpoint taken in the middle of an epoch lacks the loader's position.
finds: >-
  A checkpoint written inside the batch loop that holds no position for the training loader. Lightning before 2.2
  never saves one. With 100 epochs or more, be it as an option's default, it is a warning: a resume then repeats under
  1% of the run.
consequence: >-
  The loader starts again at its first batch. Data from before the checkpoint is trained on twice, and a run that is
  interrupted often may never reach the end of its data.
silent:
  - Checkpoints are taken only between epochs.
  - The position is rebuilt by skipping batches or from an offset.
  - The seed is mixed with the step at which the run resumes.
  - The loader is used only for evaluation.
fix_notes: >-
  Saves and restores the loader's state. A plain `DataLoader` becomes a `StatefulDataLoader` (litdata's own loader for
  a litdata dataset), which is unsafe unless the project already depends on torchdata, and changes a shuffled order. A
  shuffle's state has to stay on the CPU, so `map_location` becomes `"cpu"` where nothing else depends on it. Where
  that route is closed, or is unsafe on several ranks, and the order repeats, the fix skips the batches that the
  restored step says are done; these are read again. Ranks whose states differ each get their own back: from their own
  file, from an entry of their own under dcp, or from a list that all ranks gather before the first one saves.
  Gathering is unsafe, as every rank has to reach it; so is a new entry under dcp or Fabric, which older checkpoints
  lack. With accelerate it adds `skip_first_batches`, or with no restored step sets `use_stateful_dataloader`; a
  shuffled order then needs accelerate's seedable sampler. There is no fix for a shuffle on torchdata before 0.11, or
  where only some ranks read the checkpoint; nor under Lightning's Trainer before 2.2, once
  `estimated_stepping_batches` has started the loader, or with a distributed sampler whose epoch the script does not set.
evidence: run
sources:
  - title: torchdata's guide to StatefulDataLoader
    url: https://github.com/pytorch/data/blob/29faa948a03eb2670ea6e8079b2380b8b6fd8093/torchdata/stateful_dataloader/README.md
  - title: A DataLoader has no state to resume from (pytorch/pytorch)
    url: https://github.com/pytorch/pytorch/issues/36650
  - title: A resumed loader starts from the beginning (pytorch/torchtitan)
    url: https://github.com/pytorch/torchtitan/issues/291
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start, step = saved["epoch"], saved["step"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          step += 1
          if step % 10 == 0:
              state = {"model": model.state_dict(), "epoch": epoch, "step": step}
              torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      start, step = saved["epoch"], saved["step"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          step += 1
          if step % 10 == 0:
              state = {"model": model.state_dict(), "epoch": epoch, "step": step}
              state["loader"] = loader.state_dict()
              torch.save(state, "last.pt")
messages:
  default:
    text: This checkpoint can fall inside an epoch and lacks the position of `{name}`, so a resume does not go on from
      the next batch
    help: Save `{name}.state_dict()`, and load it before the loop.
  iterator:
    text: This checkpoint lacks the position of the iterator over `{name}`, so a resume goes back to the first batch
    help: Save the iterator's `get_state()`, and give that to its `set_state` before the loop.
  plain:
    text: This checkpoint can fall inside an epoch and lacks the position of `{name}`, so a resume does not go on from
      the next batch
    help: Use a loader with state, such as torchdata's `StatefulDataLoader`, and save and load it; or save only between
      epochs.
  iterator:
    text: This checkpoint can fall inside an epoch and lacks the position of `{name}`, so a resume does not go on from
      the next batch
    help: Take the batches from an iterator that is in the checkpoint, or save only between epochs.
  prepared:
    text: This checkpoint can fall inside an epoch and lacks the position of `{name}`, so a resume does not go on from
      the next batch
    help: Call `skip_first_batches` in the resumed epoch, or set `use_stateful_dataloader=True`.
  short:
    text: This checkpoint lacks the position of `{name}`, so a resume repeats part of an epoch; with {epochs} epochs,
      that is under 1% of the run
    help: For an exact resume, save the loader's position, or save only between epochs.
  ignored:
    text: Lightning saves a loader's position only from 2.2, so a resume takes `{name}` back to its first batch ({origin})
    help: Upgrade to Lightning 2.2 or later, or save only between epochs.
