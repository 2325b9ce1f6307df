"""RSM504: a distributed checkpoint is loaded into an empty template, or is never applied."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import (
    Value,
    descendants,
)
from resumelint.checks._state import (
    optimizer_has_state,
)
from resumelint.rule import Hazard

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    for load in run.scene.events(Kind.LOAD):
        if "template" in load.traits and run.before(load) and run.trains:
            yield from list(_faults(run, load))[:1]


def _faults(run: Run, load: Event) -> Iterator[Hazard]:
    scene = run.scene
    for taken in scene.events(Kind.CAPTURE):
        optimizer = run.things.get(taken.subject or Value())
        in_template = any(taken.value in descendants(entry.value) for entry in load.entries)
        if optimizer is None or optimizer.role != "optimizer" or not in_template or optimizer.hidden:
            continue
        if not scene.possible(optimizer_has_state(run, optimizer)):
            continue
        related = [(taken.place, "the template's entry is made here")]
        fields = {"name": optimizer.name}
        filled = any(event.time < load.time for event in scene.about(optimizer.value, Kind.STEP)) or any(
            "filled" in each.traits and each.time <= taken.time for each in scene.about(optimizer.value, Kind.CAPTURE)
        )
        if not filled and optimizer.model is not None and not optimizer.defines("state_dict"):
            yield Hazard(load.place, fields, related=related, subject=optimizer)
        elif not optimizer.restored and load.value not in run.escaped:
            yield Hazard(load.place, fields, "unapplied", related, subject=optimizer)
    for thing in run.with_role("optimizer", "model"):
        for event in thing.restores:
            origin = run.checkpoints.origin(event.value or Value())
            if origin and origin.load is load and origin.keys in load.empty_keys:
                yield Hazard(load.place, {"name": thing.name}, subject=thing)
