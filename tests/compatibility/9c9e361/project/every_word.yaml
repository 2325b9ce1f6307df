# Every key, role, effect, trait and kind of attribute of format 1.
format: 1
library: words
newest: '2.0'
affected: {old-habit: '<1.5'}
harmless: [wordlog]
aliases: {words.inner.(a|b): words}
classes:
  words.Custom: {role: custom}
  words.Dataset: {role: dataset}
  words.Ema: {role: ema}
  words.Generator: {role: generator}
  words.Loader: {role: loader}
  words.Manager: {role: manager}
  words.Model: {role: model}
  words.Optimizer: {role: optimizer}
  words.Sampler: {role: sampler}
  words.Scaler: {role: scaler}
  words.Scheduler: {role: scheduler}
  words.Settings: {role: settings}
  words.Traits*:
    extends: torch.utils.data.DataLoader
    params: [dataset]
    use: {stateful: keep}
    attributes: {epoch: epoch, first_rank: first_rank, rank: rank, self: self, state: state, synchronised: synchronised}
    traits: [
      atomic, builds, drains, draws, draws-on-start, engine, filled, fixed-default-seed, folder,
      hides-sampler-state, in-place, iterable, keeps-position, live, memoryless, memoryless-at-step-size-one,
      module, namespace, needs-own-loader, offset, opens, ordered-by-epoch, passes-on, per-rank, picks, random,
      rank-first, rebuilds-loaders, refused, replays-sampler, rest-follows, returns-extra, rng, saver,
      saves-prepared, self-first, sets-own-epoch, sets-rate, shuffle-buffer, slice, state-from-start, stateful,
      stateless-without-momentum, stays-exhausted, steps-on-metric, stream, template, weights-only, wraps]
methods:
  take_a_step: step
functions:
  words.add_hook: {effect: add_hook, of: save}
  words.backward: backward
  words.build: {effect: build, of: words.Loader}
  words.capture: capture
  words.chain: chain
  words.copy: copy
  words.count: count
  words.cycle: cycle
  words.deepcopy: deepcopy
  words.delegate_load: delegate_load
  words.delegate_save: delegate_save
  words.draw: draw
  words.fields: fields
  words.fit: fit
  words.fit_managed: fit_managed
  words.fork_rng: fork_rng
  words.gather: gather
  words.handler: handler
  words.initialise: initialise
  words.join: join
  words.launch: launch
  words.lazy: lazy
  words.listing: listing
  words.load: load
  words.load_into: load_into
  words.load_registered: load_registered
  words.load_weights: load_weights
  words.mutate: mutate
  words.no_grad: no_grad
  words.note: {effect: note, of: noted}
  words.operator: operator
  words.partial: partial
  words.prepare: prepare
  words.rank: rank
  words.register: register
  words.rename: rename
  words.restore: restore
  words.same: same
  words.same_each: same_each
  words.save: save
  words.save_registered: save_registered
  words.save_weights: save_weights
  words.seed: seed
  words.serialise: serialise
  words.set_epoch: set_epoch
  words.show: show
  words.skip: skip
  words.step: step
  words.transform: transform
  words.use: use
  words.value: value
  words.write: write
