# Hydra 1.3 and OmegaConf 2.3, read in their source.
format: 1
library: hydra
distributions: [hydra-core, omegaconf]
functions:
  hydra.main dora.hydra_main:
    {effect: config_main, params: [config_path, config_name], use: {folder: config_path, name: config_name}}
  hydra.utils.(instantiate|call):
    effect: instantiate
    params: [config]
    use: {subject: config, target: _target_, partial: _partial_, recursive: _recursive_, convert: _convert_,
          positional: _args_}
  hydra.utils.(get_class|get_method|get_static_method|get_object): locate
  omegaconf.OmegaConf.load: {effect: config, params: [file_], use: {path: file_}}
  omegaconf.OmegaConf.(merge|unsafe_merge|create|to_container|to_object) omegaconf.DictConfig: config
methods:
  items values: {effect: config_members, of: omegaconf.DictConfig}
