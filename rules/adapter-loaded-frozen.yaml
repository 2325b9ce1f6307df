code: RSM607
name: adapter-loaded-frozen
severity: error
strict: false
fix: safe
summary: A resume loads a PEFT adapter for inference, and trains on.
finds: >-
  `PeftModel.from_pretrained` or `AutoPeftModel.from_pretrained` of the run's checkpoint without `is_trainable=True`,
  whose result is then trained.
consequence: >-
  No weight of the adapter takes a gradient, and `train()` does not change that. The backward pass raises, or an
  optimizer that is given no parameters does. Where something else takes gradients, the adapter silently stops learning.
silent:
  - "`is_trainable` may be true."
  - Gradients are switched on again, or code that is not in sight gets the model before the first update.
  - The adapter is not from the run's checkpoint, or is not trained.
fix_notes: >-
  The fix passes `is_trainable=True`. It is unsafe where the script sets that argument itself, or in a function that may
  also load for inference.
evidence: run
sources:
  - title: No trainable parameters after PeftModel.from_pretrained (huggingface/peft)
    url: https://github.com/huggingface/peft/issues/282
faulty: |
  import os

  import torch
  from peft import LoraConfig, PeftModel, get_peft_model

  inputs = torch.randn(4, 2)
  base = torch.nn.Sequential(torch.nn.Linear(2, 2))
  if os.path.exists("run/progress.pt"):
      model = PeftModel.from_pretrained(base, "run")
  else:
      model = get_peft_model(base, LoraConfig(r=1, target_modules=["0"]))
  optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
  start = 0
  if os.path.exists("run/progress.pt"):
      saved = torch.load("run/progress.pt")
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"]

  model.train()
  for step in range(start, 14):
      loss = (model(inputs) - 2).square().mean()
      optimizer.zero_grad()
      loss.backward()
      optimizer.step()
      model.save_pretrained("run")
      torch.save({"optimizer": optimizer.state_dict(), "step": step + 1}, "run/progress.pt")
correct: |
  import os

  import torch
  from peft import LoraConfig, PeftModel, get_peft_model

  inputs = torch.randn(4, 2)
  base = torch.nn.Sequential(torch.nn.Linear(2, 2))
  if os.path.exists("run/progress.pt"):
      model = PeftModel.from_pretrained(base, "run", is_trainable=True)
  else:
      model = get_peft_model(base, LoraConfig(r=1, target_modules=["0"]))
  optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
  start = 0
  if os.path.exists("run/progress.pt"):
      saved = torch.load("run/progress.pt")
      optimizer.load_state_dict(saved["optimizer"])
      start = saved["step"]

  model.train()
  for step in range(start, 14):
      loss = (model(inputs) - 2).square().mean()
      optimizer.zero_grad()
      loss.backward()
      optimizer.step()
      model.save_pretrained("run")
      torch.save({"optimizer": optimizer.state_dict(), "step": step + 1}, "run/progress.pt")
messages:
  default:
    text: "`{call}` loads the adapter frozen, so a resume crashes for lack of gradients or no longer trains it"
    help: Pass `is_trainable=True`.
