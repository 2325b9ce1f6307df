"""RSM309: the checkpoint precedes that turn's scheduler step, so each resume lags by one."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.lags import lags
from resumelint.run.run import Run
from resumelint.run.statefulness import is_memoryless, is_moved_on, scheduler_has_state
from resumelint.run.states import State
from resumelint.trace.events import Entry, Event, Kind, Place
from resumelint.trace.values import Snapshot


def check(run: Run) -> Iterator[Hazard]:
    for scheduler in run.with_role("scheduler"):
        if not scheduler.restores or _is_moved_on_resume(run, scheduler):
            continue
        origins = [origin for restore in scheduler.restores for origin in run.checkpoints.origins(restore.value)]
        read = {save for origin in origins for save in run.checkpoints.sources(origin.root)}
        for save, entry in (each for each in scheduler.saves if each[0] in read or not read):
            step = _step_after(run, scheduler, save, entry)
            if step and _moves_on(run, save) and not _is_replaced(run, scheduler, save, step):
                related = [(step.place, f"`{scheduler.name}` steps here, after the save")]
                place = _beside(save.place, step.place)
                yield Hazard(place, {"name": scheduler.name}, related=related, subject=scheduler, detail=(save, step))
                break


def _is_moved_on_resume(run: Run, scheduler: State) -> bool:
    """The script steps it, or sets its position, after loading it; or it is stepped with the number itself."""
    restored = scheduler.restores[-1].time
    for event in filter(run.before, run.timeline.about(scheduler.value, Kind.STEP, Kind.STORE)):
        if event.kind is Kind.STEP or (event.time > restored and event.place.frame.receiver is not scheduler.value):
            return True
    return is_moved_on(run, scheduler) or not (scheduler_has_state(run, scheduler) or is_memoryless(run, scheduler))


def _step_after(run: Run, scheduler: State, save: Event, entry: Entry) -> Event | None:
    """The step of the same turn, if the optimizer's step comes before the save and the scheduler's after it."""
    if save not in run.resume_saves or not save.loops or save.interrupts:
        return None
    taken, turn = entry.value.event.time if isinstance(entry.value, Snapshot) else save.time, save.loops[-1]
    steps = [
        step
        for step in run.timeline.about(scheduler.value, Kind.STEP)
        if step.loops[-1:] == (turn,) and run.timeline.possible(step.guard, save.guard)
    ]
    updated = any(turn in each.loops and each.time < taken for each in run.updates if each.kind is Kind.STEP)
    return steps[0] if updated and steps and steps[0].time > taken else None


def _is_replaced(run: Run, scheduler: State, save: Event, step: Event) -> bool:
    """Right after the step, the same file is written again."""
    paths = run.checkpoints.paths
    later = [
        other
        for other, entry in scheduler.saves
        if step.loops[-1] in other.loops
        and (entry.value.event.time if isinstance(entry.value, Snapshot) else other.time) > step.time
        and set(paths.written(save)) & set(paths.written(other))
    ]
    return bool(later) and run.timeline.follows(save.guard, run.logic.any(other.guard for other in later))


def _beside(save: Place, step: Place) -> Place:
    """The call that leads to the save, in the function that the step is reached from too."""
    frames = [place.frame for place in step.callers()]
    return next((place for place in save.callers() if place.frame in frames), save)


def _moves_on(run: Run, save: Event) -> bool:
    """The resume starts with the next turn. If it runs the saved turn again, that turn's step is made after all."""
    return all(lag.turns >= 0 for counter in run.counters for lag in lags(counter) if lag.save is save)
