code: RSM205
name: reseed-replays
severity: warning
strict: false
fix: safe
summary: A constant seed makes every resume replay the first batches of training.
finds: >-
  A script that sets a constant seed, draws its batches from the global RNG, and does not restore that RNG.
consequence: >-
  Each resume starts from the same random state as the first launch did, and so draws the same batches in the same
  order. The more often the job is interrupted, the more it trains on the same data.
silent:
  - The seed depends on the epoch or the step.
  - The RNG state is saved and restored.
  - Lightning's `Trainer` runs distributed, and so shuffles by the epoch.
fix_notes: >-
  Saves the global generator's state and restores it last; under Lightning, in the module's checkpoint hooks. Where
  several processes read one checkpoint, each turn of the loop is seeded from its number and the rank instead. If
  checkpoints fall inside a turn, the restored step is added to each process's seed once: the resumed run then draws
  fresh batches, though not those of an unbroken run.
evidence: run
sources:
  - title: A fixed seed draws the same batches after each resume (karpathy/nanoGPT)
    url: https://github.com/karpathy/nanoGPT/issues/467
  - title: The RNG returns to its seed after preemption (ai2cm/ace)
    url: https://github.com/ai2cm/ace/issues/690
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  torch.manual_seed(0)
  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4, shuffle=True)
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
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  torch.manual_seed(0)
  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4, shuffle=True)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      torch.set_rng_state(saved["rng"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["rng"] = torch.get_rng_state()
      torch.save(state, "last.pt")
messages:
  default:
    text: Batches are drawn from the global `{name}` generator, which gets this seed at every start, so a resume repeats
      the first batches of training
    help: Save and restore the generator's state, or mix the restored step into the seed.
