code: RSM401
name: counter-not-restored
severity: error
strict: false
fix: safe
summary: The epoch or step counter starts over.
finds: >-
  An epoch or step counter that steers training and is not restored, or whose restored value lands in a function's
  local of the same name. Also a counter in the state given to `Fabric.load` that is not read back, or not refreshed
  before the save. A step counter that is only logged is a warning.
  In Keras, a `fit` without `initial_epoch` on a model that is loaded from its own checkpoint.
consequence: >-
  The run does its whole count of epochs or steps again on top of the restored weights. Rates and seeds that come from
  the counter start over, and numbered checkpoints overwrite earlier ones.
silent:
  - The counter is derived from a restored one, or from the checkpoint's name.
  - It only measures this process, like a count for throughput.
  - It counts up to a million epochs or more and steers nothing, beside a counter that is restored.
  - Keras is asked only for the remaining epochs, and no schedule or file name goes by the epoch.
fix_notes: >-
  Starts the counter from the checkpoint, and saves it first if the checkpoint lacks it; beside a folder of
  accelerate's or bare weights, it goes into a side file (`extra_state.pt`, or the checkpoint's name with `.extra`).
  A value that lands in a local gets a `global` or `nonlocal`, or is copied into the attribute.
  It is unsafe where code that is not in sight writes the checkpoint. There is no fix where the counter cannot be
  brought from the load to the loop, as through a frozen config.
  In Keras it passes `initial_epoch`, from the file's name or from `epochs=total - done`. Where nothing tells the
  epoch, an unsafe fix adds `BackupAndRestore`.
evidence: run
sources:
  - title: Resume from the last epoch instead of 0 (pytorch/vision)
    url: https://github.com/pytorch/vision/pull/1628
  - title: PyTorch's recipe for a general checkpoint
    url: https://pytorch.org/tutorials/recipes/recipes/saving_and_loading_a_general_checkpoint.html
faulty: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict()}
      torch.save(state, "last.pt")
correct: |
  import os

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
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
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      torch.save(state, "last.pt")
messages:
  default:
    text: '`{name}` starts over after a resume, so the run does not go on from where it stopped'
    help: Save it, and start from the restored value.
  unread:
    text: '`{name}` is saved but never read back, so it starts over after a resume'
    help: Set it from its entry, where the rest of the checkpoint is restored.
  local:
    text: The restored `{variable}` is a local of this function, which the loop never sees, so `{name}` starts over after a
      resume
    help: Assign the variable that the loop starts from, with `global`, `nonlocal` or `self.`, or return the value.
  steers:
    text: '`{name}` starts over after a resume, and it decides {purpose}'
    help: Save it and restore it, or derive it from a restored counter.
  shown:
    text: '`{name}` starts over after a resume, so the numbers logged repeat'
    help: Save it and restore it, or derive it from a restored counter.
  unset:
    text: '`{name}` starts at a variable that no resume sets, so it counts from the beginning again'
    help: Set that variable from the restored progress.
  offset:
    text: '`{name}` gets back only the offset inside the resumed epoch, so it is too small after a resume'
    help: Restore the whole count.
  partly:
    text: '`{name}` is restored on some resumes only, and on the others it starts over'
    help: Restore it on every resume.
  stale:
    text: The entry that `{name}` is restored from is never brought up to date, so a resume starts it over
    help: Set the entry before each save.
  fit:
    text: The model is resumed but its epochs count from 0 again, so all of them run once more
    help: Pass the number of finished epochs as `{start}`, or add a `BackupAndRestore` callback.
  fit-files:
    text: The model is resumed but its epochs count from 0 again, so the new checkpoints take the numbers of the old ones
    help: Pass the number in the checkpoint's name as `{start}`, and the total as `epochs`.
  fit-schedule:
    text: The model is resumed but its epochs count from 0 again, so the schedule of the learning rate starts over
    help: Pass the number of finished epochs as `{start}`, and the total as `epochs`.
