"""Where a scheduler's steps fall, relative to the saves and the restore."""

from resumelint.run.context import any_of, is_done_by, taken_at
from resumelint.run.run import Run
from resumelint.run.statefulness import is_memoryless, is_moved_on, scheduler_has_state
from resumelint.run.states import State
from resumelint.trace.events import Entry, Event, Kind


def resumes_as_loaded(run: Run, scheduler: State) -> bool:
    """Its position counts, and the script neither steps it nor sets that position after loading it."""
    for event in filter(run.before, run.timeline.about(scheduler.value, Kind.STEP, Kind.STORE)):
        if event.kind is Kind.STEP or (event.time > scheduler.restores[-1].time and not is_done_by(event, scheduler)):
            return False
    counts = bool(scheduler_has_state(run, scheduler)) or is_memoryless(run, scheduler)
    return counts and not is_moved_on(run, scheduler)


def step_missed_by(run: Run, scheduler: State, save: Event, entry: Entry) -> Event | None:
    """Its step of the same turn, if the save comes between the optimizer's step and that, and is not written again."""
    if save not in run.resume_saves or not save.loops or save.interrupts:
        return None
    timeline, written, taken, turn = run.timeline, run.checkpoints.paths.written, taken_at(save, entry), save.loops[-1]
    steps = (step for step in timeline.about(scheduler.value, Kind.STEP) if turn in step.loops[-1:])
    step = next((each for each in steps if timeline.possible(each.guard, save.guard)), None)
    earlier = (each for each in run.updates if each.kind is Kind.STEP and turn in each.loops and each.time < taken.time)
    updated = any(timeline.possible(each.guard, save.guard) for each in earlier)
    if step is None or not updated or step.time < taken.time:
        return None
    later = [other for other, held in scheduler.saves if turn in other.loops and taken_at(other, held).time > step.time]
    again = any_of(run, (other for other in later if set(written(save)) & set(written(other))))
    return None if timeline.follows(save.guard, again) else step


def rate_is_set_again(run: Run, scheduler: State) -> bool:
    """Between the scheduler's restore and the first update, something writes the rate."""
    steps = [event for event in run.updates if event.kind is Kind.STEP] or run.updates
    rates = [event for event in run.timeline.events(Kind.STORE) if event.name == "lr"]
    rates += run.timeline.about(scheduler.value, Kind.STEP)
    return any(scheduler.restores[-1].time < event.time < step.time for step in steps[:1] for event in rates)
