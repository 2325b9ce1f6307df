# Read in the source of deepspeed 0.20.4.
format: 1
library: deepspeed
classes:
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
functions:
  deepspeed.initialize:
    {effect: prepare, params: [args, model, optimizer, model_parameters, training_data, lr_scheduler],
     of: deepspeed.DeepSpeedEngine, traits: [engine]}
