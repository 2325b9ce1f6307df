code: RSM602
name: shuffle-buffer-lost
severity: warning
strict: false
fix: none
summary: A restored stream drops the rows in its shuffle buffer.
finds: >-
  A Hugging Face `IterableDataset` with `.shuffle()` whose position is restored from its state, directly or through a
  `StatefulDataLoader`.
consequence: >-
  The state records how far the source was read, but not the rows waiting in the buffer. The buffer is filled anew, so
  rows are left out of that epoch, some can come twice, and the order changes. The loss grows with `buffer_size`.
silent:
  - The `Dataset` is shuffled before `to_iterable_dataset`.
  - The position is replayed with `itertools.islice`, or with `.skip` after the shuffle.
evidence: run
sources:
  - title: The datasets guide to streaming, on checkpoints
    url: https://github.com/huggingface/datasets/blob/025593f2f0722f31fc136e0ae45da4ff44d4416a/docs/source/stream.mdx
requirements:
  - datasets==5.2.0
faulty: |
  import os

  import torch
  from datasets import load_dataset
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  stream = load_dataset("json", data_files="train.jsonl", split="train", streaming=True)
  stream = stream.shuffle(seed=0, buffer_size=100)
  loader = StatefulDataLoader(stream.with_format("torch"), batch_size=4)
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      step = saved["step"]

  for batch in loader:
      optimizer.zero_grad()
      mse_loss(model(batch["x"]), batch["y"]).backward()
      optimizer.step()
      step += 1
      if step % 10 == 0:
          state = {"model": model.state_dict(), "loader": loader.state_dict(), "step": step}
          torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from datasets import load_dataset
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  rows = load_dataset("json", data_files="train.jsonl", split="train")
  stream = rows.shuffle(seed=0).to_iterable_dataset()
  loader = StatefulDataLoader(stream.with_format("torch"), batch_size=4)
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["loader"])
      step = saved["step"]

  for batch in loader:
      optimizer.zero_grad()
      mse_loss(model(batch["x"]), batch["y"]).backward()
      optimizer.step()
      step += 1
      if step % 10 == 0:
          state = {"model": model.state_dict(), "loader": loader.state_dict(), "step": step}
          torch.save(state, "last.pt")
messages:
  default:
    text: The rows in this shuffle buffer are not in the state of `{name}`, so a resume drops them
    help: Shuffle before streaming, or find the position by skipping.
