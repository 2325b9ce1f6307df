code: RSM507
name: async-save-not-awaited
severity: error
strict: false
fix: safe
summary: A save in the background is not waited for.
finds: >-
  A checkpoint that is written in the background, where nothing waits for it before the script ends: in a daemon thread,
  or by a library, as with `torch.distributed.checkpoint.async_save`. Also a thread or a thread pool that is given
  `state_dict()` itself, and no copy, while training goes on.
consequence: >-
  Python does not wait for a daemon thread, so the last checkpoint is missing or half written. It does wait for
  `async_save`, so that is only a warning, as a failure of the save is never raised; but if the process group is
  destroyed first, a rank's part can be left out without an error. `state_dict()` shares its tensors with the model, so
  a thread writes weights from later steps than the one that the checkpoint names.
silent:
  - The script waits after the last save, by a call or at the end of a `with` block, or saves once more itself.
  - The thread is no daemon and is given a copy, or it is waited for before the next update.
  - The library is told not to save in the background.
  - The thread or the future goes to code that is not in sight, or training takes a lock, or has events or queues.
fix_notes: >-
  The fix gives the thread a `copy.deepcopy` of the state, makes it no daemon, or waits after the loop. It is unsafe
  where the copy takes memory on a device, or where the only place to wait is right after each save.
evidence: run
sources:
  - title: Teardown begins while the last save is still running (pytorch/torchtitan)
    url: https://github.com/pytorch/torchtitan/pull/4270
  - title: A failed last save goes unnoticed, as its future is never read (ByteDance-Seed/VeOmni)
    url: https://github.com/ByteDance-Seed/VeOmni/pull/1162
faulty: |
  from glob import glob
  from threading import Thread

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if paths := glob("epoch-*.pt"):
      saved = torch.load(max(paths))
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": model.state_dict(), "epoch": epoch + 1}
      Thread(target=torch.save, args=(state, f"epoch-{epoch + 1:03d}.pt")).start()
correct: |
  from copy import deepcopy
  from glob import glob
  from threading import Thread

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  start = 0
  if paths := glob("epoch-*.pt"):
      saved = torch.load(max(paths))
      model.load_state_dict(saved["model"])
      start = saved["epoch"]

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          mse_loss(model(x), y).backward()
          optimizer.step()
      state = {"model": deepcopy(model.state_dict()), "epoch": epoch + 1}
      Thread(target=torch.save, args=(state, f"epoch-{epoch + 1:03d}.pt")).start()
messages:
  default:
    text: Nothing waits for this background save before the script ends, so the last checkpoint is never completed
    help: Wait for it after the loop.
  daemon:
    text: This saves in a daemon that nothing joins, so the last checkpoint is cut off when the script ends
    help: Make it no daemon, or join it after the loop.
  group:
    text: The process group is destroyed while this save may still run, so the last checkpoint can lack a rank's part
    help: Call `result()` on what it returns before the group is destroyed.
  unchecked:
    text: Nothing waits for the last of these background saves, so if it fails the script still ends well, without that checkpoint
    help: Call `result()` on what it returns, before the next save and after the loop.
  live:
    text: This saves the live tensors of `{name}` while training changes them, so a resume gets a mix of later steps
    help: Hand over `copy.deepcopy` of the state, or wait before the next update.
