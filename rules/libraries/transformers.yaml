# Measured on transformers 5.27.
# Read in the source of trl 1.20.0. These trainers inherit `train` from transformers.
format: 1
library: transformers
newest: 5.27.1
harmless: [transformers]
aliases:
  transformers.(optimization|trainer|trainer_utils|training_args|modeling_utils): transformers
  trl.trainer trl.(sft|dpo|grpo|kto|rloo|reward)_(trainer|config): trl
loops:
  fit_managed:
    saves: [optimizers]
classes:
  transformers.PreTrainedModel:
    extends: torch.nn.Module
  transformers.(get_*_schedule_with_warmup*|get_inverse_sqrt_schedule|get_wsd_schedule):
    role: scheduler
    params: [optimizer]
    traits: [sets-rate]
  transformers.(get_constant_schedule|get_adafactor_schedule|AdafactorSchedule):
    role: scheduler
    params: [optimizer]
    traits: [fixed-rate]
  transformers.(get_reduce_on_plateau_schedule|get_greedy_schedule|GreedyLR):
    extends: torch.optim.lr_scheduler.ReduceLROnPlateau
  transformers.get_scheduler:
    role: scheduler
    params: [name, optimizer]
    traits: [sets-rate]
    when:
      name:
        constant: [fixed-rate]
        transformers.SchedulerType.CONSTANT: [fixed-rate]
        reduce_lr_on_plateau: [steps-on-metric]
        transformers.SchedulerType.REDUCE_ON_PLATEAU: [steps-on-metric]
        greedy: [steps-on-metric]
        transformers.SchedulerType.GREEDY: [steps-on-metric]
  transformers.(AdamW|Adafactor):
    role: optimizer
  transformers.(TrainingArguments|Seq2SeqTrainingArguments):
    role: settings
    params: [output_dir]
    use: {folder: output_dir, weights_only: save_only_model, no_skip: ignore_data_skip, strategy: save_strategy,
          path: resume_from_checkpoint}
    traits: [saver]
  transformers.HfArgumentParser:
    role: settings
    methods:
      parse_args_into_dataclasses parse_dict parse_json_file parse_yaml_file:
        {effect: build, of: argparse.Namespace}
  transformers.(Trainer|Seq2SeqTrainer):
    role: manager
    params: [model, args]
    use: {options: args}
    methods:
      train: {effect: fit_managed, params: [resume_from_checkpoint], use: {path: resume_from_checkpoint, folder: output_dir}}
  trl.(SFT|DPO|GRPO|KTO|RLOO|Reward)Config:
    extends: transformers.TrainingArguments
  trl.(SFT|Reward)Trainer:
    extends: transformers.Trainer
  trl.(DPO|KTO)Trainer:
    extends: transformers.Trainer
    params: [model, ref_model, args]
  trl.(GRPO|RLOO)Trainer:
    extends: transformers.Trainer
    params: [model, reward_funcs, args]
functions:
  transformers.(set_seed|enable_full_determinism): {effect: seed, params: [seed], of: [rng.torch, rng.cuda, rng.numpy, rng.random]}
  transformers.get_last_checkpoint: {effect: listing, params: [folder], use: {path: folder}, traits: [newest]}
methods:
  from_pretrained: {effect: load_weights, params: [path], traits: [builds, returns-state, evaluates]}
  save_pretrained: {effect: save_weights, params: [save_directory], use: {path: save_directory}, traits: [folder]}
