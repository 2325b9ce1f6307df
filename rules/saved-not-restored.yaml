code: RSM305
name: saved-not-restored
severity: error
strict: false
fix: safe
summary: State is written to the checkpoint and never loaded.
finds: >-
  Training state that goes into the checkpoint and that the resume path does not read back, or whose optional argument
  is not passed to the helper that would load it. That includes a module that changes its own buffers, such as a memory
  bank, and a network that gets only its pretrained weights, or its saved ones only if it is wrapped. A restore in one
  branch or class does not count for another that resumes from a different file or restores the optimizer. Also a run
  that saves an optimizer and sets out to resume, but loads nothing: it counts on from the number in a checkpoint's
  name, looks up or tests for its checkpoint, passes over the epochs that a saved count says are done, or has an option
  such as `--resume`, or a `--ckpt` whose help says that it resumes, also one that is not passed on to the function that
  would load. A load under `if optimizer is not None` does not count where the optimizer is built after it. Where unseen
  code saves, a test for the key of an optimizer, a scheduler or a scaler shows that it is saved. In Keras, a resume
  with `load_model(compile=False)`, and a search for the run's own checkpoint after which none is loaded.
consequence: >-
  The object goes on as it was built, while the rest of the run continues from the checkpoint. The next save then
  stores that fresh state.
silent:
  - The entry is only a record, such as the configuration or a metric.
  - The state is rebuilt from the restored progress.
  - The script never resumes, and does not offer to.
  - The option loads weights and no progress, as in fine-tuning, and the loop has no start that is left unset.
fix_notes: >-
  Loads the entry beside the other restores, or as soon as the object exists. There is no fix where the state is
  taken through a wrapper or helper that `load_state_dict` may not undo, or where several processes would get one
  process's generator state.
  In Keras it drops `compile=False`, and compiles only a new model.
evidence: run
sources:
  - title: PyTorch's recipe for a general checkpoint
    url: https://pytorch.org/tutorials/recipes/recipes/saving_and_loading_a_general_checkpoint.html
  - title: The resume path never loads the optimizer (IntelLabs/distiller)
    url: https://github.com/IntelLabs/distiller/issues/145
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
    text: '`{name}` is saved but never loaded, so it starts over after a resume'
    help: Load its entry along with the rest of the checkpoint.
  branch:
    text: '`{name}` is not loaded on this way of resuming, so it starts over while the progress goes on'
    help: Load its entry here too, as the other branch does.
  base:
    text: '`{name}` gets only the weights that a new run starts from, so a resume loses what it has learnt'
    help: Load its saved weights along with the optimizer.
  wrapped:
    text: '`{name}` is loaded in only one branch of the test for its wrapper, so in the other it starts over while the optimizer goes on'
    help: Load its weights in the other branch too.
  asked:
    text: The checkpoint is asked for the entry of `{name}`, which is then not loaded, so it starts over after a resume
    help: Load the entry where it is found.
  count:
    text: "`{name}` is taken from a checkpoint's name, but the checkpoint is not loaded, so new weights and a new optimizer go on from there"
    help: Load the checkpoint before training.
  option:
    text: '`{name}` asks for a resume, but nothing is loaded for it, so the run does not go on from its checkpoint'
    help: Load the checkpoint when the option is set, or pass it to the trainer.
  start:
    text: The loop starts from `{name}`, but nothing restores that state, so every launch starts over
    help: Restore the state, and rebind it, before its count is read.
  search:
    text: The newest checkpoint is looked up as `{name}` but never loaded, so training starts over
    help: Load it before training, or pass it to the trainer.
  test:
    text: A checkpoint that this test finds is not passed to the trainer, so the run does not go on from it
    help: Pass it as `ckpt_path` or `resume_from_checkpoint`.
  file:
    text: The checkpoint that this test finds is never loaded, so training starts over and overwrites it
    help: Load it before training.
  skip:
    text: The loop passes over the turns that `{name}` has counted, but no checkpoint is loaded, so training starts over
    help: Restore the checkpoint before the loop.
  rng:
    text: The state of the global `{name}` generator is saved but never loaded, so a resumed run draws other numbers
    help: Set it from its entry, after everything else is restored.
  uncompiled:
    text: The model is loaded without the optimizer that its checkpoint holds, so a resume trains with a new one
    help: Drop `compile=False`, and compile only a model that is new.
  fit-count:
    text: '`{start}` follows from the checkpoint that this test finds, but nothing is loaded, so a new model goes on from there'
    help: Load the checkpoint before training.
  fit-test:
    text: Nothing comes of the checkpoint that this test finds, so training starts over
    help: Load it, and pass its epoch as `{start}`.
