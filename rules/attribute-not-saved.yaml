code: RSM312
name: attribute-not-saved
severity: warning
strict: false
fix: none
summary: An average's count of updates is in no checkpoint.
finds: >-
  The project's own class of averaged weights, whose decay follows from a count of updates that it keeps in a plain
  attribute. The weights are saved, and the count is neither saved nor worked out from the restored progress. Other
  plain attributes are not checked.
consequence: >-
  The decay warms up again, so the first updates after a resume replace most of the restored average.
silent:
  - The count is restored, or set from a restored counter.
  - The count does not reach the update of the weights.
evidence: source
sources:
  - title: An average that ramps its decay by a count (Megvii-BaseDetection/YOLOX)
    url: https://github.com/Megvii-BaseDetection/YOLOX/blob/6ddff4824372906469a7fae2dc3206c7aa4bbaee/yolox/utils/ema.py
faulty: |
  import copy
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset


  class Average:
      def __init__(self, model):
          self.model = copy.deepcopy(model)
          self.updates = 0

      @torch.no_grad()
      def update(self, model):
          self.updates += 1
          for mine, new in zip(self.model.parameters(), model.parameters()):
              mine.lerp_(new, max(0.001, 1 / self.updates))


  model = torch.nn.Linear(8, 1)
  average = Average(model)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      average.model.load_state_dict(saved["average"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          average.update(model)
      state = {"model": model.state_dict(), "average": average.model.state_dict()}
      torch.save({**state, "optimizer": optimizer.state_dict(), "epoch": epoch + 1}, "last.pt")
correct: |
  import copy
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset


  class Average:
      def __init__(self, model):
          self.model = copy.deepcopy(model)
          self.updates = 0

      @torch.no_grad()
      def update(self, model):
          self.updates += 1
          for mine, new in zip(self.model.parameters(), model.parameters()):
              mine.lerp_(new, max(0.001, 1 / self.updates))


  model = torch.nn.Linear(8, 1)
  average = Average(model)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      average.model.load_state_dict(saved["average"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"]
      average.updates = start * len(loader)

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
          average.update(model)
      state = {"model": model.state_dict(), "average": average.model.state_dict()}
      torch.save({**state, "optimizer": optimizer.state_dict(), "epoch": epoch + 1}, "last.pt")
messages:
  default:
    text: '`{count}` sets the decay of `{name}` and starts over after a resume, so new weights soon replace the restored average'
    help: Save it and restore it, or set it from the restored progress.
