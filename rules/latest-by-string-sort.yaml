code: RSM502
name: latest-by-string-sort
severity: warning
strict: false
fix: safe
summary: The newest checkpoint is chosen by the text order of unpadded numbers.
finds: >-
  `sorted` or `max` over checkpoint names that hold a step or epoch number without zero padding, used to pick the one
  to resume from.
consequence: >-
  As text, `epoch-9` comes after `epoch-19`. The run resumes from an older checkpoint and does the work since then
  again.
silent:
  - The numbers are padded with zeros.
  - The names are sorted by number or by modification time.
fix_notes: >-
  The fix orders the names by the numbers in them, here and wherever the run prunes them as text (RSM506). The names
  stay the same, so earlier checkpoints are still found, and other files in the folder keep their place in the order.
evidence: run
sources:
  - title: The last name in text order is not the newest checkpoint (Lightning-AI/litgpt)
    url: https://github.com/Lightning-AI/litgpt/pull/661
  - title: step_9000 is chosen over step_10000 (allenai/open-instruct)
    url: https://github.com/allenai/open-instruct/pull/541
faulty: |
  from glob import glob

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  paths = sorted(glob("epoch-*.pt"))
  if paths:
      saved = torch.load(paths[-1])
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, f"epoch-{epoch + 1}.pt")
correct: |
  from glob import glob

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  paths = sorted(glob("epoch-*.pt"), key=lambda path: int(path[len("epoch-") : -len(".pt")]))
  if paths:
      saved = torch.load(paths[-1])
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, f"epoch-{epoch + 1}.pt")
messages:
  default:
    text: Checkpoints are ordered as text, where 9 comes after 10, so a resume can pick an old one
    help: Sort by the number, or pad it.
