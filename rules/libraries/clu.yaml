# Read in the source of CLU 0.0.12.
format: 1
library: clu
classes:
  clu.checkpoint.(Checkpoint|MultihostCheckpoint):
    role: manager
    params: [base_directory, tf_state]
    use: {folder: base_directory, also: tf_state}
    methods:
      save: {effect: save_tree, params: [state], use: {data: state}, traits: [numbered, atomic, per-rank, common-name]}
      restore_or_initialize:
        {effect: load_tree, params: [state], use: {target: state}, traits: [numbered, keeps-target, common-name]}
      restore load_state restore_dict:
        {effect: load_tree, params: [state], use: {target: state}, traits: [numbered, untyped, common-name]}
