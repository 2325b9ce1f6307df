code: RSM208
name: rng-restored-before-iter
severity: warning
strict: false
fix: safe
summary: Starting the resumed loader draws from the RNG that was just restored.
finds: >-
  torch's global RNG is restored, and then a loader without its own generator is started in the middle of an epoch or
  from loaded state.
consequence: >-
  Making an iterator draws a seed from the global RNG, even if the loader does not shuffle. An unbroken run makes no
  such draw at that point, so dropout and every later draw differ, although the state was saved.
silent:
  - The loader has its own `generator=`.
  - The iterator is built before the RNG is restored.
  - Training draws nothing else from the global RNG.
fix_notes: >-
  The fix builds a `StatefulDataLoader`'s iterator before the RNG state is restored, or else gives the loader a
  generator of its own, which changes later draws. There is none for a plain loader with `shuffle=True`.
evidence: run
sources:
  - title: Making the data iterator moves the restored RNG by one draw (NVIDIA-NeMo/Megatron-Bridge)
    url: https://github.com/NVIDIA-NeMo/Megatron-Bridge/issues/5257
  - title: Iterating an unshuffled loader changes the RNG state (pytorch/pytorch)
    url: https://github.com/pytorch/pytorch/issues/122697
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4)
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      torch.set_rng_state(saved["rng"])
      start, step = saved["epoch"], saved["step"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          step += 1
          if step % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch, "step": step}
              state["rng"] = torch.get_rng_state()
              torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, generator=torch.Generator())
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      torch.set_rng_state(saved["rng"])
      start, step = saved["epoch"], saved["step"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          step += 1
          if step % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch, "step": step}
              state["rng"] = torch.get_rng_state()
              torch.save(state, "last.pt")
messages:
  default:
    text: Starting `{name}` draws from torch's generator after this restores it, so a resumed run draws other numbers
    help: Give the loader a generator of its own, or start it before restoring the generator.
