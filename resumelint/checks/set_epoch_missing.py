"""RSM204: a sampler whose order depends on `set_epoch` does not get the right epoch."""

from __future__ import annotations

import re
from collections.abc import Iterator

from resumelint.checks._random import replays_from_start
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.states import State, contents
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import Choice, Object, Term, Value, constant, descendants


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        if not loader.repeats or run.managed or loader.hidden:
            continue
        for guard, sampler in loader.samplers + loader.datasets:
            guard = run.timeline.all(guard, loader.guard, run.resuming, _ordered_by_epoch(run, sampler))
            guard = run.logic.without(guard, sampler.escape.guard) if sampler.escape else guard
            if guard and (hazard := _fault(run, loader, sampler, guard)):
                hazard.fields, hazard.subject, hazard.detail = {"name": sampler.name}, sampler, loader
                hazard.related = [(sampler.built, f"`{sampler.name}` is built here")]
                yield hazard


def _ordered_by_epoch(run: Run, sampler: State) -> Guard:
    if sampler.defines("set_epoch") and isinstance(sampler.value, Object):
        stored = re.findall(r"\.(\w+) = ", run.method_text(sampler.value, "set_epoch"))
        reads = any(f".{name}" in run.method_text(sampler.value, "__iter__") for name in stored)
        moves = any(event.name in stored and _bypasses_set_epoch(event, sampler) for event in run.events(Kind.STORE))
        draws = any(event.place.frame.receiver is sampler.value for event in run.events(Kind.DRAW))
        return ALWAYS if reads and draws and not moves and not _gets_epoch_back(run, sampler, stored) else NEVER
    if sampler.has("ordered-by-epoch") and sampler.arguments_known:
        return run.timeline.true(sampler.argument("shuffle"), default=True)
    return NEVER


def _gets_epoch_back(run: Run, sampler: State, attributes: list[str]) -> bool:
    text = run.method_text(sampler.value, "load_state_dict") if isinstance(sampler.value, Object) else ""
    return sampler.restored and (
        not text or any(word in text for word in (*attributes, "set_epoch", "setattr", "update"))
    )


def _bypasses_set_epoch(store: Event, sampler: State) -> bool:
    """The sampler counts its own passes, or the loop writes its attribute."""
    return "data" in store.modes or (store.subject is sampler.value and store.place.frame.receiver is not sampler.value)


def _fault(run: Run, loader: Loader, sampler: State, guard: Guard) -> Hazard | None:
    timeline, loop = run.timeline, loader.passes[0].taken.place
    calls = [call for call in timeline.about(sampler.value, Kind.SET_EPOCH) if timeline.possible(call.guard, guard)]
    if loader.manager_has("sets-own-epoch"):
        if loader.epoch_settings(loader.state.value) or replays_from_start(run, loader) or _epochs_restart(run, loader):
            return None
        return Hazard(calls[0].place if calls else loop, variant="overwritten")
    if not calls:
        others = [call for call in run.events(Kind.SET_EPOCH) if _may_reach_sampler(run, loader, call)]
        # A sampler that is made anew over each epoch's own data has no order to repeat.
        fresh = any(map(timeline.varies, getattr(sampler.value, "args", ())))
        if others or fresh or _is_set_for_all_we_know(run, sampler, guard):
            return None
        # Only a sampler with state could get its epoch from the checkpoint.
        return Hazard(loop, variant="never", severity="warning", involves_checkpoint=sampler.defines("load_state_dict"))
    first = min(loader.passes, key=lambda each: each.opened.time).opened
    timely = [call for call in calls if call.time < first.time]
    if not timely:
        return None if _epochs_restart(run, loader) else Hazard(calls[0].place, variant="late")
    epochs = [call.value for call in timely if not run.counts_from_resume(call.value)]
    if any(run.restores_into(epoch) or _is_unseen(run, epoch) for epoch in epochs):
        return None
    if _epochs_restart(run, loader) or replays_from_start(run, loader):
        return None
    return Hazard(timely[-1].place, variant="restarts")


def _is_set_for_all_we_know(run: Run, sampler: State, guard: Guard) -> bool:
    """It is set under other settings, and a test that was too intricate to follow may tie the two together."""
    intricate = any(isinstance(atom.term.args[0], Choice) for atom in run.timeline.tests(guard, run.resuming))
    return intricate and bool(run.timeline.about(sampler.value, Kind.SET_EPOCH))


def _may_reach_sampler(run: Run, loader: Loader, call: Event) -> bool:
    """It is made on the loader, or on something that we cannot identify and that is no part of its dataset."""
    subject, loader_state = call.subject, loader.state
    if subject is loader_state.value:
        return True
    datasets = {each for value in run.timeline.values(loader_state.argument("dataset")) for each in contents(value)}
    within = any(place.frame.receiver in datasets for place in call.place.callers())
    # The batch sampler that a loader makes for itself has no such method, so this call stands under a `hasattr`.
    is_own = (
        isinstance(subject, Term) and constant(subject.args[-1]) == "batch_sampler" and subject.args[0] in run.states
    )
    return (
        subject not in run.states
        and subject not in datasets
        and not within
        and not is_own
        and run.timeline.possible(call.guard, loader.guard)
    )


def _epochs_restart(run: Run, loader: Loader) -> bool:
    """The epoch count itself starts over, which is RSM401's finding."""
    return not any(counter.restored for counter in run.counters if counter.role == "counter")


def _is_unseen(run: Run, epoch: Value | None) -> bool:
    return epoch is None or any(run.is_unknown(part) for part in descendants(epoch))
