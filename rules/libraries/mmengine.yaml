# Read in the source of mmengine 0.10.7. Its `Runner` is not modelled.
format: 1
library: mmengine
functions:
  mmengine.runner(|.checkpoint).save_checkpoint:
    {effect: save, params: [checkpoint, filename], use: {data: checkpoint, path: filename}}
  mmengine.runner.checkpoint._load_checkpoint mmengine.runner(|.checkpoint).CheckpointLoader.load_checkpoint:
    {effect: load, params: [filename], use: {path: filename}}
  mmengine.runner(|.checkpoint).get_state_dict: {effect: capture, params: [module], of: module}
  mmengine.runner(|.checkpoint).load_state_dict: {effect: restore, params: [module, state_dict], of: module, use: {data: state_dict}}
  mmengine.runner(|.checkpoint).weights_to_cpu: same
  mmengine.runner(|.checkpoint).find_latest_checkpoint: {effect: listing, params: [path], traits: [newest]}
