"""When something happens, in whose code, and from which entries of a checkpoint a value comes."""

from collections.abc import Iterable

import libcst as cst

from resumelint.run.states import State
from resumelint.run.training import Training
from resumelint.source.nodes import find_all
from resumelint.trace.events import Entry, Event, Kind, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import Object, Snapshot, Value


def any_of(run: Training, events: Iterable[Event]) -> Guard:
    """The condition under which one of the events happens."""
    return run.logic.any(event.guard for event in events)


def may_follow(run: Training, first: Event, second: Event) -> bool:
    return first.time < second.time and run.timeline.possible(first.guard, second.guard)


def building(state: State) -> Event | None:
    """The call that makes it, if that is in sight."""
    return state.value.built if isinstance(state.value, Object) else None


def are_one_object(run: Training, one: State, other: State) -> bool:
    """One call builds either, as when its receiver is one of two objects and it is walked for each."""
    first, second = building(one), building(other)
    if (first is None or second is None) and one.active and other.active:  # that call is not followed for one of them
        first, second = one.active[0], other.active[0]
    if first is None or second is None or run.timeline.possible(first.guard, second.guard):
        return False
    return [each.node for each in first.place.callers()] == [each.node for each in second.place.callers()]


def outlives_loop(run: Training, state: State) -> bool:
    built = building(state)
    return built is None or not run.inside(built)


def is_done_by(event: Event, state: State) -> bool:
    """It stands in one of the object's own methods."""
    return event.place.frame.receiver is state.value


def is_within(place: Place, *objects: Value) -> bool:
    """It is reached through a method of one of the objects."""
    return any(caller.frame.receiver in objects for caller in place.callers())


def happens_in(event: Event, call: Place) -> bool:
    """It is the doing of this call, or of one that it leads to."""
    return any(site.node is call.node and site.frame is call.frame for site in event.place.callers())


def is_after_block(event: Event, opening: Event) -> bool:
    """The opening stands in the head of a `with`, and the event outside that."""
    block = opening.place
    if not isinstance(block.statement, cst.With):
        return False
    sites = {site.node for site in event.place.callers()}
    return sites.isdisjoint(find_all(block.statement, cst.Call))


def asks_to_resume(run: Training, load: Event) -> bool:
    """An option that promises a resume names the file, or decides whether it is read."""
    return run.timeline.asks_to_resume(load, run.loop.guard)


def taken_at(save: Event, entry: Entry) -> Event:
    """When the entry's content is fixed, which may be before the save."""
    return entry.value.event if isinstance(entry.value, Snapshot) else save


def held_state(run: Training, entry: Entry) -> State | None:
    """The object whose state the entry is, as it was taken."""
    return run.states.get(entry.value.owner) if isinstance(entry.value, Snapshot) else None


def entries_behind(run: Training, value: Value | None) -> list[tuple[Event, Entry]]:
    """The saved entries that a value is computed from on a resume."""
    origins = run.checkpoints.origins(value)
    return [found for origin in origins if origin.keys for found in run.checkpoints.written(origin)]


def loads_behind(run: Training, restore: Event) -> list[Event]:
    return [origin.load for origin in run.checkpoints.origins(restore.value) if origin.load]


def is_moved(run: Training, save: Event) -> bool:
    """The saved file, or its folder, is renamed, or is copied after every save."""
    patterns = run.checkpoints.paths.patterns
    moves = filter(run.inside, run.timeline.events(Kind.RENAME, Kind.COPY))
    sure = [move for move in moves if move.kind is Kind.RENAME or run.timeline.follows(save.guard, move.guard)]
    moved = tuple(f"{source}/" for move in sure for source in patterns(move.subject))
    return any(f"{written}/".startswith(moved) for written in patterns(save.path))
