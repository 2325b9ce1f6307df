# Measured on schedulefree 1.4.1.
format: 1
library: schedulefree
aliases:
  schedulefree.(adamw|sgd|radam)_schedulefree: schedulefree
classes:
  schedulefree.(AdamW|SGD|RAdam)ScheduleFree:
    extends: torch.optim.Optimizer
    traits: [saves-mode]
