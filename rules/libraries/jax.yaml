# Measured on JAX 0.10.2. State is values: a call gives the new state and leaves its arguments alone.
format: 1
library: jax
harmless: [jax, jaxlib, chex, haiku, jmp]
aliases:
  jax.tree_util.tree_map jax.tree_map jax.tree_multimap jax.tree_util.tree_multimap: jax.tree.map
  jax.tree_util.tree_leaves jax.tree_leaves: jax.tree.leaves
  jax.tree_util.tree_flatten jax.tree_flatten: jax.tree.flatten
  jax.tree_util.tree_unflatten jax.tree_unflatten: jax.tree.unflatten
  jax.tree_util.Partial: functools.partial
classes:
  # JAX has no such classes. They stand for the values that a loop rebinds.
  jax.Parameters: {role: model, traits: [rebound]}
  jax.Average: {role: ema, traits: [rebound]}
  jax.OptimizerState: {role: optimizer, traits: [rebound, state-from-start]}
  jax.Key: {role: generator, traits: [rebound]}
  haiku.(transform|transform_with_state|without_apply_rng):
    role: settings
    methods:
      init: {effect: make, traits: [common-name]}
      apply: forward
functions:
  jax.random.(key|PRNGKey): make
  jax.random.(split|fold_in): {effect: advance, params: [key], use: {subject: key}, of: jax.Key}
  jax.random.(key_data|wrap_key_data|clone): same
  jax.(jit|pmap|vmap|checkpoint|remat|named_call|shard_map) jax.experimental.(pjit.pjit|shard_map.shard_map): same
  chex.(assert_max_traces|chexify): same
  jax.(device_get|device_put|device_put_replicated|block_until_ready|copy_to_host_async): same
  jax.lax.(pmean|with_sharding_constraint|stop_gradient) jax.numpy.(array|asarray|copy|int32|uint32): same
  jax.experimental.multihost_utils.(process_allgather|broadcast_one_to_all|host_local_array_to_global_array): same
  jax.grad: {effect: gradient, params: [fun, argnums, has_aux], use: {extra: has_aux, position: argnums}, of: jax.Parameters}
  jax.value_and_grad:
    {effect: gradient, params: [fun, argnums, has_aux], use: {extra: has_aux, position: argnums}, of: jax.Parameters,
     traits: [with-value]}
  jax.eval_shape: {effect: launch, params: [function], traits: [rest-follows]}
  jax.lax.scan: {effect: call, params: [f, init, xs], use: {function: f}, of: [init, xs]}
  jax.lax.fori_loop: {effect: call, params: [lower, upper, body_fun, init_val], use: {function: body_fun}, of: [index, init_val]}
  jax.lax.while_loop: {effect: call, params: [cond_fun, body_fun, init_val], use: {function: body_fun}, of: [init_val]}
  jax.lax.cond: {effect: either, params: [pred, true_fun, false_fun], use: {test: pred, "yes": true_fun, "no": false_fun}}
  jax.tree.map: {effect: map_tree, of: jax.Average}
  jax.tree.leaves: value
  jax.tree.flatten: partition
  jax.tree.unflatten: {effect: unflatten, params: [treedef, leaves], use: {data: leaves}}
  jax.process_index jax.host_id: rank
