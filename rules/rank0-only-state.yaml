code: RSM311
name: rank0-only-state
severity: error
strict: false
fix: none
summary: State that differs by rank is saved from one rank, or state is restored on one rank alone.
finds: >-
  A random number generator that is seeded by rank, that only one rank saves and that all ranks restore. Also an
  optimizer, scheduler, scaler or wrapped model that all ranks train, where a test of the rank keeps some of them from
  restoring it. Shards of an optimizer or a model, and running statistics, are not checked.
consequence: >-
  With one generator's state, all ranks draw the same noise and the same dropout masks from then on. With a restore on
  one rank, the ranks make different updates and their weights drift apart, because only gradients are averaged.
silent:
  - The states are gathered, or saved to a file per rank, and each rank loads its own.
  - All ranks have the same seed, or the generator is seeded again after the restore or in the loop.
  - What one rank restores is broadcast, or handed to code that is not in sight.
  - The weights are loaded before `DistributedDataParallel` wraps the model, which copies them from rank 0.
evidence: run
sources:
  - title: DistributedDataParallel averages gradients, and assumes that all ranks update alike
    url: https://github.com/pytorch/pytorch/blob/v2.13.0/torch/nn/parallel/distributed.py
faulty: |
  import os

  import torch
  import torch.distributed as dist
  from torch.nn.functional import mse_loss

  from data import val_x, val_y

  dist.init_process_group("gloo")
  rank = dist.get_rank()
  torch.manual_seed(rank)
  model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      torch.set_rng_state(saved["rng"])
      start = saved["step"]

  for step in range(start, 1000):
      optimizer.zero_grad()
      mse_loss(model(val_x + torch.randn_like(val_x)), val_y).backward()
      optimizer.step()
      rng = torch.get_rng_state()
      if rank == 0:
          torch.save({"model": model.state_dict(), "rng": rng, "step": step + 1}, "last.pt")
correct: |
  import os

  import torch
  import torch.distributed as dist
  from torch.nn.functional import mse_loss

  from data import val_x, val_y

  dist.init_process_group("gloo")
  rank = dist.get_rank()
  torch.manual_seed(rank)
  model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      torch.set_rng_state(saved["rng"][rank])
      start = saved["step"]

  for step in range(start, 1000):
      optimizer.zero_grad()
      mse_loss(model(val_x + torch.randn_like(val_x)), val_y).backward()
      optimizer.step()
      rng = [None] * dist.get_world_size()
      dist.all_gather_object(rng, torch.get_rng_state())
      if rank == 0:
          torch.save({"model": model.state_dict(), "rng": rng, "step": step + 1}, "last.pt")
messages:
  default:
    text: '`{name}` is seeded by rank, but only one rank saves it, so all ranks draw the same numbers after a resume'
    help: Gather every rank's state, and let each load its own.
  rng:
    text: The global generator of `{name}` is seeded by rank, but only one rank saves it, so all ranks draw the same numbers after a resume
    help: Gather every rank's state, and let each load its own.
  restored:
    text: Only some ranks restore {names}, so the ranks train differently after a resume
    help: Restore on every rank, or broadcast the state from the rank that loaded it.
