code: RSM606
name: weights-only-resume
severity: error
strict: false
fix: safe
summary: A trainer resumes from weights alone.
finds: >-
  A Lightning or transformers trainer that resumes from checkpoints written with `save_weights_only=True` or
  `save_only_model=True`, or by `save_checkpoint(weights_only=True)`. Also one that loads the weights of its own
  checkpoint and trains without `ckpt_path` or `resume_from_checkpoint`.
  In Keras, a resume by `load_weights` before the optimizer is built, or from a plain `.h5` or `.hdf5` file.
consequence: >-
  The optimizer and the schedule start over; where only the weights are loaded, the step count does too. transformers
  raises nothing. Lightning raises `KeyError` when `ckpt_path` names a weights-only checkpoint.
silent:
  - The weights come from another run, as in fine-tuning.
  - The checkpoint is loaded only for evaluation.
  - Keras reads a TensorFlow checkpoint, or trains with plain SGD.
fix_notes: >-
  Only for Keras, where it builds the optimizer before the load, and moves `compile` up if need be.
evidence: run
sources:
  - title: Lightning refuses to resume from a weights-only checkpoint (Megvii-BaseDetection/BEVDepth)
    url: https://github.com/Megvii-BaseDetection/BEVDepth/issues/60
faulty: |
  import os

  from transformers import GPT2Config, GPT2LMHeadModel, Trainer, TrainingArguments
  from transformers.trainer_utils import get_last_checkpoint

  from data import tokenized

  os.makedirs("checkpoints", exist_ok=True)
  model = GPT2LMHeadModel(GPT2Config(vocab_size=256, n_embd=32, n_layer=2, n_head=2))
  arguments = TrainingArguments(
      output_dir="checkpoints",
      max_steps=100,
      save_steps=10,
      save_only_model=True,
  )
  trainer = Trainer(model=model, args=arguments, train_dataset=tokenized)
  trainer.train(resume_from_checkpoint=get_last_checkpoint("checkpoints"))
correct: |
  import os

  from transformers import GPT2Config, GPT2LMHeadModel, Trainer, TrainingArguments
  from transformers.trainer_utils import get_last_checkpoint

  from data import tokenized

  os.makedirs("checkpoints", exist_ok=True)
  model = GPT2LMHeadModel(GPT2Config(vocab_size=256, n_embd=32, n_layer=2, n_head=2))
  arguments = TrainingArguments(
      output_dir="checkpoints",
      max_steps=100,
      save_steps=10,
  )
  trainer = Trainer(model=model, args=arguments, train_dataset=tokenized)
  trainer.train(resume_from_checkpoint=get_last_checkpoint("checkpoints"))
messages:
  default:
    text: With `{name}`, checkpoints hold no training state, so the trainer cannot resume from them
    help: Drop the argument.
  weights:
    text: Only the weights of this trainer's own checkpoint are loaded, so training starts at step 0 with a new optimizer
    help: Pass the checkpoint to this call, as `ckpt_path` or `resume_from_checkpoint`.
  unread:
    text: '`train` does not read `resume_from_checkpoint` from the training arguments, so the run starts over'
    help: Pass it to `train`.
  unbuilt:
    text: The optimizer is not built yet, so its part of the checkpoint is passed over and a resume trains with a new one
    help: Compile, call `model.optimizer.build(model.trainable_variables)`, and then load.
  format:
    text: Only the weights are read from this HDF5 checkpoint, so a resume trains with a new optimizer
    help: Save the whole model and resume with `load_model`, or add a `BackupAndRestore` callback.
