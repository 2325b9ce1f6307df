"""RSM504: a distributed checkpoint is loaded into an empty template, or is never applied."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.statefulness import optimizer_has_state
from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import Value, descendants
from resumelint.rule import Hazard

NEEDS_RESUME = False
_APPLIED_BY_HAND = ("optimizer", "scheduler", "scaler")


def check(run: Run) -> Iterator[Hazard]:
    for load in run.scene.events(Kind.LOAD):
        if "template" in load.traits and run.before(load) and run.trains:
            yield from list(_faults(run, load))[:1]


def _is_empty(run: Run, optimizer: Thing, taken: Event) -> bool:
    """Most optimizers have no state until their first step."""
    if optimizer.model is None or optimizer.has("state-from-start") or optimizer.defines("state_dict"):
        return False
    earlier = [each for each in run.scene.about(optimizer.value, Kind.STEP, Kind.CAPTURE) if each.time <= taken.time]
    return not any(each.kind is Kind.STEP or "filled" in each.traits for each in earlier)


def _faults(run: Run, load: Event) -> Iterator[Hazard]:
    scene = run.scene
    for taken in scene.events(Kind.CAPTURE):
        thing = run.things.get(taken.subject or Value())
        in_template = any(taken.value in set(descendants(entry.value)) for entry in load.entries)
        if thing is None or not in_template or thing.hidden or thing.role not in _APPLIED_BY_HAND:
            continue
        if thing.role == "optimizer" and not scene.possible(optimizer_has_state(run, thing)):
            continue
        related = [(taken.place, "the template's entry is made here")]
        fields = {"name": thing.name}
        if thing.role == "optimizer" and _is_empty(run, thing, taken):
            yield Hazard(load.place, fields, related=related, subject=thing)
        elif not thing.restored and thing.active and not run.may_restore_unseen(thing):
            yield Hazard(load.place, fields, "unapplied", related, subject=thing)
    for thing in run.with_role("optimizer", "model"):
        for event in thing.restores:
            origin = run.checkpoints.origin(event.value or Value())
            if origin and origin.load is load and origin.keys in load.empty_keys:
                yield Hazard(load.place, {"name": thing.name}, subject=thing)
