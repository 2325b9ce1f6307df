# Measured on datasets 3.6 to 5.2.
format: 1
library: datasets
newest: 5.2.0
affected:
  stream-state-frozen: "==5.0.0"
aliases:
  datasets.(iterable_dataset|arrow_dataset|dataset_dict|distributed|combine|load): datasets
# Each class also stands for a dict of its kind, which has the same methods.
classes:
  datasets.IterableDataset:
    role: dataset
    # keeps-position: a loaded position applies to every pass until set_epoch changes the epoch.
    traits: [iterable, stateful, stream, keeps-position]
    methods:
      map filter with_format take repeat batch shard reshard decode: transform
      add_column rename_column rename_columns remove_columns select_columns cast cast_column: transform
      shuffle: {effect: transform, params: [seed, generator, buffer_size], traits: [shuffle-buffer]}
      iter: {effect: lazy, use: {subject: self}}
      skip: {effect: transform, params: [amount], traits: [offset]}
  datasets.Dataset:
    role: dataset
    use: {split: datasets.Dataset}
    methods:
      map filter with_format with_transform shuffle sort select skip take repeat batch shard train_test_split: transform
      add_column add_item rename_column rename_columns remove_columns select_columns cast cast_column: transform
      flatten flatten_indices class_encode_column align_labels_with_mapping: transform
functions:
  datasets.(IterableDataset.from_*|IterableDatasetDict): {effect: build, of: datasets.IterableDataset}
  datasets.(load_from_disk|DatasetDict) datasets.(Dataset|DatasetDict).(from_*|load_from_disk):
    {effect: build, of: datasets.Dataset}
  datasets.load_dataset: {effect: build, of: [datasets.IterableDataset, datasets.Dataset], use: {test: streaming}}
  datasets.(split_dataset_by_node|interleave_datasets|concatenate_datasets):
    {effect: transform, use: {subject: dataset datasets dsets}}
# These give a stream, wherever the table or the builder came from.
methods:
  to_iterable_dataset as_streaming_dataset: {effect: build, of: datasets.IterableDataset}
