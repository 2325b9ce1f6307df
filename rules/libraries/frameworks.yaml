# The registries and job launchers that frameworks are put together with.
format: 1
library: frameworks
classes:
  fvcore.common.registry.Registry mmengine.Registry mmengine.registry.Registry mmcv.utils.Registry:
    role: settings
    traits: [registry]
  submitit.(AutoExecutor|SlurmExecutor|LocalExecutor):
    role: settings
    methods:
      submit: {effect: launch, params: [function], traits: [rest-follows]}
functions:
  weakref.proxy: same
