# Measured on Flax 0.12.8. In linen, state is values. The objects of NNX change in place.
format: 1
library: flax
harmless: [flax]
aliases:
  flax.experimental.nnx: flax.nnx
  flax.training.checkpoints.save_checkpoint_multiprocess: flax.training.checkpoints.save_checkpoint
classes:
  flax.linen.[A-Z]*:
    role: settings
    methods:
      init lazy_init: make
      apply: forward
      tabulate: value
  flax.struct.PyTreeNode: {role: settings, traits: [tree]}
  flax.training.train_state.TrainState:
    role: settings
    traits: [tree]
    params: [step, apply_fn, params, tx, opt_state]
    use: {count: step, weights: params, memory: opt_state, rule: tx, ignore: apply_fn tx}
    methods:
      create: {effect: create_tree, of: flax.training.train_state.TrainState, traits: [common-name]}
      apply_gradients:
        {effect: step_tree, params: [grads], use: {gradients: grads}, of: [jax.OptimizerState, jax.Parameters],
         traits: [told-by-gradients]}
  flax.nnx.(Module|Linear|LinearGeneral|Conv|ConvTranspose|Embed|Sequential|MultiHeadAttention):
    role: model
  flax.nnx.(Optimizer|ModelAndOptimizer):
    role: optimizer
    params: [model, tx]
    use: {rule: tx}
    traits: [state-from-start]
    methods:
      update: {effect: step, traits: [common-name]}
functions:
  flax.training.train_state.TrainState.create: {effect: create_tree, of: flax.training.train_state.TrainState}
  flax.jax_utils.(replicate|unreplicate) flax.core(|.frozen_dict).(freeze|unfreeze|FrozenDict): same
  flax.training.common_utils.(shard|shard_prng_key) flax.linen(|.meta).unbox flax.core.meta.unbox: same
  flax.jax_utils.prefetch_to_device: lazy
  flax.serialization.to_state_dict: same
  flax.serialization.(to_bytes|msgpack_serialize): {effect: serialise, params: [target], use: {data: target pytree}}
  flax.serialization.from_bytes:
    {effect: load_tree, params: [target, encoded_bytes], use: {data: encoded_bytes}, traits: [untyped]}
  flax.serialization.from_state_dict: {effect: load_tree, params: [target, state], use: {data: state}, traits: [untyped]}
  flax.serialization.msgpack_restore:
    {effect: load_tree, params: [encoded_pytree], use: {data: encoded_pytree}, traits: [untyped]}
  flax.training.checkpoints.save_checkpoint:
    {effect: save_tree, params: [ckpt_dir, target, step], use: {folder: ckpt_dir, data: target, number: step},
     traits: [numbered, atomic, per-rank]}
  flax.training.checkpoints.restore_checkpoint:
    {effect: load_tree, params: [ckpt_dir, target, step], use: {folder: ckpt_dir, number: step},
     traits: [numbered, keeps-target, untyped]}
  flax.training.checkpoints.latest_checkpoint: {effect: listing, params: [ckpt_dir], use: {path: ckpt_dir}}
  flax.nnx.(jit|pmap|vmap|remat|shard_map|to_pure_dict|pure|clone): same
  flax.nnx.cached_partial: partial
  flax.nnx.eval_shape: {effect: launch, params: [function], traits: [rest-follows]}
  flax.nnx.grad: {effect: gradient, use: {extra: has_aux}, of: jax.Parameters}
  flax.nnx.value_and_grad: {effect: gradient, use: {extra: has_aux}, of: jax.Parameters, traits: [with-value]}
  flax.nnx.state: {effect: split, traits: [state-only]}
  flax.nnx.update: {effect: restore, params: [node, state], use: {subject: node, data: state}}
  flax.nnx.split: split
  flax.nnx.graphdef: {effect: split, traits: [structure-only]}
  flax.nnx.merge: merge
