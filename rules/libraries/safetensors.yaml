# Measured on safetensors 0.5.3, 0.7.0 and 0.8.0.
format: 1
library: safetensors
newest: 0.8.0
affected:
  # It writes to another file, and renames that. Earlier releases write in place.
  writes-aside: ">=0.8"
harmless: [safetensors]
functions:
  safetensors.torch.save_file:
    {effect: save, params: [tensors, filename], use: {data: tensors, path: filename},
     traits: [atomic], only_in: {atomic: writes-aside}}
  safetensors.torch.load_file: {effect: load, params: [filename], use: {path: filename}}
  safetensors.torch.save_model:
    {effect: save_weights, params: [model, filename], use: {subject: model, path: filename},
     traits: [atomic], only_in: {atomic: writes-aside}}
  safetensors.torch.load_model: {effect: load_weights, params: [model, filename], use: {subject: model, path: filename}}
