"""RSM504: a distributed checkpoint is loaded into an empty template, or is never applied."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.statefulness import optimizer_has_state
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Value, descendants

NEEDS_RESUME = False
_APPLIED_BY_HAND = ("optimizer", "scheduler", "scaler")


def check(run: Run) -> Iterator[Hazard]:
    for load in run.timeline.events(Kind.LOAD):
        if "template" in load.traits and run.before(load) and run.trains:
            yield from list(_faults(run, load))[:1]


def _is_empty(run: Run, optimizer: State, taken: Event) -> bool:
    """Most optimizers have no state until their first step."""
    if optimizer.model is None or optimizer.has("state-from-start") or optimizer.defines("state_dict"):
        return False
    earlier = [each for each in run.timeline.about(optimizer.value, Kind.STEP, Kind.CAPTURE) if each.time <= taken.time]
    return not any(each.kind is Kind.STEP or "filled" in each.traits for each in earlier)


def _faults(run: Run, load: Event) -> Iterator[Hazard]:
    timeline = run.timeline
    for taken in timeline.events(Kind.CAPTURE):
        state = run.states.get(taken.subject or Value())
        in_template = any(taken.value in set(descendants(entry.value)) for entry in load.entries)
        if state is None or not in_template or state.hidden or state.role not in _APPLIED_BY_HAND:
            continue
        if state.role == "optimizer" and not timeline.possible(optimizer_has_state(run, state)):
            continue
        related = [(taken.place, "the template's entry is made here")]
        fields = {"name": state.name}
        if state.role == "optimizer" and _is_empty(run, state, taken):
            yield Hazard(load.place, fields, related=related, subject=state)
        elif not state.restored and state.active and not run.may_restore_unseen(state):
            yield Hazard(load.place, fields, "unapplied", related, subject=state)
    for state in run.with_role("optimizer", "model"):
        for event in state.restores:
            origin = run.checkpoints.origin(event.value or Value())
            if origin and origin.load is load and origin.keys in load.empty_keys:
                yield Hazard(load.place, {"name": state.name}, subject=state)
