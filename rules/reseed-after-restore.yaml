code: RSM206
name: reseed-after-restore
severity: error
strict: false
fix: safe
summary: A restored RNG is seeded again.
finds: >-
  A call that seeds an RNG with a constant after its state was restored and before training uses it.
consequence: >-
  The seed replaces the restored state. Dropout, shuffling and augmentation repeat the draws from the start of
  training, as if the state had never been saved.
silent:
  - The seed is set before the restore, or only on a fresh start.
  - The seed and the restore concern different generators.
fix_notes: >-
  The fix moves the seed above the restore. Where that would change a first run, it seeds only while a restored
  counter is still at its first value. There is none if that would leave another generator unseeded.
evidence: run
sources:
  - title: Seeding replaces the restored RNG state (modelscope/ms-swift)
    url: https://github.com/modelscope/ms-swift/pull/9935
  - title: Review of a seed call that follows the restore (mosaicml/composer)
    url: https://github.com/mosaicml/composer/pull/1200
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      torch.set_rng_state(saved["rng"])
      start = saved["epoch"]
  torch.manual_seed(0)

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["rng"] = torch.get_rng_state()
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  torch.manual_seed(0)
  model = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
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
    text: This seeds the `{name}` generator after its state was restored, so a resume repeats the first draws of training
    help: Seed before restoring.
