# Read in the source of timm 1.0.32.
format: 1
library: timm
classes:
  # `step` and `step_update` work the rate out from the count that they are given.
  timm.scheduler(|.cosine_lr|.multistep_lr|.poly_lr|.step_lr|.tanh_lr).(Cosine|MultiStep|Poly|Step|Tanh)LRScheduler:
    role: scheduler
    params: [optimizer]
  timm.utils(|.model_ema).ModelEma:
    role: ema
    attributes: {module: self, ema: self}
    methods: {update: mutate}
  timm.utils(|.model_ema).(ModelEmaV2|ModelEmaV3):
    extends: timm.utils.ModelEma
    traits: [module]
  timm.utils.NativeScaler:
    role: scaler
functions:
  timm.utils.(unwrap_model|model.unwrap_model): same
  timm.utils.(get_state_dict|model.get_state_dict): {effect: capture, params: [model], of: model}
