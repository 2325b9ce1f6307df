# Measured on torch 2.13. The format is described in docs/models.md.
format: 1
library: torch
newest: 2.13.0
affected:
  weights-only-by-default: ">=2.6"
harmless: [torch, torchvision, torchaudio, torchmetrics]
aliases:
  torch.utils.data.(dataloader|sampler|dataset|distributed): torch.utils.data
  torch.(cuda|cpu).amp: torch.amp
  torch.amp.grad_scaler: torch.amp
  torch.optim.(optimizer|sgd|adam|adamw): torch.optim
  torch.nn.(modules|module): torch.nn
  torch.nn.parallel.distributed: torch.nn.parallel
  torch.distributed.checkpoint.(state_dict_saver|state_dict_loader): torch.distributed.checkpoint
  torch.distributed.fsdp.fully_sharded_data_parallel: torch.distributed.fsdp
  torch.(random|serialization): torch
  torch.distributed.distributed_c10d: torch.distributed

classes:
  torch.nn.Module torch.nn.[A-Z]*:
    role: model
    attributes: {module: self, _orig_mod: self}
    methods:
      apply: {effect: launch, params: [fn], use: {function: fn}, traits: [self-first]}
  torch.nn.(Dropout|Dropout1d|Dropout2d|Dropout3d|AlphaDropout|FeatureAlphaDropout):
    extends: torch.nn.Module
    params: [p]
    traits: [draws]
  torch.nn.(*BatchNorm*|*InstanceNorm*|RReLU):
    extends: torch.nn.Module
    traits: [heeds-mode]
  torch.nn.Transformer(Encoder|Decoder)Layer:
    extends: torch.nn.Dropout
    params: [d_model, nhead, dim_feedforward, dropout]
    use: {p: dropout}
  torch.nn.Transformer:
    extends: torch.nn.TransformerEncoderLayer
    params: [d_model, nhead, num_encoder_layers, num_decoder_layers, dim_feedforward, dropout]
  torch.nn.MultiheadAttention:
    extends: torch.nn.TransformerEncoderLayer
    params: [embed_dim, num_heads, dropout]
    when: {dropout: {null: []}}
  torch.nn.(GRU|LSTM):
    extends: torch.nn.TransformerEncoderLayer
    params: [input_size, hidden_size, num_layers, bias, batch_first, dropout]
    when: &between-layers {dropout: {null: []}, num_layers: {null: [], 1: []}}
  torch.nn.RNN:
    extends: torch.nn.TransformerEncoderLayer
    params: [input_size, hidden_size, num_layers, nonlinearity, bias, batch_first, dropout]
    when: *between-layers

  torch.optim.Optimizer torch.optim.[A-Z]* torch.distributed.optim.ZeroRedundancyOptimizer:
    role: optimizer
    params: [params, lr]
  torch.optim.Adagrad:
    extends: torch.optim.Optimizer
    traits: [state-from-start]
  torch.optim.SGD:
    role: optimizer
    params: [params, lr, momentum]
    traits: [stateless-without-momentum]

  torch.optim.lr_scheduler.[A-Z]*:
    role: scheduler
    params: [optimizer]
  torch.optim.lr_scheduler.(LRScheduler|_LRScheduler):
    role: scheduler
    params: [optimizer, last_epoch]
  # Its next rate follows from the optimizer's, so it has nothing of its own to lose.
  torch.optim.lr_scheduler.ExponentialLR:
    role: scheduler
    params: [optimizer, gamma, last_epoch]
    traits: [memoryless]
    when: {gamma: {1: [fixed-rate]}}
  torch.optim.lr_scheduler.StepLR:
    role: scheduler
    params: [optimizer, step_size, gamma, last_epoch]
    traits: [memoryless-at-step-size-one]
    when: {gamma: {1: [fixed-rate]}}
  torch.optim.lr_scheduler.MultiStepLR:
    role: scheduler
    params: [optimizer, milestones, gamma, last_epoch]
    when: {milestones: {empty: [fixed-rate]}, gamma: {1: [fixed-rate]}}
  torch.optim.lr_scheduler.MultiplicativeLR:
    role: scheduler
    params: [optimizer, lr_lambda, last_epoch]
    when: {rate: {any: [memoryless]}}
  torch.optim.lr_scheduler.ChainedScheduler:
    role: scheduler
    params: [schedulers, optimizer]
    traits: [chain]
  torch.optim.lr_scheduler.CosineAnnealingLR:
    role: scheduler
    params: [optimizer, T_max, eta_min, last_epoch]
  torch.optim.lr_scheduler.ReduceLROnPlateau:
    role: scheduler
    params: [optimizer]
    traits: [steps-on-metric]
  # Building one of these writes its first rate into the optimizer.
  torch.optim.lr_scheduler.LambdaLR:
    role: scheduler
    params: [optimizer, lr_lambda, last_epoch]
    traits: [sets-rate]
    when: {rate: {any: [fixed-rate]}}
  torch.optim.lr_scheduler.CosineAnnealingWarmRestarts:
    role: scheduler
    params: [optimizer, T_0, T_mult, eta_min, last_epoch]
    traits: [sets-rate]
  torch.optim.lr_scheduler.(OneCycleLR|CyclicLR):
    role: scheduler
    params: [optimizer]
    traits: [sets-rate, sets-momentum]
    when: {cycle_momentum: {false: [sets-rate]}}
  # These two multiply the optimizer's rate by their first factor.
  torch.optim.lr_scheduler.LinearLR:
    role: scheduler
    params: [optimizer, start_factor, end_factor, total_iters, last_epoch]
    traits: [sets-rate]
    when: {start_factor: {1: []}}
  torch.optim.lr_scheduler.ConstantLR:
    role: scheduler
    params: [optimizer, factor, total_iters, last_epoch]
    traits: [sets-rate]
    when: {factor: {1: [fixed-rate]}}
  torch.optim.lr_scheduler.SequentialLR:
    role: scheduler
    params: [optimizer, schedulers, milestones, last_epoch]
    traits: [sets-rate]
  torch.optim.swa_utils.SWALR:
    role: scheduler
    params: [optimizer]

  torch.amp.GradScaler torch.GradScaler torch.distributed.fsdp.sharded_grad_scaler.ShardedGradScaler:
    role: scaler
    params: [device, init_scale, growth_factor, backoff_factor, growth_interval, enabled]
    methods:
      update unscale_: use
      scale: {effect: use, traits: [passes-on]}
  torch.optim.swa_utils.AveragedModel:
    role: ema
    params: [model]
    traits: [module]
    attributes: {module: self}
    methods: {update_parameters: mutate}

  torch.utils.data.DataLoader:
    role: loader
    params: [dataset, batch_size, shuffle, sampler, batch_sampler, num_workers]
    traits: [draws-on-start]
    attributes: {iteration: epoch, _num_iter_calls: epoch}  # once accelerate or Fabric has prepared it
  torch.utils.data.(Dataset|TensorDataset|ConcatDataset|Subset):
    role: dataset
  torch.utils.data.IterableDataset:
    role: dataset
    traits: [iterable]
  torch.utils.data.(Sampler|SequentialSampler):
    role: sampler
  torch.utils.data.RandomSampler:
    role: sampler
    params: [data_source, replacement, num_samples, generator]
    traits: [random]
  torch.utils.data.WeightedRandomSampler:
    role: sampler
    params: [weights, num_samples, replacement, generator]
    traits: [random]
  torch.utils.data.SubsetRandomSampler:
    role: sampler
    params: [indices, generator]
    traits: [random]
  torch.utils.data.BatchSampler:
    role: sampler
    params: [sampler, batch_size, drop_last]
    traits: [hides-sampler-state]
  torch.utils.data.DistributedSampler:
    role: sampler
    params: [dataset, num_replicas, rank, shuffle, seed]
    traits: [ordered-by-epoch]
    attributes: {epoch: epoch}

  torch.Generator:
    role: generator
    traits: [refused, fixed-default-seed, state-on-host]
    methods:
      manual_seed: {effect: seed, params: [seed]}
      seed: seed
      get_state: capture
      set_state: {effect: restore, params: [data]}

# Each list has the methods of all the classes that it stands for, and some that older releases had.
interfaces:
  torch.nn.Module torch.nn.[A-Z]*:
    signatures: {load_state_dict: "state_dict, strict=True, assign=False"}
    members: >-
      T_destination add_module append apply bfloat16 buffers call_super_init check_forward_args check_hidden_size
      check_input children clear cls_to_become compile convert_sync_batchnorm copy cpu cuda double dump_patches eval
      extend extra_repr flatten_parameters float forward from_pretrained fromkeys gather generate_square_subsequent_mask
      get get_buffer get_expected_cell_size get_expected_hidden_size get_extra_state get_parameter get_submodule half
      has_uninitialized_params initialize_parameters insert ipu items keys log_prob merge_masks module modules mtia
      named_buffers named_children named_modules named_parameters parallel_apply parameters permute_hidden pop popitem
      predict register_backward_hook register_buffer register_forward_hook register_forward_pre_hook
      register_full_backward_hook register_full_backward_pre_hook register_load_state_dict_post_hook
      register_load_state_dict_pre_hook register_module register_parameter register_state_dict_post_hook
      register_state_dict_pre_hook replicate requires_grad_ reset_parameters reset_running_stats scatter set_extra_state
      set_submodule setdefault share_memory state_dict to to_empty train training type update values xpu zero_grad
      encoder decoder self_attn multihead_attn linear1 linear2 norm norm1 norm2 norm3 dropout activation out_proj npu
  torch.optim.[A-Z]*:
    signatures: {load_state_dict: state_dict}
    members: >-
      OptimizerPostHook OptimizerPreHook add_param_group defaults param_groups profile_hook_step
      register_load_state_dict_post_hook register_load_state_dict_pre_hook register_state_dict_post_hook
      register_state_dict_pre_hook register_step_post_hook register_step_pre_hook share_memory state state_dict step
      zero_grad
  torch.optim.lr_scheduler.[A-Z]*:
    signatures: {load_state_dict: state_dict}
    members: anneal_func get_last_lr get_lr is_better print_lr recursive_undo scale_fn state_dict step
  torch.amp.GradScaler torch.GradScaler:
    signatures: {load_state_dict: state_dict}
    members: >-
      get_backoff_factor get_growth_factor get_growth_interval get_scale is_enabled scale set_backoff_factor
      set_growth_factor set_growth_interval state_dict step unscale_ update
  torch.Generator:
    members: >-
      clone_state get_offset get_state graphsafe_get_state graphsafe_set_state initial_seed manual_seed seed set_offset
      set_state
  torch.utils.data.DataLoader:
    members: check_worker_number_rationality collate_fn worker_init_fn

functions:
  torch.save: {effect: save, params: [obj, f], use: {data: obj, path: f}}
  torch.load: {effect: load, params: [f, map_location], use: {path: f}, traits: [weights-only]}
  torch.hub.load_state_dict_from_url: {effect: load, params: [url], use: {path: url}}
  torch.(add_safe_globals|safe_globals): {effect: note, of: allow-list}
  # It copies the state, and writes that in a thread pool.
  torch.distributed.checkpoint.async_save:
    {effect: save, params: [state_dict], use: {data: state_dict, path: checkpoint_id storage_writer},
     of: concurrent.futures.Future, traits: [live, folder, per-rank, background, joined-at-exit]}
  torch.distributed.checkpoint.(save|save_state_dict):
    {effect: save, params: [state_dict], use: {data: state_dict, path: checkpoint_id storage_writer}, traits: [live, folder, per-rank]}
  torch.distributed.checkpoint.(load|load_state_dict):
    {effect: load_into, params: [state_dict], use: {data: state_dict, path: checkpoint_id storage_reader}, traits: [template]}
  torch.distributed.checkpoint.(FileSystemReader|FileSystemWriter): same
  torch.distributed.checkpoint.state_dict.get_model_state_dict: {effect: capture, params: [model], of: model}
  torch.distributed.checkpoint.state_dict.get_optimizer_state_dict:
    {effect: capture, params: [model, optimizers], of: optimizers, traits: [filled]}
  torch.distributed.checkpoint.state_dict.get_state_dict:
    {effect: capture, params: [model, optimizers], of: [model, optimizers], traits: [filled]}
  torch.distributed.checkpoint.state_dict.set_model_state_dict:
    {effect: restore, params: [model, model_state_dict], of: model, use: {data: model_state_dict}}
  torch.distributed.checkpoint.state_dict.set_optimizer_state_dict:
    {effect: restore, params: [model, optimizers, optim_state_dict], of: optimizers, use: {data: optim_state_dict}}
  torch.distributed.checkpoint.state_dict.set_state_dict:
    effect: restore
    params: [model, optimizers]
    of: [model, optimizers]
    use: {model: model_state_dict, optimizers: optim_state_dict}
  torch.distributed.fsdp.FullyShardedDataParallel.(optim_state_dict|full_optim_state_dict|sharded_optim_state_dict):
    {effect: capture, params: [model, optim], of: optim, traits: [filled]}
  # These give an optimizer's state in another layout. It still has to go into `load_state_dict`.
  torch.distributed.fsdp.FullyShardedDataParallel.rekey_optim_state_dict: value
  torch.distributed.fsdp.FullyShardedDataParallel.optim_state_dict_to_load:
    effect: restore
    params: [model, optim, optim_state_dict, is_named_optimizer, load_directly]
    use: {subject: optim, data: optim_state_dict, only_if: load_directly}
  torch.distributed.fsdp.FullyShardedDataParallel.(scatter_full|shard_full|flatten_sharded)_optim_state_dict: value
  torch.distributed.fsdp.FullyShardedDataParallel.(state_dict_type|set_state_dict_type|summon_full_params): value
  torch.distributed.checkpoint(|.optimizer).load_sharded_optimizer_state_dict:
    {effect: load, params: [model_state_dict, optimizer_key, storage_reader], use: {path: storage_reader}}

  # With one GPU, DataParallel moves the network there.
  torch.nn.(DataParallel|parallel.DataParallel): {effect: same, of: module, traits: [wraps, moves]}
  torch.nn.parallel.DistributedDataParallel: {effect: same, of: module, traits: [wraps]}
  torch.compile: {effect: same, of: _orig_mod, traits: [forwards]}
  torch.nn.SyncBatchNorm.convert_sync_batchnorm: {effect: same, traits: [keeps-names]}
  torch.jit.script: same
  torch.nn.utils.consume_prefix_in_state_dict_if_present: {effect: note, of: strips-prefix, params: [state_dict, prefix]}
  torch.(set_default_device|set_default_tensor_type): {effect: note, of: default-device}
  torch.__future__.set_swap_module_params_on_conversion: {effect: note, of: swaps-parameters}
  torch.distributed.fsdp.FullyShardedDataParallel: {effect: same, traits: [copies-state]}
  torch.distributed.fsdp.fully_shard: same
  torch.nn.Parameter: value
  torch.(no_grad|inference_mode): no_grad
  torch.set_grad_enabled: {effect: no_grad, params: [mode]}
  torch.autograd.backward: backward
  torch.nn.init.*: initialise
  torch._foreach_(lerp|mul|add|copy)_: mutate

  torch.manual_seed: {effect: seed, params: [seed], of: [rng.torch, rng.cuda]}
  torch.seed: {effect: seed, of: [rng.torch, rng.cuda]}
  torch.cuda.(manual_seed|manual_seed_all): {effect: seed, params: [seed], of: rng.cuda}
  torch.fork_rng: fork_rng
  torch.default_generator.manual_seed: {effect: seed, params: [seed], of: rng.torch}
  torch.(get_rng_state|default_generator.get_state): {effect: capture, of: rng.torch}
  torch.(set_rng_state|default_generator.set_state): {effect: restore, params: [new_state], use: {data: new_state}, of: rng.torch}
  torch.cuda.(get_rng_state|get_rng_state_all): {effect: capture, of: rng.cuda}
  torch.cuda.(set_rng_state|set_rng_state_all): {effect: restore, params: [data], of: rng.cuda}
  torch.(rand|randn|randint|randperm|multinomial): {effect: draw, of: rng.torch, traits: [picks]}
  torch.(rand_like|randn_like|randint_like|normal|bernoulli|poisson) torch.nn.functional.gumbel_softmax:
    {effect: draw, of: rng.torch}
  torch.distributions.*.(sample|rsample): {effect: draw, of: rng.torch}
  torch.nn.functional.(dropout|dropout1d|dropout2d|dropout3d):
    {effect: draw, of: rng.torch, params: [input, p, training]}

  torch.cuda.set_device: {effect: note, params: [device], of: current-device}
  torch.distributed.get_rank: rank
  torch.distributed.init_process_group: {effect: note, of: several-processes}
  torch.distributed.destroy_process_group: {effect: note, of: process-group-ends}
  torch.distributed.(all_gather_object|all_gather): {effect: gather, params: [into, data]}
  torch.distributed.gather_object: {effect: gather, params: [obj, object_gather_list], use: {data: obj, into: object_gather_list}}
  torch.multiprocessing.(spawn|start_processes): {effect: launch, params: [fn, args], use: {function: fn}, traits: [rank-first]}
  torch.multiprocessing.Process: {effect: launch, use: {function: target}}

# What these methods do on an object of any class. They give away the role of what a config builds.
methods:
  state_dict: capture
  load_state_dict: {effect: restore, params: [state_dict], use: {data: state_dict}, traits: [in-place]}
  step step_update _initial_step: step
  zero_grad parameters named_parameters buffers: use
  backward: backward
  set_epoch: {effect: set_epoch, params: [epoch]}
  half bfloat16 share_memory: same
  cpu: {effect: same, traits: [fetches]}
  requires_grad_: {effect: same, params: [requires_grad], use: {mode: requires_grad}, traits: [thaws]}
  to to_empty: {effect: same, params: [device], traits: [moves, anywhere]}
  cuda: {effect: same, params: [device], traits: [moves]}
  train: {effect: mode, params: [mode]}
  eval: {effect: mode, traits: [evaluates]}
  normal_ uniform_ bernoulli_ exponential_ random_: {effect: draw, of: rng.torch, traits: [fills]}
  lerp_ mul_ add_ sub_ copy_ addcmul_: mutate
  reset_parameters: initialise
  item detach clone float long tolist numpy contiguous view reshape mean sum size numel: value
  save save_checkpoint save_state: delegate_save
  load load_checkpoint load_state restore resume: delegate_load
