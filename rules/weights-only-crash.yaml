code: RSM501
name: weights-only-crash
severity: error
strict: false
fix: unsafe
summary: The checkpoint holds objects that `torch.load` refuses by default.
finds: >-
  A checkpoint that is read with `weights_only=True`, the default since torch 2.6, and that holds an object outside
  its allow-list: for instance an `argparse.Namespace`, a `Path`, a dataclass, a NumPy array or scalar,
  `np.random.get_state()`, a `defaultdict` or `torch.__version__`. An optimizer's state is refused when its rate is a
  NumPy scalar, and a scheduler's when it holds another scheduler. The same goes for accelerate's `load_state`,
  `Fabric.load`, Lightning's `fit` (with what `save_hyperparameters` keeps) and the Trainer of transformers.
consequence: >-
  Saving works, and the first resume raises `UnpicklingError`. Storing plain values cures it. So does
  `weights_only=False`, but that can run code from the file, so it is only for checkpoints you trust.
silent:
  - The classes are allowed with `add_safe_globals` or `safe_globals`.
  - The load passes `weights_only=False` or a `pickle_module`, or the script sets `TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD`.
  - The library does not restrict the load, as Lightning 2.4 and 2.5, or accelerate from 1.1 for registered objects.
  - The object is made only if a mapping that is not in sight, such as a file of settings, has a certain key.
  - The project uses a torch older than 2.6.
fix_notes: >-
  The fix passes `weights_only=False`. It is unsafe, because loading then runs whatever code the file holds. There
  is none where the script passes `weights_only=True` itself.
evidence: run
sources:
  - title: Notice of the new weights_only default in torch 2.6 (pytorch/torchchat)
    url: https://github.com/pytorch/torchchat/issues/1356
  - title: Resuming fails since torch 2.6 (Rikorose/DeepFilterNet)
    url: https://github.com/Rikorose/DeepFilterNet/pull/653
requirements:
  - torch==2.13.0
faulty: |
  import argparse
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  parser = argparse.ArgumentParser()
  parser.add_argument("--lr", type=float, default=0.01)
  args = parser.parse_args()
  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=args.lr)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1, "args": args}
      torch.save(state, "last.pt")
correct: |
  import argparse
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  parser = argparse.ArgumentParser()
  parser.add_argument("--lr", type=float, default=0.01)
  args = parser.parse_args()
  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=args.lr)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1, "args": vars(args)}
      torch.save(state, "last.pt")
messages:
  default:
    text: The checkpoint holds {what}, which `torch.load` refuses with `weights_only`, the default since torch 2.6{origin},
      so a resume crashes
    help: Save plain values, or pass `weights_only=False` if the file is trusted.
  library:
    text: The checkpoint holds {what}, which `{load}` refuses, as it loads with `weights_only`{origin}, so a resume crashes
    help: Save plain values, or allow the class with `torch.serialization.add_safe_globals`.
