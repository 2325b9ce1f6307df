# Measured on pytorch-ignite 0.5.5.
format: 1
library: ignite
distributions: [pytorch-ignite]
newest: 0.5.5
aliases:
  ignite.engine.(engine|events|deterministic): ignite.engine
  ignite.contrib.handlers ignite.handlers.(checkpoint|param_scheduler|tqdm_logger|early_stopping|timing): ignite.handlers
  ignite.handlers.(tensorboard|wandb|mlflow|clearml|neptune)_logger: ignite.handlers
  ignite.contrib.metrics: ignite.metrics
classes:
  ignite.engine.Engine:
    role: manager
    params: [process_function]
    use: {function: process_function, step: iteration, extra_keys: state_dict_user_keys}
    traits: [runs-handlers]
    attributes: {state: self}
    methods:
      run:
        effect: run_engine
        params: [data, max_epochs, max_iters, epoch_length]
        use: {loader: data, epochs: max_epochs max_iters}
        traits: [common-name]
      add_event_handler: {effect: attach, params: [event_name, handler], use: {event: event_name, function: handler}}
      "on": {effect: attach, params: [event_name], use: {event: event_name}, traits: [decorator]}
      state_dict: {effect: give_progress}
      load_state_dict: {effect: take_progress, params: [state_dict], use: {data: state_dict}}
  ignite.engine.DeterministicEngine:
    extends: ignite.engine.Engine
    traits: [skips-forward]
  ignite.engine.create_supervised_trainer:
    extends: ignite.engine.Engine
    params: [model, optimizer, loss_fn]
    use: {skips: deterministic}
  ignite.engine.create_supervised_evaluator:
    extends: ignite.engine.Engine
    params: [model]

  ignite.handlers.DiskSaver:
    role: settings
    params: [dirname]
    use: {folder: dirname}
  ignite.handlers.Checkpoint:
    role: manager
    params: [to_save, save_handler]
    use: {data: to_save, folder: save_handler}
    methods:
      __call__: {effect: save_objects, params: [engine, to_save], use: {data: to_save}, traits: [atomic, bare-if-alone, common-name]}
      load_objects: &load
        {effect: load_objects, params: [to_load, checkpoint], use: {data: to_load, path: checkpoint}, traits: [bare-if-alone]}
      reload_objects: {effect: load_objects, params: [to_load], use: {data: to_load}, traits: [bare-if-alone, newest]}
  ignite.handlers.ModelCheckpoint:
    extends: ignite.handlers.Checkpoint
    params: [dirname]
    use: {folder: dirname}

  # As handlers they work the rate out anew, so the optimizer holds nothing of theirs: the slot for it stays empty.
  ignite.handlers.(PiecewiseLinear|LinearCyclicalScheduler|CosineAnnealingScheduler|ConcatScheduler|ParamGroupScheduler) ignite.handlers.create_lr_scheduler_with_warmup:
    role: scheduler
    use: {optimizer: ""}
  # These only watch an engine.
  ignite.metrics.[A-Z]* ignite.handlers.(ProgressBar|Timer|TerminateOnNan|EarlyStopping|TimeLimit|*Logger|OutputHandler|OptimizerParamsHandler):
    role: settings
    methods:
      attach attach_output_handler attach_opt_params_handler: value
functions:
  ignite.handlers.(Checkpoint|ModelCheckpoint).load_objects: *load
  ignite.handlers.LRScheduler: {effect: same, params: [lr_scheduler], use: {subject: lr_scheduler}}
  ignite.handlers.global_step_from_engine: value
  ignite.engine.Events.STARTED: {effect: event, of: start}
  ignite.engine.Events.EPOCH_STARTED: {effect: event, of: epoch_start}
  ignite.engine.Events.(ITERATION_STARTED|GET_BATCH_STARTED|GET_BATCH_COMPLETED): {effect: event, of: batch_start}
  ignite.engine.Events.ITERATION_COMPLETED: {effect: event, of: batch_end}
  ignite.engine.Events.EPOCH_COMPLETED: {effect: event, of: epoch_end}
  ignite.engine.Events.COMPLETED: {effect: event, of: end}
  ignite.contrib.engines.common.setup_common_training_handlers:
    effect: attach_usual
    params: [trainer, train_sampler, to_save, save_every_iters, output_path, lr_scheduler]
    use: {subject: trainer, sampler: train_sampler, data: to_save, every: save_every_iters, folder: output_path,
          scheduler: lr_scheduler}
    traits: [atomic, bare-if-alone]
  ignite.distributed.(auto_model|auto_optim): same
  ignite.distributed.(get_rank|get_local_rank): rank
  ignite.utils.manual_seed: {effect: seed, params: [seed], of: [rng.torch, rng.cuda, rng.numpy, rng.random]}
