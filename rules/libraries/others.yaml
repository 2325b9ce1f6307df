# Smaller pieces of apex, DeepSpeed, diffusers, timm and the EMA packages, read in their source.
format: 1
library: others
distributions: [apex, deepspeed, diffusers, timm]
aliases:
  # Dicts whose items are attributes too.
  munch.Munch easydict.EasyDict addict.Dict: builtins.dict
classes:
  deepspeed.DeepSpeedEngine:
    role: manager
    methods:
      save_checkpoint: {effect: save_registered, params: [save_dir, tag, client_state],
                        use: {path: save_dir, data: client_state}, traits: [folder, per-rank]}
      load_checkpoint: {effect: load_registered, params: [load_dir], use: {path: load_dir}, traits: [returns-extra]}
      backward: {effect: backward, params: [subject]}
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
  deepspeed.initialize: {effect: prepare, params: [args, model, optimizer], of: deepspeed.DeepSpeedEngine, traits: [engine]}
