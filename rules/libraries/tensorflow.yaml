# Loops that are written by hand, measured on TensorFlow 2.22. Layers and optimizers are Keras's.
format: 1
library: tensorflow
distributions: [tensorflow-cpu, tensorflow-gpu]
newest: 2.22.1
aliases:
  tensorflow.compat.v2: tensorflow
classes:
  tensorflow.Module:
    role: model
  tensorflow.Variable:
    role: settings
    params: [initial_value]
    use: {value: initial_value}
    traits: [variable]
    methods:
      assign: {effect: assign, params: [value]}
      assign_add: {effect: assign, params: [delta], use: {value: delta}, of: "+"}
      assign_sub: {effect: assign, params: [delta], use: {value: delta}, of: "-"}
      numpy value read_value: number
  tensorflow.GradientTape:
    role: settings
    methods:
      gradient: {effect: backward, params: [target], use: {subject: target}, traits: [common-name]}
      watch: value

  # With nothing saved, a restore does nothing. What it gives is only a status.
  tensorflow.train.Checkpoint:
    role: manager
    params: [root]
    traits: [holds-objects]
    attributes: {save_counter: restored}
    methods:
      save: {effect: save_objects, params: [file_prefix], use: {path: file_prefix}, traits: [by-attributes, atomic, numbered]}
      write:
        {effect: save_objects, params: [file_prefix], use: {path: file_prefix}, traits: [by-attributes, atomic, common-name]}
      restore read: {effect: load_objects, params: [save_path], use: {path: save_path}, traits: [by-attributes, common-name]}
  tensorflow.train.CheckpointManager:
    role: manager
    params: [checkpoint, directory]
    use: {data: checkpoint, folder: directory}
    attributes: {latest_checkpoint: newest}
    methods:
      save: {effect: save_objects, traits: [by-attributes, atomic]}
      restore_or_initialize: {effect: load_objects, traits: [by-attributes, newest]}

  tensorflow.data.(Dataset|TFRecordDataset|TextLineDataset):
    role: dataset
    traits: [position-in-iterator]
    methods:
      map filter batch padded_batch unbatch shuffle repeat cache prefetch take shard interleave flat_map: transform
      with_options concatenate window apply: transform
      skip: {effect: transform, params: [count], traits: [offset]}
  tensorflow.distribute.(*Strategy|get_strategy):
    role: settings
    methods:
      run: {effect: launch, params: [fn, args, kwargs], use: {function: fn}}
      experimental_distribute_dataset: {effect: same, params: [dataset], use: {subject: dataset}}
      scope reduce: value
functions:
  tensorflow.function: {effect: same, params: [func], use: {subject: func}}
  tensorflow.(cast|identity|constant|convert_to_tensor): {effect: number, params: [x], use: {subject: x value input}}
  tensorflow.train.latest_checkpoint:
    {effect: listing, params: [checkpoint_dir], use: {path: checkpoint_dir}, traits: [newest]}
  tensorflow.data.Dataset.(from_tensor_slices|from_tensors|from_generator|list_files|range):
    {effect: build, of: tensorflow.data.Dataset}
  tensorflow.data.Dataset.zip: transform
  tensorflow.print tensorflow.summary.(scalar|histogram|image|text): show
  tensorflow.(clip_by_global_norm|equal|less|greater|reduce_*) tensorflow.math.*: value
