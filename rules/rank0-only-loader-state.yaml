code: RSM109
name: rank0-only-loader-state
severity: error
strict: false
fix: none
summary: One rank's position in per-rank data is given to every rank.
finds: >-
  Loader state that only one rank saves and all ranks load, where that state holds something of the rank's own:
  a shuffling generator seeded by rank, or the state of a sampler or dataset that depends on the rank.
consequence: >-
  The other ranks go on from rank 0's position or with its random order, so they repeat or miss their own data.
silent:
  - The position is the same on all ranks, as with `DistributedSampler` or `StatefulDistributedSampler`.
  - The states are gathered, or saved to a file per rank, and each rank loads its own.
evidence: run
sources:
  - title: torchdata's guide to StatefulDataLoader
    url: https://github.com/pytorch/data/blob/29faa948a03eb2670ea6e8079b2380b8b6fd8093/torchdata/stateful_dataloader/README.md
  - title: All ranks receive rank 0's loader state (pytorch/torchtitan)
    url: https://github.com/pytorch/torchtitan/issues/291
  - title: Store loader state under a key per rank (pytorch/torchtitan)
    url: https://github.com/pytorch/torchtitan/pull/279
faulty: |
  import os

  import torch
  import torch.distributed as dist
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader
  from torchdata.stateful_dataloader.sampler import RandomSampler

  from data import dataset

  dist.init_process_group("gloo")
  rank = dist.get_rank()
  model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  sampler = RandomSampler(dataset, generator=torch.Generator().manual_seed(rank))
  loader = StatefulDataLoader(dataset, batch_size=4, sampler=sampler)
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])

  for x, y in loader:
      optimizer.zero_grad()
      mse_loss(model(x), y).backward()
      optimizer.step()
      if rank == 0:
          torch.save({"model": model.state_dict(), "loader": loader.state_dict()}, "last.pt")
correct: |
  import os

  import torch
  import torch.distributed as dist
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader
  from torchdata.stateful_dataloader.sampler import RandomSampler

  from data import dataset

  dist.init_process_group("gloo")
  rank = dist.get_rank()
  model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  sampler = RandomSampler(dataset, generator=torch.Generator().manual_seed(rank))
  loader = StatefulDataLoader(dataset, batch_size=4, sampler=sampler)
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"][rank])

  for x, y in loader:
      optimizer.zero_grad()
      mse_loss(model(x), y).backward()
      optimizer.step()
      positions = [None] * dist.get_world_size()
      dist.all_gather_object(positions, loader.state_dict())
      if rank == 0:
          torch.save({"model": model.state_dict(), "loader": positions}, "last.pt")
messages:
  default:
    text: The state of `{name}` differs between ranks, but after a resume every rank has the one that was saved here
    help: Gather every rank's state, and let each load its own.
