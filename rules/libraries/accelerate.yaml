# Measured on accelerate 0.26 to 1.16.
format: 1
library: accelerate
newest: 1.16.0
affected:
  # A loader of which every batch is skipped yields None.
  empty-loader-yields-none: "<1.9"
  no-loader-configuration: "<0.28"
  no-stateful-option: "<0.34"
  no-data-seed: "<1.1"
  # skip_first_batches gives a loader whose epoch is 0 again.
  skip-resets-epoch: ">=1.7.0,<1.15"
  # Each epoch's seed builds on the one before, so set_epoch cannot bring an order back.
  cumulative-sampler-seed: "<0.27.2"
  # set_epoch on the loader that skip_first_batches gives does not reach the sampler.
  skip-hides-sampler: "<1.7"
  # load_state reads registered objects with weights_only=False, and the rest with True. Before, it left that to torch.
  sets-weights-only: ">=1.1"
  no-load-kwargs: "<1.8"
  always-seedable: "==0.25.*"
harmless: [accelerate]
aliases:
  accelerate.(accelerator|data_loader|launchers|utils|dataclasses|random|state|other|modeling): accelerate
classes:
  accelerate.DataLoaderConfiguration:
    role: settings
  accelerate.(PartialState|AcceleratorState):
    role: settings
    attributes: {process_index: rank, local_process_index: rank, is_main_process: first_rank, is_local_main_process: first_rank}
  accelerate.Accelerator:
    role: manager
    use: {options: dataloader_config, stateful: use_stateful_dataloader, seedable: use_seedable_sampler,
          accumulation: gradient_accumulation_steps}
    # sets-own-epoch: each pass over a prepared loader calls set_epoch with the number of passes so far.
    traits: [sets-own-epoch, rebuilds-loaders, saves-prepared]
    attributes:
      process_index: rank
      local_process_index: rank
      is_main_process: first_rank
      is_local_main_process: first_rank
      sync_gradients: synchronised
      gradient_state: self
      end_of_dataloader: last_batch
    methods:
      prepare: {effect: prepare, traits: [only-torch-classes]}
      prepare_model: {effect: prepare, params: [model], use: {subject: model}}
      prepare_optimizer: {effect: prepare, params: [optimizer], use: {subject: optimizer}}
      prepare_scheduler: {effect: prepare, params: [scheduler], use: {subject: scheduler}}
      prepare_data_loader: {effect: prepare, params: [data_loader], use: {subject: data_loader}}
      free_memory clear: release
      register_for_checkpointing: register
      register_save_state_pre_hook: {effect: add_hook, of: save}
      register_load_state_pre_hook: {effect: add_hook, of: load}
      save_state: {effect: save_registered, params: [output_dir], use: {path: output_dir}, traits: [folder, rng, per-rank]}
      load_state:
        effect: load_registered
        params: [input_dir, load_kwargs]
        use: {path: input_dir, options: load_kwargs}
        # Of numpy's values, its own allow-list covers only the uint32 arrays of a generator's state.
        traits: [rng, weights-only, always-weights-only, trusts-registered]
        only_in: {always-weights-only: sets-weights-only, trusts-registered: sets-weights-only}
      skip_first_batches: {effect: skip, params: [dataloader, num_batches], use: {subject: dataloader, amount: num_batches}}
      save: {effect: save, params: [obj, f], use: {data: obj, path: f}}
      save_model:
        {effect: save_weights, params: [model, save_directory], use: {subject: model, path: save_directory}, traits: [folder]}
      get_state_dict: {effect: capture, params: [model], of: model}
      unwrap_model: {effect: same, params: [model], use: {subject: model}}
      backward lomo_backward: {effect: backward, params: [loss], use: {subject: loss}}
      unscale_gradients clip_grad_norm_ accumulate no_sync gather gather_for_metrics: value
      clip_grad_value_ reduce pad_across_processes autocast join_uneven_inputs: value
functions:
  accelerate.skip_first_batches:
    {effect: skip, params: [dataloader, num_batches], use: {subject: dataloader, amount: num_batches}}
  accelerate.set_seed: {effect: seed, params: [seed], of: [rng.torch, rng.cuda, rng.numpy, rng.random]}
  accelerate.(notebook_launcher|debug_launcher): {effect: launch, params: [function, args]}
  accelerate.save: {effect: save, params: [obj, f], use: {data: obj, path: f}}
  accelerate.extract_model_from_parallel: {effect: same, params: [model], use: {subject: model}}
  accelerate.load_checkpoint_in_model: {effect: load_weights, params: [model, checkpoint], use: {subject: model, path: checkpoint}}
  # It is tqdm.auto's.
  accelerate.tqdm: {effect: lazy, params: [iterable], use: {subject: iterable}, traits: [opens]}
