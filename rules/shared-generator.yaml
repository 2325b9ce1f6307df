code: RSM202
name: shared-generator
severity: error
strict: false
fix: safe
summary: A stateful loader shares its `torch.Generator` with its sampler or another consumer.
finds: >-
  One `torch.Generator` that a `StatefulDataLoader` and its sampler, or another consumer, both draw from.
  `shuffle=True` with `generator=` is such a case.
consequence: >-
  The loader draws a seed from the generator whenever it makes an iterator, so a resume leaves the generator at
  another point than an unbroken run does. The resumed epoch is right and later epochs come in another order. Saving
  and setting the generator by hand does not cure it.
silent:
  - The loader and the sampler have separate generators.
  - The loader always has workers.
  - The loader does not shuffle, and nothing else draws from its generator.
fix_notes: >-
  The fix keeps the generator on torchdata's sampler and gives the loader a new one. If training draws from it too,
  the sampler also gets its own, seeded from the shared one. The order for a given seed changes.
evidence: run
sources:
  - title: Source of StatefulDataLoader
    url: https://github.com/meta-pytorch/data/blob/0b0a871a399e916b9a81150193008985e955fd55/torchdata/stateful_dataloader/stateful_dataloader.py
  - title: Source of torchdata's samplers, after 0.11
    url: https://github.com/meta-pytorch/data/blob/030c6a32f9c420bcdb32018cc28a725c261446ca/torchdata/stateful_dataloader/sampler.py
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  generator = torch.Generator().manual_seed(0)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True, generator=generator)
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
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch, "step": step}
              torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader
  from torchdata.stateful_dataloader.sampler import RandomSampler

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  generator = torch.Generator().manual_seed(0)
  sampler = RandomSampler(dataset, generator=generator)
  loader = StatefulDataLoader(dataset, batch_size=4, sampler=sampler, generator=torch.Generator())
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
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "epoch": epoch, "step": step}
              torch.save(state, "last.pt")
messages:
  default:
    text: '`{name}` and its sampler both draw from `{generator}`, so the epochs after a resume are shuffled differently'
    help: Keep the generator on torchdata's `RandomSampler`, and give the loader one of its own.
  seed:
    text: Starting `{name}` draws from `{generator}` after its state is restored, so a resumed run draws other numbers
    help: Give the loader a generator of its own.
  consumer:
    text: This draws from `{generator}`, which also shuffles `{name}`, so the draws and the order change after a resume
    help: Give the sampler a generator of its own.
