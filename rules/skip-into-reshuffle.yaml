code: RSM107
name: skip-into-reshuffle
severity: error
strict: false
fix: none
summary: Batches are skipped in an order other than that of the interrupted epoch.
finds: >-
  A resume that skips batches of a shuffled loader whose order for that epoch cannot be drawn again.
consequence: >-
  The right number of batches is skipped, but in a new permutation: some samples come twice in that epoch and others
  not at all. Saving the global RNG in the middle of the epoch does not help, as the permutation was drawn at its
  start.
silent:
  - The loader does not shuffle.
  - The order is a function of the epoch, through `set_epoch` or a generator seeded each epoch.
evidence: run
sources:
  - title: A skipped loader yields another sequence (huggingface/accelerate)
    url: https://github.com/huggingface/accelerate/issues/2016
  - title: A resume reshuffles the epoch and skips the wrong samples (wyim-pgl/transgenic)
    url: https://github.com/wyim-pgl/transgenic/issues/59
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4, shuffle=True)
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
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  generator = torch.Generator()
  loader = DataLoader(dataset, batch_size=4, shuffle=True, generator=generator)
  start = done = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start, done = saved["epoch"], saved["done"]

  for epoch in range(start, 20):
      generator.manual_seed(epoch)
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
    text: '`{name}` shuffles anew after a resume, so the batches skipped here are not the ones already trained on'
    help: Give the loader a generator, and seed it with the epoch at the start of each epoch.
  prepared:
    text: '`{name}` shuffles anew after a resume, so the batches skipped here are not the ones already trained on'
    help: Set `use_seedable_sampler=True`, and call `{name}.set_epoch(epoch)` at the start of each epoch.
