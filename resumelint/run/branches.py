"""A script may resume from one of several checkpoints, and each way has to restore all of the state."""

from resumelint.run.context import any_of, loads_behind
from resumelint.run.run import Run
from resumelint.run.stakes import at_stake
from resumelint.run.states import State
from resumelint.trace.events import Event


def branch_without(run: Run, state: State) -> Event | None:
    """A load that gives training its progress, from a file that holds the state, and that excludes its restores."""
    timeline, read = run.timeline, [load for restore in state.restores for load in loads_behind(run, restore)]
    starts = [counter.initial for counter in run.counters if counter.role == "counter"] if read else []
    origins = (origin for start in starts for origin in run.checkpoints.origins(start) if origin.keys)
    for load in (origin.load for origin in origins if origin.load and origin.load not in read):
        holding = [entry.guard for save, entry in state.saves if save in run.checkpoints.sources(load.value)]
        is_apart = not timeline.possible(load.guard, any_of(run, [*state.restores, *read]))
        is_used = timeline.possible(load.guard, run.loop.guard, any_of(run, state.active), run.logic.any(holding))
        if is_apart and is_used and at_stake(run, state) and not run.unseen.may_restore(state):
            return None if run.unseen.holds(load.value or state.value) else load
    return None
