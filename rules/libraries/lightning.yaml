# Measured on lightning 2.6.
format: 1
library: lightning
distributions: [pytorch-lightning, lightning-fabric]
newest: 2.6.6
affected:
  # 2.4 and 2.5 always load with weights_only=False.
  leaves-weights-only-to-torch: "!=2.4.*,!=2.5.*"
  no-weights-only-argument: "<2.6"
  constructor-takes-checkpoint: "<2.0"
  # The Trainer neither saves nor restores the state of a loader.
  loader-state-ignored: "<2.2"
harmless: [lightning]
aliases:
  pytorch_lightning lightning_fabric lightning.(pytorch|fabric|callbacks|utilities): lightning
  lightning.(model_checkpoint|seed|trainer|core): lightning
  lightning.(AttributeDict|data.AttributeDict): builtins.dict
loops:
  fit:
    hooks:
      setup: setup('fit')
      optimizers: configure_optimizers
      load: on_load_checkpoint(checkpoint)
      start: on_fit_start
      loader: train_dataloader
      train_start: on_train_start
      batch_start: on_train_batch_start(batch, index)
      step: training_step(batch, _)
      batch_end: [on_before_zero_grad(_), 'optimizer_step(_, _, _, _)', 'on_train_batch_end(_, batch, _)']
      validate: validation_step
      validation_end: on_validation_end
      epoch_end: on_train_epoch_end
      save: on_save_checkpoint(checkpoint)
    callbacks_get: [trainer, model]
    saves: [optimizers, helpers, loaders]
    names: {trainer: trainer, model_arguments: hyper_parameters, data_arguments: datamodule_hyper_parameters,
            step_count: estimated_stepping_batches}
classes:
  lightning.Fabric:
    role: manager
    traits: [sets-own-epoch]
    attributes: {global_rank: rank, local_rank: rank, is_global_zero: first_rank}
    methods:
      setup: {effect: prepare, use: {also: scheduler}}
      setup_module: {effect: prepare, params: [module], use: {subject: module}}
      setup_optimizers: prepare
      to_device: {effect: same, params: [obj], use: {subject: obj}}
      setup_dataloaders: {effect: prepare, of: loader}
      launch: {effect: launch, params: [function], traits: [self-first]}
      save: {effect: save, params: [path, state], use: {data: state}, traits: [live, atomic]}
      load: {effect: load_into, params: [path, state, strict], use: {data: state},
             traits: [weights-only], only_in: {weights-only: leaves-weights-only-to-torch}}
      load_raw: {effect: load_weights, params: [path, obj], use: {subject: obj}}
      backward: {effect: backward, params: [tensor], use: {subject: tensor}}
      seed_everything: {effect: seed, params: [seed], of: [rng.torch, rng.cuda, rng.numpy, rng.random]}
      clip_gradients no_backward_sync all_gather all_reduce autocast init_module init_tensor rank_zero_first: value
  lightning.LightningModule:
    extends: torch.nn.Module
    methods: {save_hyperparameters: keep_arguments}
  lightning.LightningDataModule:
    role: settings
    methods: {save_hyperparameters: keep_arguments}
  lightning.Callback:
    role: settings
  lightning.ModelCheckpoint:
    role: settings
    params: [dirpath, filename, monitor, verbose, save_last, save_top_k]
    use: {folder: dirpath, file_name: filename, also_last: save_last,
          weights_only: save_weights_only, every_steps: every_n_train_steps, every_time: train_time_interval,
          at_epoch_end: save_on_train_epoch_end}
    traits: [saver]
  lightning.Trainer:
    role: manager
    use: {validate_every: val_check_interval, saves: enable_checkpointing,
          parallel: strategy, devices: devices, shards: use_distributed_sampler}
    # is_last_batch marks no boundary: a checkpoint written under it, in on_train_batch_end, does not resume exactly.
    attributes: {global_rank: rank, local_rank: rank, is_global_zero: first_rank}
    methods:
      save_checkpoint: {effect: save_fit, params: [filepath, weights_only], use: {path: filepath}}
      fit: {effect: fit, params: [model, train_dataloaders, val_dataloaders, datamodule, ckpt_path, weights_only],
            # The constructor has resume_from_checkpoint before 2.0, and ckpt_path can be assigned from 2.0.
            use: {loader: train_dataloaders, path: ckpt_path, trainer_path: ckpt_path resume_from_checkpoint},
            traits: [weights-only], only_in: {weights-only: leaves-weights-only-to-torch}}
functions:
  lightning.seed_everything: {effect: seed, params: [seed], of: [rng.torch, rng.cuda, rng.numpy, rng.random]}
  # Read in the source of 1.9.5; 2.0 has dropped it.
  lightning.Trainer.from_argparse_args: {effect: build, of: lightning.Trainer, traits: [spreads-options]}
  lightning.cli.LightningCLI:
    effect: command_line
    of: lightning.Trainer
    params: [model_class, datamodule_class]
    use: {model: model_class, datamodule: datamodule_class, trainer: trainer_class, model_subclass: subclass_mode_model,
          datamodule_subclass: subclass_mode_data, target: class_path, arguments: init_args}
  lightning.isolate_rng: fork_rng
  lightning.load._lazy_load: {effect: load, params: [path]}
methods:
  load_from_checkpoint: {effect: load_weights, params: [checkpoint_path], use: {path: checkpoint_path},
                         traits: [builds, returns-state]}
