"""Runs whose checkpoint is a tree of values, which a restore gives back in place of changing an object."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from resumelint.run.checkpoints import Origin
from resumelint.run.context import asks_to_resume
from resumelint.run.run import Run
from resumelint.run.statefulness import optimizer_has_moments
from resumelint.run.states import State, contents
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.values import Lineage, Loaded, Value, owners


class Untyped(NamedTuple):
    load: Event
    use: Event
    """The restore or the note that takes its plain dicts for typed state."""
    name: str
    state: State | None


def keeps_trees(run: Run) -> bool:
    """Its state is values that the loop rebinds, or is saved and restored as a tree."""
    events = run.timeline.events(Kind.SAVE, Kind.LOAD)
    is_by_library = any(each.model and each.model.effect in ("save_tree", "load_tree") for each in events)
    return is_by_library or any(isinstance(value, Lineage) for value in run.states)


def is_asked_by_target(run: Run, read: Place) -> bool:
    """The key is not read by the script, but by the restore at this place as it fills its target."""
    return any("target" in each.modes and each.place.node is read.node for each in run.timeline.events(Kind.READ))


def untyped_loads(run: Run) -> Iterator[Untyped]:
    """The loads without a target whose result training then uses as a record, or as an optimizer's state."""
    uses: list[tuple[Event, str, State | None]] = [
        (note, note.cell.name if note.cell else "", None)
        for note in run.timeline.notes("taken-for-record")
        if run.inside(note)
    ]
    for state in run.with_role("optimizer"):
        if run.timeline.possible(optimizer_has_moments(run, state)):
            uses += [(each, state.name, state) for each in state.restores if each.name == "untyped"]
    seen = set()
    for use, name, optimizer in uses:
        *_, root = owners(use.value or Value())
        if isinstance(root, Loaded) and root not in seen and run.timeline.possible(use.guard, run.resuming):
            seen.add(root)
            yield Untyped(root.event, use, name, optimizer)


def _is_resume_file(run: Run, origin: Origin) -> bool:
    is_own = origin.root in run.loaded or run.checkpoints.is_own(origin.root)
    return is_own or (origin.load is not None and asks_to_resume(run, origin.load))


def states_in_result(run: Run, result: Value) -> list[State]:
    """The saved state that a tree, or a single value, from the run's own checkpoint holds a copy of."""
    origins = [origin for part in contents(result) if (origin := run.checkpoints.origin(part))]
    own = [each for each in origins if _is_resume_file(run, each)] if origins and keeps_trees(run) else []
    entries = {entry for origin in own if origin.keys for _, entry in run.checkpoints.written(origin)}
    whole = {save for origin in own if not origin.keys for save in run.checkpoints.sources(origin.root)}
    return [each for each in run.states.values() if any(e in entries or save in whole for save, e in each.saves)]
