code: RSM203
name: generator-not-saved
severity: error
strict: false
fix: safe
summary: A generator that drives training is not in the checkpoint.
finds: >-
  An explicit torch or NumPy generator that the training loop draws from, and that is neither saved nor seeded again
  from the run's progress.
consequence: >-
  The generator starts over from its seed, so the noise, masks or shuffles of the start of training come again.
  Restoring the global RNG does not cover it, and neither does accelerate's `save_state`.
silent:
  - It is seeded from the epoch or the step.
  - A saved loader holds its state, as with torchdata's `RandomSampler` in a `StatefulDataLoader`.
  - It is used only for evaluation.
fix_notes: >-
  Saves the generator's state and restores it after its last seed or draw before the loop. Where several processes
  read one checkpoint, each turn of the loop is seeded from its number and the rank instead; there is no fix if their
  checkpoints fall inside a turn. Nor is there one where the load would refuse the arrays in the state of numpy's
  `MT19937`, `Philox` or `SFC64`.
evidence: run
sources:
  - title: A sampler's private generator is never saved (huggingface/accelerate)
    url: https://github.com/huggingface/accelerate/pull/4232
  - title: A loader's fixed seed replays its shuffle at each restart (kyutai-labs/pocket-tts)
    url: https://github.com/kyutai-labs/pocket-tts/pull/287
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  noise = torch.Generator().manual_seed(0)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          x = x + 0.1 * torch.randn(x.shape, generator=noise)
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

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  noise = torch.Generator().manual_seed(0)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      noise.set_state(saved["noise"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          x = x + 0.1 * torch.randn(x.shape, generator=noise)
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["noise"] = noise.get_state()
      torch.save(state, "last.pt")
messages:
  default:
    text: '`{name}` is not in the checkpoint, so a resume repeats its first draws'
    help: Save and restore its state, or seed it from the epoch or step.
