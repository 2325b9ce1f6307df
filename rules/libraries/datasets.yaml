# Measured on datasets 3.6 to 5.2.
format: 1
library: datasets
newest: 5.2.0
affected:
  stream-state-frozen: "==5.0.0"
aliases:
  datasets.(iterable_dataset|arrow_dataset|distributed): datasets
classes:
  datasets.IterableDataset:
    role: dataset
    # keeps-position: a loaded position applies to every pass until set_epoch changes the epoch.
    traits: [iterable, stateful, stream, keeps-position]
    methods:
      map filter with_format take batch shard rename_column rename_columns remove_columns select_columns cast_column: transform
      shuffle: {effect: transform, params: [seed, generator, buffer_size], traits: [shuffle-buffer]}
      iter: {effect: lazy, use: {subject: self}}
      skip: {effect: transform, params: [amount], traits: [offset]}
  datasets.Dataset:
    role: dataset
    methods:
      map filter with_format shuffle select rename_column remove_columns: transform
      to_iterable_dataset: {effect: build, of: datasets.IterableDataset}
functions:
  datasets.IterableDataset.from_*: {effect: build, of: datasets.IterableDataset}
  datasets.Dataset.from_* datasets.load_from_disk: {effect: build, of: datasets.Dataset}
  datasets.load_dataset: {effect: build, of: [datasets.IterableDataset, datasets.Dataset], use: {test: streaming}}
  datasets.(split_dataset_by_node|interleave_datasets|concatenate_datasets): transform
