code: RSM601
name: stream-state-frozen
severity: error
strict: false
fix: none
summary: On datasets 5.0.0, a stream's state stops advancing once it has been restored.
finds: >-
  A Hugging Face `IterableDataset` that is restored and later saved again, directly or through a `StatefulDataLoader`,
  on datasets 5.0.0. If the version is not known, the finding is a warning.
consequence: >-
  The first resume is right, but the checkpoints written after it do not hold the stream's progress. At the second
  resume the stream starts over. Require `datasets!=5.0.0`.
silent:
  - The project uses another release; 5.0.1 has the repair.
  - The position is replayed with `itertools.islice` instead of being loaded.
evidence: run
sources:
  - title: A stream's state stops advancing after the first resume (huggingface/datasets)
    url: https://github.com/huggingface/datasets/issues/8308
  - title: The repair (huggingface/datasets)
    url: https://github.com/huggingface/datasets/pull/8295
  - title: The loader restarts at the second resume (pytorch/torchtitan)
    url: https://github.com/pytorch/torchtitan/issues/3907
requirements:
  - datasets==5.0.0
correct_requirements:
  - datasets==5.0.1
faulty: |
  import os

  import torch
  from datasets import load_dataset
  from torch.nn.functional import mse_loss
  from torchdata.stateful_dataloader import StatefulDataLoader

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  stream = load_dataset("json", data_files="train.jsonl", split="train", streaming=True)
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
  stream = load_dataset("json", data_files="train.jsonl", split="train", streaming=True)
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
    text: Once `{name}` is restored its state stops advancing ({origin}), so a second resume reads data again
    help: Require datasets!=5.0.0.
  unpinned:
    text: On {releases}, the state of `{name}` stops advancing once it is restored, so a second resume reads data again
    help: Require datasets!=5.0.0.
