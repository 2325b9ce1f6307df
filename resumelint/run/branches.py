"""A script may resume from one of several checkpoints, and each way has to restore all of the state."""

from resumelint.run.context import any_of, loads_behind
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.run.stakes import at_stake
from resumelint.run.states import State
from resumelint.trace.events import Event
from resumelint.trace.values import Loaded


def branch_without(run: Run, state: State) -> Event | None:
    """A load that training goes on from, of a file that holds the state, and that excludes its restores."""
    timeline, read = run.timeline, [load for restore in state.restores for load in loads_behind(run, restore)]
    starts = [counter.initial for counter in run.counters if counter.role == "counter"] if read else []
    origins = (origin for start in starts for origin in run.checkpoints.origins(start) if origin.keys)
    own = [root.event for root in run.loaded if read and isinstance(root, Loaded) and _is_its_file(run, root, state)]
    for load in (load for load in (*own, *(origin.load for origin in origins)) if load and load not in read):
        holding = [entry.guard for save, entry in state.saves if save in run.checkpoints.sources(load.value)]
        is_apart = not timeline.possible(load.guard, any_of(run, [*state.restores, *read]))
        is_used = timeline.possible(load.guard, run.loop.guard, any_of(run, state.active), run.logic.any(holding))
        if is_apart and is_used and at_stake(run, state) and not run.unseen.may_restore(state):
            return None if run.unseen.holds(load.value or state.value) else load
    return None


def _is_its_file(run: Run, root: Loaded, state: State) -> bool:
    """It is the very file that the loop saves the state to, and more than the weights is read from it."""
    is_same = any(run.checkpoints.match(root, save) is Match.YES for save, _ in state.saves if run.inside(save))
    return is_same and len(run.checkpoints.keys_taken(root)) > 1
