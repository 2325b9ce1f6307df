code: RSM110
name: resumed-epoch-empty
severity: error
strict: false
fix: none
summary: A loader restored at its last batch leaves the next epoch empty.
finds: >-
  Loader state that can be taken on an epoch's last batch and is restored with an epoch number that has moved on, such
  as `step // len(loader)`. Also a `StatefulDistributedSampler` without workers whose state is taken after its epoch.
consequence: >-
  The first pass after the load yields what was left of the saved pass: nothing. That pass is counted as the next
  epoch, whose training is lost. Nothing is raised.
silent:
  - The resume enters the saved epoch again.
  - The loader's state is dropped when the checkpoint lies on an epoch boundary.
evidence: run
sources:
  - title: A resume at an epoch boundary trains no steps (verl-project/verl)
    url: https://github.com/verl-project/verl/pull/5725
  - title: A resume at an epoch boundary skips the next epoch (verl-project/verl)
    url: https://github.com/verl-project/verl/issues/7401
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      step = saved["step"]
      start = step // len(loader)

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          step += 1
          if step % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "step": step}
              torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(dataset, batch_size=4, shuffle=True)
  start = step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      step = saved["step"]
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          step += 1
          if step % 10 == 0:
              state = {"model": model.state_dict(), "loader": loader.state_dict(), "step": step, "epoch": epoch}
              torch.save(state, "last.pt")
messages:
  default:
    text: A checkpoint on an epoch's last batch restores `{name}` with nothing left while the epoch number has moved on,
      so that epoch trains on nothing
    help: Go back into the saved epoch, or do not load the loader's state at an epoch's boundary.
  sampler:
    text: '`{name}` is saved after its epoch, when its `StatefulDistributedSampler` is used up, so the resumed epoch trains
      on nothing'
    help: Do not load the loader's state between epochs, or use torch's `DistributedSampler`.
