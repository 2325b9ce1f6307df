code: RSM403
name: step-unit-mismatch
severity: error
strict: false
fix: none
summary: Optimizer steps are taken for batches, or the reverse, under gradient accumulation.
finds: >-
  A restored count of optimizer steps that is used as a number of batches, or a count of batches that is used as
  optimizer steps, where several batches make one step.
consequence: >-
  The resume point is off by the accumulation factor. With a factor of 4, skipping one batch per step skips a quarter
  of what was consumed, and the other three quarters are trained on again.
silent:
  - The count is multiplied or divided by the accumulation factor.
  - Every batch makes an optimizer step.
evidence: run
sources:
  - title: Optimizer steps are used as the number of batches to skip (huggingface/transformers)
    url: https://github.com/huggingface/transformers/issues/5605
  - title: The loader's fast-forward ignores accumulation (EleutherAI/gpt-neox)
    url: https://github.com/EleutherAI/gpt-neox/pull/308
faulty: |
  import os
  from itertools import islice

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  accumulation = 4
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      step = saved["step"]

  done = step
  for i, (x, y) in enumerate(islice(loader, done, None), done):
      mse_loss(model(x), y).backward()
      if (i + 1) % accumulation == 0:
          optimizer.step()
          optimizer.zero_grad()
          step += 1
          state = {"model": model.state_dict(), "step": step}
          torch.save(state, "last.pt")
correct: |
  import os
  from itertools import islice

  import torch
  from torch.nn.functional import mse_loss
  from torch.utils.data import DataLoader

  from data import dataset

  model = torch.nn.Linear(8, 1)
  optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
  loader = DataLoader(dataset, batch_size=4)
  accumulation = 4
  step = 0
  if os.path.exists("last.pt"):
      saved = torch.load("last.pt")
      model.load_state_dict(saved["model"])
      step = saved["step"]

  done = step * accumulation
  for i, (x, y) in enumerate(islice(loader, done, None), done):
      mse_loss(model(x), y).backward()
      if (i + 1) % accumulation == 0:
          optimizer.step()
          optimizer.zero_grad()
          step += 1
          state = {"model": model.state_dict(), "step": step}
          torch.save(state, "last.pt")
messages:
  default:
    text: A count of optimizer steps is used as a count of batches, so a resume lands in the wrong place
    help: Multiply it by {factor}.
  batches:
    text: A count of batches is used as a count of optimizer steps, so a resume lands in the wrong place
    help: Divide it by {factor}.
