# Measured on Orbax 0.12.13. A checkpoint is written aside and then renamed, and all processes write it together.
format: 1
library: orbax-checkpoint
aliases:
  orbax.checkpoint.args.Composite: builtins.dict
  orbax.checkpoint.checkpoint_manager: orbax.checkpoint
classes:
  orbax.checkpoint.CheckpointManagerOptions: {role: settings}
  orbax.checkpoint.CheckpointManager:
    role: manager
    params: [directory, checkpointers, options]
    use: {folder: directory, options: options, background: enable_async_checkpointing, writer: checkpointers}
    methods:
      save:
        {effect: save_tree, params: [step, items], use: {number: step, data: args items},
         traits: [numbered, atomic, per-rank, background, common-name]}
      restore:
        {effect: load_tree, params: [step, items], use: {number: step, target: args items, lenient: restore_kwargs},
         traits: [numbered, untyped, common-name]}
      latest_step: newest_number
      wait_until_finished close __exit__: wait
      all_steps best_step should_save reached_preemption check_for_errors item_metadata metadata reload: value
  orbax.checkpoint.(Checkpointer|PyTreeCheckpointer):
    role: manager
    methods:
      save:
        {effect: save_tree, params: [directory, state], use: {path: directory, data: args state item},
         traits: [atomic, per-rank, common-name]}
      restore:
        {effect: load_tree, params: [directory, target], use: {path: directory, target: args target item, lenient: transforms partial_restore},
         traits: [untyped, folder, common-name]}
      wait_until_finished close __exit__: wait
      metadata check_for_errors: value
  orbax.checkpoint.(AsyncCheckpointer|StandardCheckpointer):
    extends: orbax.checkpoint.Checkpointer
    methods:
      save:
        {effect: save_tree, params: [directory, state], use: {path: directory, data: args state item},
         traits: [atomic, per-rank, background, common-name]}
functions:
  orbax.checkpoint.args.(Standard|PyTree|Json|Array|JaxRandomKey|NumpyRandomKey)(Save|Restore):
    {effect: same, params: [item], use: {subject: item}}
  orbax.checkpoint.utils.(fully_replicated_host_local_array_to_global_array|to_shape_dtype_struct): same
  orbax.checkpoint.test_utils.erase_and_create_empty: same
  orbax.checkpoint.(checkpoint_utils.construct_restore_args|*Handler|*Args): value
  etils.epath.Path: join
