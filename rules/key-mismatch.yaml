code: RSM306
name: key-mismatch
severity: error
strict: false
fix: none
summary: A checkpoint key is read that is never written, or that holds another object's state.
finds: >-
  A key on the resume path that no save writes, or one whose value is loaded into an object other than the one it came
  from. Also one of several saves to the same file that leaves out a key which the resume needs.
consequence: >-
  A subscript raises `KeyError` at the first resume. With `.get` or an `in` test the restore is passed over in
  silence, and with crossed keys an object gets the wrong state.
silent:
  - The key is a guarded fallback for older checkpoints.
  - Not all of the checkpoint's keys are known.
evidence: run
sources:
  - title: Optimizer and scheduler are saved under each other's keys (bl0/moco)
    url: https://github.com/bl0/moco/issues/8
  - title: The resume needs a scheduler entry that no save writes (Lornatang/SRGAN-PyTorch)
    url: https://github.com/Lornatang/SRGAN-PyTorch/issues/92
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optim"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
messages:
  default:
    text: The checkpoint is never written with the key {key}, so a resume raises KeyError
    help: Use the same key for saving and loading.
  target:
    text: The target of this restore has the key {key}, which is never saved, so a resume raises an error
    help: Save a tree with the same keys as the target.
  one-save:
    text: This checkpoint lacks the key {key}, so a resume from it raises KeyError
    help: Write the same entries wherever the checkpoint is saved.
  taken:
    text: The load puts {key} into the dict that it is given and leaves it out of its result, so a resume raises KeyError
    help: Read the key from the dict that is passed to the load.
  guarded:
    text: '`{name}` is saved under {written} but looked for under {key}, so a resume silently goes without it'
    help: Use the same key for saving and loading.
  other:
    text: The key {key} holds the state of `{other}`, and a resume loads it into `{name}`
    help: Read the key that `{name}` is saved under.
