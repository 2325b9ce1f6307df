# Read in the source of trl 1.20.0. These trainers inherit `train` from transformers.
format: 1
library: trl
aliases:
  trl.trainer trl.(sft|dpo|grpo|kto|rloo|reward)_(trainer|config): trl
classes:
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
