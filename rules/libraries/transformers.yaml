# Measured on transformers 5.27.
format: 1
library: transformers
newest: 5.27.1
harmless: [transformers]
aliases:
  transformers.(optimization|trainer|trainer_utils|training_args|modeling_utils): transformers
classes:
  transformers.PreTrainedModel:
    extends: torch.nn.Module
  transformers.(get_scheduler|get_*_schedule_with_warmup):
    role: scheduler
    traits: [sets-rate]
  transformers.(AdamW|Adafactor):
    role: optimizer
  transformers.(TrainingArguments|Seq2SeqTrainingArguments):
    role: settings
    params: [output_dir]
    use: {folder: output_dir, weights_only: save_only_model, no_skip: ignore_data_skip, strategy: save_strategy,
          path: resume_from_checkpoint}
    traits: [saver]
  transformers.(Trainer|Seq2SeqTrainer):
    role: manager
    params: [model, args]
    use: {options: args}
    methods:
      train: {effect: fit_managed, params: [resume_from_checkpoint], use: {path: resume_from_checkpoint}}
functions:
  transformers.set_seed: {effect: seed, params: [seed], of: [rng.torch, rng.cuda, rng.numpy, rng.random]}
  transformers.get_last_checkpoint: {effect: listing, params: [folder], use: {path: folder}}
methods:
  from_pretrained: {effect: load_weights, params: [path], traits: [builds]}
  save_pretrained: {effect: save_weights, params: [save_directory], use: {path: save_directory}, traits: [folder]}
