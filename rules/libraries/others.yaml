# Smaller pieces of apex, diffusers and the EMA packages, read in their source.
format: 1
library: others
distributions: [apex, diffusers]
aliases:
  # Dicts whose items are attributes too.
  munch.Munch easydict.EasyDict addict.Dict: builtins.dict
classes:
  diffusers.(optimization.get_scheduler|optimization.get_*_schedule_with_warmup):
    role: scheduler
    traits: [sets-rate]
  diffusers.(EMAModel|training_utils.EMAModel):
    role: ema
    methods: {step: mutate}
  torch_ema.ExponentialMovingAverage:
    role: ema
    attributes: {module: self, ema: self, ema_model: self}
    methods: {update: mutate}
  ema_pytorch.EMA:
    extends: torch_ema.ExponentialMovingAverage
    traits: [module]
functions:
  apex.amp.initialize: {effect: same_each, params: [models, optimizers]}
  apex.amp.scale_loss: same
