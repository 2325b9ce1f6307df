code: RSM706
name: restore-without-target
severity: error
strict: false
fix: safe
summary: A tree is restored with no target, so plain dicts come back where typed state is used.
finds: >-
  A restore by Orbax or Flax that is given no target, and whose result the training loop then uses as a `TrainState`,
  as another record, or as the state of an Optax optimizer.
consequence: >-
  The checkpoint holds arrays and keys, not classes. Without a target it comes back as dicts and lists, so the first
  step of the resumed run raises an `AttributeError`. The first run never shows it.
silent:
  - Only dicts of arrays or numbers are taken from the result, such as the parameters or the step.
  - The result is given its types again, as by `from_state_dict` or `tree_unflatten`.
  - The optimizer keeps no state, or the file is a pickle, which holds the classes too.
fix_notes: >-
  Passes the fresh state, or a dict like the saved one, as the target. There is no fix where the restore stands in
  another function than the loop.
evidence: run
sources:
  - title: What restore_checkpoint gives without a target (Flax)
    url: https://github.com/google/flax/blob/18f8f311c275d57f46d95e41b15aa97b454754c0/flax/training/checkpoints.py
faulty: |
  from pathlib import Path

  import jax
  import jax.numpy as jnp
  import optax
  from flax import serialization

  last = Path("last.msgpack")
  adam = optax.adam(0.1)
  weights = jnp.zeros(2)
  moments, start = adam.init(weights), 0
  if last.exists():
      saved = serialization.from_bytes(None, last.read_bytes())
      weights, moments, start = saved["weights"], saved["moments"], saved["step"]

  for step in range(start, 14):
      grads = jax.grad(lambda w: ((w - 2) ** 2).sum())(weights)
      updates, moments = adam.update(grads, moments)
      weights = optax.apply_updates(weights, updates)
      last.write_bytes(serialization.to_bytes({"weights": weights, "moments": moments, "step": step + 1}))
correct: |
  from pathlib import Path

  import jax
  import jax.numpy as jnp
  import optax
  from flax import serialization

  last = Path("last.msgpack")
  adam = optax.adam(0.1)
  weights = jnp.zeros(2)
  moments, start = adam.init(weights), 0
  if last.exists():
      target = {"weights": weights, "moments": moments, "step": start}
      saved = serialization.from_bytes(target, last.read_bytes())
      weights, moments, start = saved["weights"], saved["moments"], saved["step"]

  for step in range(start, 14):
      grads = jax.grad(lambda w: ((w - 2) ** 2).sum())(weights)
      updates, moments = adam.update(grads, moments)
      weights = optax.apply_updates(weights, updates)
      last.write_bytes(serialization.to_bytes({"weights": weights, "moments": moments, "step": step + 1}))
messages:
  default:
    text: "`{restore}` has no target and gives plain dicts, so a resume crashes when the result is used as `{name}`"
    help: Pass the freshly built `{name}` as the target.
  optimizer:
    text: "`{restore}` has no target and gives plain dicts, so a resume crashes when the optimizer updates `{name}`"
    help: Pass a target with the freshly built `{name}` in it.
