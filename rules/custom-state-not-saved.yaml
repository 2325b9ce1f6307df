code: RSM310
name: custom-state-not-saved
severity: warning
strict: false
fix: safe
summary: An object with `state_dict` and `load_state_dict` is missing from the checkpoint.
finds: >-
  An object of your own, such as a sampler, a curriculum or early stopping, that has both methods, is changed by
  training, and is not saved.
consequence: >-
  The object starts again from what its constructor gave it, while the rest of the run goes on.
silent:
  - A saved object holds its state.
  - Training does not change it.
  - It is handed to code that is not in sight and could save it.
fix_notes: >-
  Adds the object's state to every save and loads it if the checkpoint has it. It is unsafe where the object joins a
  dict of live objects or is registered with accelerate, as older checkpoints then no longer load. It is unsafe too
  where the load may refuse the state, or where each process may have its own. There is no fix where the load is sure
  to refuse it, or for a sampler or dataset of which several processes would get one state.
evidence: run
sources:
  - title: accelerate's guide to checkpointing
    url: https://github.com/huggingface/accelerate/blob/4789879577f910adeec5f060d5b0029111cf3558/docs/source/usage_guides/checkpoint.md
  - title: Early stopping forgets its patience on resume (huggingface/transformers)
    url: https://github.com/huggingface/transformers/issues/28544
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset


  class Curriculum:
      def __init__(self):
          self.level = 1

      def advance(self):
          self.level += 1

      def state_dict(self):
          return {"level": self.level}

      def load_state_dict(self, state):
          self.level = state["level"]


  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  curriculum = Curriculum()
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          x = x.clamp(-curriculum.level, curriculum.level)
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      curriculum.advance()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset


  class Curriculum:
      def __init__(self):
          self.level = 1

      def advance(self):
          self.level += 1

      def state_dict(self):
          return {"level": self.level}

      def load_state_dict(self, state):
          self.level = state["level"]


  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  curriculum = Curriculum()
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      curriculum.load_state_dict(saved["curriculum"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          x = x.clamp(-curriculum.level, curriculum.level)
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      curriculum.advance()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      state["curriculum"] = curriculum.state_dict()
      torch.save(state, "last.pt")
messages:
  default:
    text: Training changes `{name}`, which is not in the checkpoint, so it starts over after a resume
    help: Save `{name}.state_dict()`, and load it on resume.
