code: RSM112
name: iterable-without-state
severity: warning
strict: false
fix: none
summary: A `StatefulDataLoader` iterates an `IterableDataset` that has no state methods.
finds: >-
  A restored `StatefulDataLoader` over an `IterableDataset` without `state_dict` and `load_state_dict`.
consequence: >-
  The loader reaches its position by reading and discarding everything before it. On torchdata 0.11 it also counts
  those batches twice, so the first resume is slow but right and the second one skips data.
silent:
  - The dataset or its iterator has both methods.
  - The dataset's class is not in sight.
evidence: run
sources:
  - title: torchdata's guide to StatefulDataLoader
    url: https://github.com/pytorch/data/blob/29faa948a03eb2670ea6e8079b2380b8b6fd8093/torchdata/stateful_dataloader/README.md
  - title: Source of StatefulDataLoader
    url: https://github.com/meta-pytorch/data/blob/0b0a871a399e916b9a81150193008985e955fd55/torchdata/stateful_dataloader/stateful_dataloader.py
  - title: Give an iterable dataset state methods (EvolvingLMMs-Lab/lmms-engine)
    url: https://github.com/EvolvingLMMs-Lab/lmms-engine/pull/172
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import IterableDataset
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import read_row


  class Rows(IterableDataset):
      position = 0

      def __iter__(self):
          while self.position < 10_000:
              self.position += 1
              yield read_row(self.position - 1)


  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(Rows(), batch_size=4)
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      step = saved["step"]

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
  from torch.utils.data import IterableDataset
  from torchdata.stateful_dataloader import StatefulDataLoader

  from data import read_row


  class Rows(IterableDataset):
      position = 0

      def __iter__(self):
          while self.position < 10_000:
              self.position += 1
              yield read_row(self.position - 1)

      def state_dict(self):
          return {"position": self.position}

      def load_state_dict(self, state):
          self.position = state["position"]


  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = StatefulDataLoader(Rows(), batch_size=4)
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      step = saved["step"]

  for x, y in loader:
      optimizer.zero_grad()
      mse_loss(model(x), y).backward()
      optimizer.step()
      step += 1
      if step % 10 == 0:
          state = {"model": model.state_dict(), "loader": loader.state_dict(), "step": step}
          torch.save(state, "last.pt")
messages:
  default:
    text: '`{dataset}` has no state methods, so `{name}` reads everything again on a resume, and a second resume skips
      data'
    help: Give the dataset `state_dict` and `load_state_dict`.
