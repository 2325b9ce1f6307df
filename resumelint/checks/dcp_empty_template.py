"""RSM504: a distributed checkpoint is loaded into an empty template, or is never applied."""

from itertools import islice

from resumelint.checks._hazards import Hazards, about
from resumelint.run.keys import template_entries
from resumelint.run.run import Run
from resumelint.run.stakes import LIBRARY_STATE
from resumelint.run.statefulness import optimizer_has_state
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind

NEEDS_RESUME = False


def check(run: Run) -> Hazards:
    for load in run.timeline.events(Kind.LOAD):
        if "template" in load.traits and run.before(load) and run.trains:
            yield from islice(_faults(run, load), 1)


def _faults(run: Run, load: Event) -> Hazards:
    for state, taken in template_entries(run, load):
        is_optimizer = state.role == "optimizer"
        if state.hidden or state.role not in LIBRARY_STATE:
            continue
        if is_optimizer and not run.timeline.possible(optimizer_has_state(run, state)):
            continue
        related = [(taken.place, "the template's entry is made here")]
        if is_optimizer and _is_empty(run, state, taken):
            yield about(state, load.place, "default", related)
        elif state.active and run.restored(state).no:
            yield about(state, load.place, "unapplied", related)
    for state in run.with_role("optimizer", "model"):
        origins = (run.checkpoints.origin(event.value) for event in state.restores if event.value)
        if any(origin and origin.load is load and origin.keys in load.empty_keys for origin in origins):
            yield about(state, load.place)


def _is_empty(run: Run, optimizer: State, taken: Event) -> bool:
    """Most optimizers have no state until their first step."""
    if optimizer.model is None or optimizer.has("state-from-start") or optimizer.defines("state_dict"):
        return False
    earlier = [each for each in run.timeline.about(optimizer.value, Kind.STEP, Kind.CAPTURE) if each.time <= taken.time]
    return not any(each.kind is Kind.STEP or "filled" in each.traits for each in earlier)
