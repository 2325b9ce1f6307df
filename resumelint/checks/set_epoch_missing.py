"""RSM204: a sampler whose order depends on `set_epoch` does not get the right epoch."""

from dataclasses import replace

from resumelint.checks._hazards import Hazards, about, built_here
from resumelint.run.context import any_of
from resumelint.run.loaders import Loader
from resumelint.run.pipelines import restarted_stages
from resumelint.run.positions import replays_from_start
from resumelint.run.run import Run
from resumelint.run.samplers import is_told_or_rebuilt, may_get_new_order, may_give_restored_epoch, ordered_by_epoch
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import Guard


def check(run: Run) -> Hazards:
    for loader in (each for each in run.loaders if each.repeats and not (run.managed or each.hidden)):
        for stage in restarted_stages(run, loader):
            yield about(
                loader.state, stage.built.place, "counted", detail=(loader, stage), stage=stage.built.place.callee
            )
        for guard, sampler in loader.samplers + loader.datasets:
            guard = run.timeline.all(guard, loader.guard, run.resuming, ordered_by_epoch(run, sampler))
            guard = run.logic.without(guard, sampler.escape.guard) if sampler.escape else guard
            if is_told_or_rebuilt(run, loader, sampler, guard):
                continue
            calls = run.timeline.about(sampler.value, Kind.SET_EPOCH)
            calls = [call for call in calls if run.timeline.possible(call.guard, guard)]
            hazard = about(sampler, loader.passes[0].taken.place, related=[built_here(sampler)], detail=loader)
            if guard and (calls or loader.manager_has("sets-own-epoch")):
                if fault := _wrong_epoch(run, loader, calls):
                    setting = _when_late(run, loader, fault[1], guard) if fault[0] == "late" else ""
                    yield replace(hazard, variant=fault[0], place=fault[1].place, setting=setting)
            elif guard and not may_get_new_order(run, loader, sampler, guard):
                # Only a sampler with state could get its epoch from the checkpoint.
                has_state = sampler.defines("load_state_dict")
                yield replace(hazard, variant="never", severity="warning", involves_checkpoint=has_state)


def _when_late(run: Run, loader: Loader, call: Event, guard: Guard) -> str:
    """The setting under which training takes from an iterator that is older than the call."""
    early = any_of(run, (each.taken for each in loader.passes if each.opened.time < call.time))
    return run.timeline.setting(run.timeline.all(early, guard), guard)


def _wrong_epoch(run: Run, loader: Loader, calls: list[Event]) -> tuple[str, Event] | None:
    if not any(counter.restored for counter in run.counters if counter.role == "counter"):
        return None  # the epoch count itself starts over, which is RSM401's finding
    if loader.manager_has("sets-own-epoch"):
        is_right = bool(loader.epoch_settings(loader.state.value)) or replays_from_start(run, loader)
        return None if is_right else ("overwritten", calls[0] if calls else loader.passes[0].taken)
    timely = [call for call in calls if all(call.time < each.opened.time for each in loader.passes)]
    if not timely:
        return "late", calls[0]
    is_right = replays_from_start(run, loader) or any(may_give_restored_epoch(run, call) for call in timely)
    return None if is_right else ("restarts", timely[-1])
