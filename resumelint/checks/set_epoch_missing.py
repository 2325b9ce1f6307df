"""RSM204: a sampler whose order depends on `set_epoch` does not get the right epoch."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from resumelint.checks._words import about, built_here
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.positions import replays_from_start
from resumelint.run.run import Run
from resumelint.run.samplers import may_get_new_order, may_give_restored_epoch, ordered_by_epoch
from resumelint.run.states import State
from resumelint.trace.events import Kind
from resumelint.trace.logic import Guard


def check(run: Run) -> Iterator[Hazard]:
    for loader in (each for each in run.loaders if each.repeats and not (run.managed or each.hidden)):
        for guard, sampler in loader.samplers + loader.datasets:
            guard = run.timeline.all(guard, loader.guard, run.resuming, ordered_by_epoch(run, sampler))
            guard = run.logic.without(guard, sampler.escape.guard) if sampler.escape else guard
            if guard and (hazard := _fault(run, loader, sampler, guard)):
                yield hazard


def _fault(run: Run, loader: Loader, sampler: State, guard: Guard) -> Hazard | None:
    hazard, loop = partial(about, sampler, related=[built_here(sampler)], detail=loader), loader.passes[0].taken.place
    calls = [
        call for call in run.timeline.about(sampler.value, Kind.SET_EPOCH) if run.timeline.possible(call.guard, guard)
    ]
    is_managed = loader.manager_has("sets-own-epoch")
    if not calls and not is_managed:
        # Only a sampler with state could get its epoch from the checkpoint.
        never = replace(
            hazard(loop, "never"), severity="warning", involves_checkpoint=sampler.defines("load_state_dict")
        )
        return None if may_get_new_order(run, loader, sampler, guard) else never
    if not any(counter.restored for counter in run.counters if counter.role == "counter"):
        return None  # the epoch count itself starts over, which is RSM401's finding
    timely = [call for call in calls if all(call.time < each.opened.time for each in loader.passes)]
    if not timely and not is_managed:
        return hazard(calls[0].place, "late")
    if replays_from_start(run, loader):
        return None
    if is_managed:
        return (
            None
            if loader.epoch_settings(loader.state.value)
            else hazard(calls[0].place if calls else loop, "overwritten")
        )
    return None if any(may_give_restored_epoch(run, call) for call in timely) else hazard(timely[-1].place, "restarts")
