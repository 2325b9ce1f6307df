# Measured on Grain 0.2.19. The position is in the iterator, not in the dataset or the loader.
format: 1
library: grain
aliases:
  grain.python: grain
  grain.(checkpoint.CheckpointSave|PyGrainCheckpointSave): grain.CheckpointSave
  grain.(checkpoint.CheckpointRestore|PyGrainCheckpointRestore): grain.CheckpointRestore
classes:
  grain.(DataLoader|load|MapDataset.source|MapDataset.range):
    role: loader
    traits: [stateful, position-in-iterator]
    methods:
      shuffle seed repeat batch map random_map map_with_index filter slice to_iter_dataset mp_prefetch: transform
      get_state: {effect: capture, traits: [common-name]}
      set_state: {effect: restore, params: [data], traits: [common-name]}
functions:
  grain.CheckpointSave: capture_position
  grain.CheckpointRestore: in_place
