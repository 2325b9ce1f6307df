# Ray Train, read from the source of ray 2.61. It keeps whatever folder the script reports, and loads nothing itself.
format: 1
library: ray
newest: 2.61.0
aliases:
  ray.air.session: ray.train
  ray.tune.get_checkpoint: ray.train.get_checkpoint
  ray.tune.report: ray.train.report
  ray.tune.Checkpoint: ray.train.Checkpoint
classes:
  ray.train.get_context:
    role: settings
    methods:
      get_world_rank get_local_rank: {effect: rank, traits: [common-name]}
  # With several workers it puts in a distributed sampler, so the order of the loader inside tells nothing.
  ray.train.torch.prepare_data_loader:
    role: loader
    params: [data_loader]
    use: {dataset: data_loader}
    traits: [unknown-order]
functions:
  ray.train.torch.TorchTrainer:
    {effect: launch, params: [train_loop_per_worker], use: {function: train_loop_per_worker, argument: train_loop_config}}
  ray.train.torch.prepare_model: {effect: same, params: [model], use: {subject: model}, traits: [moves]}
  ray.train.get_checkpoint: {effect: value}
  ray.train.Checkpoint.from_directory: value
  ray.train.report: show
