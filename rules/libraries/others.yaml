# Smaller pieces of apex, diffusers and the EMA packages, read in their source.
# Read in the source of deepspeed 0.20.4.
# Read in the source of fvcore 0.1.5.post20221221.
# Read in the source of mmengine 0.10.7. Its `Runner` is not modelled.
# Read in the source of timm 1.0.32.
# A file named after a library would keep that library's own source from being read, and these models are partial.
format: 1
library: others
distributions: [apex, deepspeed, diffusers, fvcore, mmengine, timm]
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
    methods: {update: mutate, average_parameters copy_to: use}
  ema_pytorch.EMA:
    extends: torch_ema.ExponentialMovingAverage
    traits: [module]
  deepspeed.DeepSpeedEngine:
    role: manager
    attributes: {global_rank: rank, local_rank: rank}
    methods:
      save_checkpoint: {effect: save_registered, params: [save_dir, tag, client_state],
                        use: {path: save_dir, data: client_state}, traits: [folder, per-rank]}
      load_checkpoint:
        effect: load_registered
        params: [load_dir, tag, load_module_strict, load_optimizer_states, load_lr_scheduler_states, load_module_only]
        use: {path: load_dir, model_only: load_module_only, with_optimizer: load_optimizer_states,
              with_scheduler: load_lr_scheduler_states}
        traits: [returns-extra]
      backward: {effect: backward, params: [subject]}
      step: step_prepared
      # Only the engine of a pipeline has it.
      train_batch: {effect: step_prepared, params: [data_iter], use: {batches: data_iter}, traits: [whole-batch]}
  fvcore.common.checkpoint.Checkpointer:
    role: manager
    params: [model, save_dir]
    use: {ignore: save_dir save_to_disk}
    traits: [registers-arguments]
    methods:
      add_checkpointable: register
      has_checkpoint get_checkpoint_file: value
      save: {effect: save_registered, params: [name], use: {path: name}, traits: [saves-arguments, common-name]}
      load: {effect: load_registered, params: [path, checkpointables], use: {with_optimizer: checkpointables},
             traits: [may-hold-model-only, common-name]}
      resume_or_load: {effect: load_registered, params: [path], use: {with_optimizer: resume, with_scheduler: resume},
                       traits: [may-hold-model-only]}
  fvcore.common.checkpoint.PeriodicCheckpointer:
    role: manager
    params: [checkpointer, period]
    use: {manager: checkpointer}
    methods:
      step: {effect: save_registered, params: [iteration], traits: [for-manager, saves-arguments, common-name]}
      save: {effect: save_registered, params: [name], use: {path: name}, traits: [for-manager, saves-arguments, common-name]}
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
  apex.amp.initialize: {effect: same_each, params: [models, optimizers]}
  apex.amp.scale_loss: same
  deepspeed.initialize:
    {effect: prepare, params: [args, model, optimizer, model_parameters, training_data, lr_scheduler],
     of: deepspeed.DeepSpeedEngine, traits: [engine]}
  mmengine.runner(|.checkpoint).save_checkpoint:
    {effect: save, params: [checkpoint, filename], use: {data: checkpoint, path: filename}}
  mmengine.runner.checkpoint._load_checkpoint mmengine.runner(|.checkpoint).CheckpointLoader.load_checkpoint:
    {effect: load, params: [filename], use: {path: filename}}
  mmengine.runner(|.checkpoint).get_state_dict: {effect: capture, params: [module], of: module}
  mmengine.runner(|.checkpoint).load_state_dict: {effect: restore, params: [module, state_dict], of: module, use: {data: state_dict}}
  mmengine.runner(|.checkpoint).weights_to_cpu: same
  mmengine.runner(|.checkpoint).find_latest_checkpoint: {effect: listing, params: [path], traits: [newest]}
  timm.utils.(unwrap_model|model.unwrap_model): same
  timm.utils.(get_state_dict|model.get_state_dict): {effect: capture, params: [model], of: model}
methods:
  # A network of diffusers' records settings, and takes no weights.
  register_to_config: value
