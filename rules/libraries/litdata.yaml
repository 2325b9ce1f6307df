# Measured on, and read in, litdata 0.2.13 to 0.2.76.
format: 1
library: litdata
newest: 0.2.76
affected:
  progress-path-cut: ">=0.2.68,<0.2.76"
  progress-path-cut-locally: "==0.2.68"
  append-repeats-chunks: ">=0.2.13,<0.2.73"
harmless: [litdata]
aliases:
  litdata.(streaming|dataset|dataloader|combined|parallel|raw|processing|functions|utilities): litdata
classes:
  # Their state_dict takes arguments, which only StreamingDataLoader gives.
  litdata.(StreamingDataset|CombinedStreamingDataset|ParallelStreamingDataset):
    role: dataset
    traits: [iterable, stateful, needs-own-loader]
  litdata.StreamingRawDataset:
    role: dataset
  # The list that train_test_split returns.
  litdata.Splits:
    role: settings
    use: {split: litdata.StreamingDataset}
  litdata.StreamingDataLoader:
    role: loader
    params: [dataset]
    traits: [stateful]
functions:
  litdata.train_test_split(|.train_test_split): {effect: build, of: litdata.Splits}
  litdata.optimize: {effect: note, params: [fn, inputs, output_dir], of: optimize}
