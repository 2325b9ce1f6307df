code: RSM204
name: set-epoch-missing
severity: error
strict: false
fix: safe
summary: A sampler that shuffles by epoch does not get the right epoch.
finds: >-
  A shuffling `DistributedSampler`, or your own sampler with `set_epoch`, that never gets the epoch, gets it only
  after a pass, gets a number that restarts, or has it overwritten by accelerate or Lightning Fabric. It is an error
  if the resumed pass gets the wrong epoch, and a warning if the epoch is never set. Also a stage of a pipeline that
  counts its own passes, as WebDataset's `detshuffle` and the `SamplerWrapper` of `torchdata.nodes` do.
consequence: >-
  The resumed pass uses the order of another epoch, most often epoch 0. Where `set_epoch` is never called the resume
  is exact, but every epoch has the same order.
silent:
  - The restored epoch is set before each pass; with accelerate, on the prepared loader.
  - The sampler has `shuffle=False`.
  - Lightning's `Trainer` runs the loop and sets the epoch itself.
fix_notes: >-
  The fix calls `set_epoch` with the restored epoch as each epoch begins; under accelerate, on the prepared loader.
  A stage that counts is built with the restored epoch, if that is known by then.
  There is none under Fabric, or where no restored epoch number is at hand, as in an endless generator.
evidence: run
sources:
  - title: Without set_epoch every epoch has the same order (pytorch/pytorch)
    url: https://github.com/pytorch/pytorch/issues/11324
  - title: A resumed pass gets epoch 0's order (Lightning-AI/pytorch-lightning)
    url: https://github.com/Lightning-AI/pytorch-lightning/pull/21941
faulty: |
  import os

  import torch
  import torch.distributed as dist
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader, DistributedSampler

  from data import dataset

  dist.init_process_group("gloo")
  model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  sampler = DistributedSampler(dataset)
  loader = DataLoader(dataset, batch_size=4, sampler=sampler)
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
      sampler.set_epoch(epoch + 1)
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      if dist.get_rank() == 0:
          torch.save(state, "last.pt")
correct: |
  import os

  import torch
  import torch.distributed as dist
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader, DistributedSampler

  from data import dataset

  dist.init_process_group("gloo")
  model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  sampler = DistributedSampler(dataset)
  loader = DataLoader(dataset, batch_size=4, sampler=sampler)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      sampler.set_epoch(epoch)
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      if dist.get_rank() == 0:
          torch.save(state, "last.pt")
messages:
  never:
    text: '`{name}` never gets the epoch, so every epoch has the same order'
    help: Call `set_epoch(epoch)` on it before each pass.
  late:
    text: '`{name}` gets the epoch only after a pass, so the resumed epoch has epoch 0''s order'
    help: Call `set_epoch(epoch)` on it before each pass.
  restarts:
    text: The epoch given to `{name}` starts over after a resume, so earlier epochs' orders come back
    help: Pass the restored epoch.
  counted:
    text: '`{stage}` counts its own passes from 0 in each launch, so a resume gives `{name}` epoch 0''s order again'
    help: Build it with the restored epoch.
  overwritten:
    text: The prepared loader gives `{name}` its own count of passes as the epoch, so a resume has epoch 0's order
    help: With accelerate, call `set_epoch(epoch)` on the prepared loader; with Fabric, leave the loader out of `setup_dataloaders`.
