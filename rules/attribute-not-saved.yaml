code: RSM312
name: attribute-not-saved
severity: warning
strict: false
fix: safe
summary: A plain attribute or variable that steers training starts over after a resume.
finds: >-
  A number or tensor that one step hands on to the next across a save, and that has a part in the loss, the learning
  rate, the update, the data, a random choice, or the decision to stop or save. Examples are a running baseline, a
  decayed temperature, a patience count, a module's tensor or counter that is no buffer, a field that a hand-written
  `state_dict` leaves out, and an average's count of updates. Lists, and buffers that are not persistent, are not checked.
consequence: >-
  The resumed run goes on from the first value: a schedule starts again, an average warms up again, or early stopping
  waits longer than it should. Nothing fails.
silent:
  - It is restored, or worked out from restored state.
  - It only feeds logs.
  - It only grows to fit the size of the data, as the room in a cache does.
  - It is reset wherever a save can happen, or after a fixed number of steps.
  - It is a buffer or a parameter, or its object is pickled whole or handed to code that is not in sight.
  - It counts the run's progress, which is RSM401, or is the best score that RSM404 reports.
fix_notes: >-
  Adds the value to the checkpoint and takes it back on a resume; an older checkpoint still loads. It is unsafe where
  the value may be a tensor on another device or a numpy number, where it may differ between processes, and where the
  save has to move below the change. There is no fix for a value that each epoch resets.
evidence: run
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
  running:
    text: '`{name}` has a part in {purpose} and is in no checkpoint, so it starts over after a resume'
    help: Save it and restore it. In a module, a tensor can be made a buffer with `register_buffer`.
  tree:
    text: '`{name}` has a part in {purpose} and is in no checkpoint, so it starts over after a resume'
    help: Put it in the saved tree and in the target of the restore, and go on with what comes back.
  variable:
    text: '`{name}` has a part in {purpose} and is in no checkpoint, so it starts over after a resume'
    help: Keep it in a `tf.Variable`, and give that to the `tf.train.Checkpoint`.
  beside:
    text: '`{name}` has a part in {purpose} and is in no checkpoint, so it starts over after a resume'
    help: Write it to a file beside the model, and read it back on a resume.
  unread:
    text: '`{name}` has a part in {purpose} and is saved but never restored, so it starts over after a resume'
    help: Take it from the checkpoint on a resume.
