# Read in the source of fvcore 0.1.5.post20221221.
format: 1
library: fvcore
classes:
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
      resume_or_load: {effect: load_registered, params: [path], use: {with_optimizer: resume}, traits: [may-hold-model-only]}
  fvcore.common.checkpoint.PeriodicCheckpointer:
    role: manager
    params: [checkpointer, period]
    use: {manager: checkpointer}
    methods:
      step: {effect: save_registered, params: [iteration], traits: [for-manager, saves-arguments, common-name]}
      save: {effect: save_registered, params: [name], use: {path: name}, traits: [for-manager, saves-arguments, common-name]}
