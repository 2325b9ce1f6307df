# Smaller pieces of apex, diffusers, timm and the EMA packages, read in their source.
format: 1
library: others
distributions: [apex, diffusers, timm]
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
  timm.utils(|.model_ema).ModelEma torch_ema.ExponentialMovingAverage:
    role: ema
    attributes: {module: self, ema: self, ema_model: self}
    methods: {update: mutate}
  timm.utils(|.model_ema).(ModelEmaV2|ModelEmaV3) ema_pytorch.EMA:
    extends: timm.utils.ModelEma
    traits: [module]
  timm.utils.NativeScaler:
    role: scaler
functions:
  apex.amp.initialize: {effect: same_each, params: [models, optimizers]}
  apex.amp.scale_loss: same
  timm.utils.(unwrap_model|model.unwrap_model): same
  timm.utils.(get_state_dict|model.get_state_dict): {effect: capture, params: [model], of: model}
