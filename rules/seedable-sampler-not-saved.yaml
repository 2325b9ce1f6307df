code: RSM201
name: seedable-sampler-not-saved
severity: error
strict: false
fix: safe
summary: "`save_state` drops the epoch of accelerate's seedable sampler."
finds: >-
  A shuffled loader prepared with `use_seedable_sampler=True` and resumed through `load_state`, with no `set_epoch` on
  the prepared loader. Calling it on the sampler does not count, because the loader overwrites that.
consequence: >-
  The sampler shuffles by seed plus epoch, and the loader's count of epochs is 0 in a new process. The resumed run
  replays the order of epoch 0, then of epoch 1, and so on. `use_stateful_dataloader=True` does not save the count
  either.
silent:
  - The epoch is set on the prepared loader and, on accelerate 1.7 to 1.14, on the result of `skip_first_batches` too.
  - The loader does not shuffle, or is never prepared.
  - A resume first makes one whole pass over the loader for each finished epoch.
  - The run uses the transformers `Trainer`, which sets the epoch itself.
fix_notes: >-
  The fix calls `set_epoch` on the prepared loader in each epoch, and on the result of `skip_first_batches` unless
  the project's accelerate is known to lie outside 1.7 to 1.14. There is none without a restored epoch number, or
  before accelerate 0.27.2, where only an upgrade helps.
evidence: run
sources:
  - title: save_state leaves out the loader's epoch counter (huggingface/accelerate)
    url: https://github.com/huggingface/accelerate/pull/4012
  - title: Why saving the sampler is not enough (huggingface/accelerate)
    url: https://github.com/huggingface/accelerate/pull/4232
  - title: skip_first_batches resets the sampler's epoch (huggingface/accelerate)
    url: https://github.com/huggingface/accelerate/pull/4071
requirements:
  - accelerate==1.16.0
faulty: |
  import os

  import torch
  from accelerate import Accelerator, DataLoaderConfiguration
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  accelerator = Accelerator(dataloader_config=DataLoaderConfiguration(use_seedable_sampler=True))
  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4, shuffle=True)
  model, optimizer, loader = accelerator.prepare(model, optimizer, loader)
  start = 0
  if os.path.isdir("checkpoints"):
      start = max(int(name) for name in os.listdir("checkpoints"))
      accelerator.load_state(f"checkpoints/{start}")

  for epoch in range(start, 20):
      for x, y in loader:
          optimizer.zero_grad()
          accelerator.backward(mse_loss(model(x), y))
          optimizer.step()
      accelerator.save_state(f"checkpoints/{epoch + 1}")
correct: |
  import os

  import torch
  from accelerate import Accelerator, DataLoaderConfiguration
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  accelerator = Accelerator(dataloader_config=DataLoaderConfiguration(use_seedable_sampler=True))
  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.AdamW(model.parameters())
  loader = DataLoader(dataset, batch_size=4, shuffle=True)
  model, optimizer, loader = accelerator.prepare(model, optimizer, loader)
  start = 0
  if os.path.isdir("checkpoints"):
      start = max(int(name) for name in os.listdir("checkpoints"))
      accelerator.load_state(f"checkpoints/{start}")

  for epoch in range(start, 20):
      loader.set_epoch(epoch)
      for x, y in loader:
          optimizer.zero_grad()
          accelerator.backward(mse_loss(model(x), y))
          optimizer.step()
      accelerator.save_state(f"checkpoints/{epoch + 1}")
messages:
  default:
    text: The epoch of the seedable sampler in `{name}` is not in the checkpoint, so a resume shuffles as in epoch 0 again
    help: Call `{name}.set_epoch(epoch)` at the start of each epoch.
  skip:
    text: '`skip_first_batches` resets the epoch of `{name}` to 0 ({origin}), so the resumed epoch has epoch 0''s order'
    help: Call `set_epoch(epoch)` on the skipping loader too, or require accelerate>=1.15.
  cumulative:
    text: Each epoch's seed builds on the last ({origin}), so `set_epoch` cannot bring back the order of `{name}`
    help: Require accelerate>=0.27.2.
