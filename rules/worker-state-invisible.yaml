code: RSM108
name: worker-state-invisible
severity: error
strict: false
fix: none
summary: A dataset's position is read in the main process while workers iterate copies of it.
finds: >-
  `state_dict()` called on a dataset that a loader with `num_workers` above 0 iterates.
consequence: >-
  Each worker advances its own copy, and the main process's dataset never moves. The checkpoint holds the starting
  position, so the resumed run reads the same data again.
silent:
  - The loader has no workers.
  - The state comes from a `StatefulDataLoader`, which collects it from its workers.
evidence: run
sources:
  - title: torchdata's guide to StatefulDataLoader
    url: https://github.com/pytorch/data/blob/29faa948a03eb2670ea6e8079b2380b8b6fd8093/torchdata/stateful_dataloader/README.md
  - title: The datasets guide to streaming, on checkpoints
    url: https://github.com/huggingface/datasets/blob/025593f2f0722f31fc136e0ae45da4ff44d4416a/docs/source/stream.mdx
requirements:
  - datasets==5.2.0
faulty: |
  import os

  import torch
  from datasets import load_dataset
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  stream = load_dataset("json", data_files="train.jsonl", split="train", streaming=True)
  stream = stream.with_format("torch")
  loader = DataLoader(stream, batch_size=4, num_workers=2)
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      stream.load_state_dict(saved["data"])
      step = saved["step"]

  for batch in loader:
      optimizer.zero_grad()
      mse_loss(model(batch["x"]), batch["y"]).backward()
      optimizer.step()
      step += 1
      if step % 10 == 0:
          state = {"model": model.state_dict(), "data": stream.state_dict(), "step": step}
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
  stream = stream.with_format("torch")
  loader = StatefulDataLoader(stream, batch_size=4, num_workers=2)
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      loader.load_state_dict(saved["data"])
      step = saved["step"]

  for batch in loader:
      optimizer.zero_grad()
      mse_loss(model(batch["x"]), batch["y"]).backward()
      optimizer.step()
      step += 1
      if step % 10 == 0:
          state = {"model": model.state_dict(), "data": loader.state_dict(), "step": step}
          torch.save(state, "last.pt")
messages:
  default:
    text: The workers of `{loader}` iterate copies of `{name}`, so this state never advances and a resume reads the data
      again
    help: Use a `StatefulDataLoader`, and save and load its state instead.
