# Measured on Optax 0.2.9. A transformation holds nothing: all state is what its `init` gives and its `update` advances.
format: 1
library: optax
harmless: [optax]
classes:
  ? optax.(ada*|amsgrad|lamb|lars|lbfgs|lion|nadam*|noisy_sgd|novograd|radam|rmsprop|rprop|sm3|yogi|scale_by_*|trace|ema)
    optax.(MultiSteps|apply_every|apply_if_finite|multi_transform|partition|lookahead|scale_by_schedule)
    optax.contrib.(muon|prodigy|sophia|schedule_free*)
  : role: settings
    methods: &transformation
      init: {effect: make, params: [params], use: {weights: params}}
      update:
        {effect: advance, params: [updates, state], use: {subject: state}, of: jax.OptimizerState,
         traits: [comes-second, common-name, told-by-gradients]}
  # They keep only what the transformations and schedules among their arguments do.
  optax.(sgd|scale_by_learning_rate):
    role: settings
    params: [learning_rate, momentum]
    traits: [stateless-without-momentum]
    methods: *transformation
  ? optax.(chain|masked|with_extra_args_support|clip|clip_by_global_norm|clip_by_block_rms|adaptive_grad_clip|scale)
    optax.(identity|add_decayed_weights|set_to_zero|sign_sgd|fromage)
  : role: settings
    traits: [stateless-without-momentum]
    methods: *transformation
  optax.(|schedules.)(*_schedule|exponential_decay|join_schedules): {role: settings}
functions:
  optax.apply_updates: {effect: advance, params: [params, updates], use: {subject: params}, of: jax.Parameters}
  optax.(incremental_update|periodic_update):
    {effect: advance, params: [new_tensors, old_tensors], use: {subject: old_tensors}, of: jax.Average}
  optax.(|schedules.)inject_hyperparams: same
