# Measured on Equinox 0.13.8. A module is a tree of its fields.
format: 1
library: equinox
harmless: [equinox]
classes:
  equinox.Module: {role: settings, traits: [tree]}
functions:
  equinox.(filter|filter_jit|filter_pmap|filter_vmap|filter_checkpoint|filter_shard|nn.inference_mode|tree_inference): same
  equinox.filter_grad: {effect: gradient, use: {extra: has_aux}, of: jax.Parameters}
  equinox.filter_value_and_grad: {effect: gradient, use: {extra: has_aux}, of: jax.Parameters, traits: [with-value]}
  equinox.filter_eval_shape: {effect: launch, params: [function], traits: [rest-follows]}
  equinox.apply_updates: {effect: advance, params: [model, updates], use: {subject: model}, of: jax.Parameters}
  equinox.partition: partition
  equinox.combine: combine
  equinox.tree_serialise_leaves: {effect: save_tree, params: [path_or_file, pytree], use: {path: path_or_file, data: pytree}}
  # Leaves are matched by their order, so the keys of the two trees may differ.
  equinox.tree_deserialise_leaves:
    {effect: load_tree, params: [path_or_file, like], use: {path: path_or_file, target: like, lenient: like}}
