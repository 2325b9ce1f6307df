code: RSM703
name: state-on-wrong-device
severity: error
strict: false
fix: none
summary: Restored state lies on another device than the one where it is needed.
finds: >-
  An optimizer that is restored before its network first moves to a device, by `to`, `cuda` or `DataParallel`. Also a
  `map_location` that sends a checkpoint to an accelerator, when the state of one of torch's generators, or of a
  shuffling `StatefulDataLoader`, is restored from it.
consequence: >-
  `load_state_dict` puts an optimizer's state where the parameters are at that moment, and moving the network leaves it
  behind, so the first step raises. A generator takes its state only from the CPU, and raises "RNG state must be a
  torch.ByteTensor". Neither shows on a machine without an accelerator.
silent:
  - The network may be on its device already, as when it is built with one or moves itself.
  - The script reaches into `optimizer.state`, or brings the generator's state back with `cpu()`.
  - The optimizer has no state, like SGD without momentum.
  - Nothing shows that `map_location` can be an accelerator.
evidence: source
sources:
  - title: Two networks were still on the CPU when their optimizers were loaded (Emad-COMBINE-lab/GRouNdGAN)
    url: https://github.com/Emad-COMBINE-lab/GRouNdGAN/pull/18
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"] + 1
  model.cuda()

  for epoch in range(start, 20):
      for x, y in loader:
          x, y = x.cuda(), y.cuda()
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}
      torch.save(state, "last.tmp")
      os.replace("last.tmp", "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1).cuda()
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"] + 1

  for epoch in range(start, 20):
      for x, y in loader:
          x, y = x.cuda(), y.cuda()
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}
      torch.save(state, "last.tmp")
      os.replace("last.tmp", "last.pt")
messages:
  default:
    text: >-
      `{name}` is restored before `{network}` moves to its device, so its state stays on the CPU and on an accelerator
      the first step of a resume raises
    help: Move the network before the optimizer is restored.
  mapped:
    text: >-
      `map_location` also sends random state to the accelerator, and `{call}` needs it on the CPU, so a resume there
      raises
    help: Load with `map_location="cpu"`. Networks and optimizers copy their state to their own device.
