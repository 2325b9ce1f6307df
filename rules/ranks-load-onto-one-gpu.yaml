code: RSM708
name: ranks-load-onto-one-gpu
severity: warning
strict: true
fix: none
summary: Every process loads the checkpoint onto the GPU of the one that wrote it.
finds: >-
  A `torch.load` without `map_location` from which every process of a `DistributedDataParallel` job restores its
  optimizer, when each has a GPU of its own and one of them wrote the file.
consequence: >-
  A checkpoint records the device of each tensor, and the load puts it back there. So the first GPU of a machine gets a
  copy of the checkpoint from every process, and a job that fitted when it started can run out of memory when it resumes.
  With memory to spare the resume is exact, which is why the rule is strict.
silent:
  - Each process writes a file of its own, or only some of them read this one.
  - The state is brought to the CPU, or changed in any other way, before it is written.
  - Nothing shows that the processes use GPUs of different numbers.
  - The file holds only weights, which one process may load for all.
evidence: source
sources:
  - title: Every rank read the checkpoint onto one GPU (lopuhin/transformer-lm)
    url: https://github.com/lopuhin/transformer-lm/commit/b10a31491c658390b0eec0e851b2c1f0a8b28b53
faulty: |
  import os

  import torch
  from torch import distributed as dist
  from torch.nn.functional import mse_loss
  from torch.nn.parallel import DistributedDataParallel

  from data import batch_at

  dist.init_process_group("nccl")
  gpu = int(os.environ["LOCAL_RANK"])
  model = DistributedDataParallel(torch.nn.Linear(8, 1).to(gpu))
  optimizer = torch.optim.AdamW(model.parameters())
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"] + 1

  for step in range(start, 1000):
      x, y = batch_at(step, gpu)
      optimizer.zero_grad()
      mse_loss(model(x), y).backward()
      optimizer.step()
      if dist.get_rank() == 0:
          state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
          torch.save(state, "last.tmp")
          os.replace("last.tmp", "last.pt")
correct: |
  import os

  import torch
  from torch import distributed as dist
  from torch.nn.functional import mse_loss
  from torch.nn.parallel import DistributedDataParallel

  from data import batch_at

  dist.init_process_group("nccl")
  gpu = int(os.environ["LOCAL_RANK"])
  model = DistributedDataParallel(torch.nn.Linear(8, 1).to(gpu))
  optimizer = torch.optim.AdamW(model.parameters())
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt", map_location="cpu")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"] + 1

  for step in range(start, 1000):
      x, y = batch_at(step, gpu)
      optimizer.zero_grad()
      mse_loss(model(x), y).backward()
      optimizer.step()
      if dist.get_rank() == 0:
          state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
          torch.save(state, "last.tmp")
          os.replace("last.tmp", "last.pt")
messages:
  default:
    text: >-
      With no `map_location`, every process loads the checkpoint onto the GPU that wrote it, so a resume can run out of
      memory there
    help: Load with `map_location="cpu"`. Networks and optimizers copy their state to their own device.
