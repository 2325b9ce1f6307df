"""Loads that put the checkpoint of every process on the GPU of the one that wrote it."""

from collections.abc import Iterator
from dataclasses import dataclass

from resumelint.run.context import loads_behind
from resumelint.run.devices import device_numbers, moves_of
from resumelint.run.orphans import holds
from resumelint.run.paths import shape
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event
from resumelint.trace.values import Rank, Reach, Snapshot, Value, constant, descendants


@dataclass(frozen=True)
class Crowding:
    load: Event
    save: Event
    move: Event


def crowding_loads(run: Run) -> Iterator[Crowding]:
    """Only the loads of an optimizer count: every process needs those, while weights may be sent from the first."""
    timeline = run.timeline
    wrapped = {each.subject for each in timeline.notes("wrapped")}
    if run.managed or not timeline.notes("several-processes"):
        return
    for network in (each for each in run.with_role("model") if each.value in wrapped):
        optimizers = [each for each in run.with_role("optimizer") if each.restores and holds(each, network.value)]
        for move in moves_of(run, network) if optimizers else ():
            if numbers := device_numbers(run, move):
                for optimizer in optimizers:
                    yield from _shared_loads(run, optimizer, move, numbers)


def _shared_loads(run: Run, optimizer: State, move: Event, numbers: set[Value]) -> Iterator[Crowding]:
    timeline = run.timeline
    own = Reach(lambda value: value in numbers or isinstance(value, Rank))
    for load in (load for restore in optimizer.restores for load in loads_behind(run, restore)):
        if not _is_unmapped(run, load, move) or own(load.path) or timeline.depends(load.guard, own, run.loop.guard):
            continue
        saves = [(save, entry) for save, entry in optimizer.saves if save in run.checkpoints.sources(load.value)]
        if saves and all(_is_left_on_device(run, entry.value) and _is_shared(run, save, own) for save, entry in saves):
            yield Crowding(load, saves[0][0], move)


def _is_unmapped(run: Run, load: Event, move: Event) -> bool:
    if load.model is None or "map_location" not in load.model.params or load.args is None or load.args.spread:
        return False
    timeline = run.timeline
    location = (load.given or {}).get("map_location", timeline.none)
    return timeline.values(location, load.guard) == [timeline.none] and timeline.possible(load.guard, move.guard)


def _is_left_on_device(run: Run, written: Value) -> bool:
    """It is the state as it was taken, and the script brings no state to the CPU."""
    fetched = (part for note in run.timeline.notes("fetched") for part in descendants(note.subject or Value()))
    return isinstance(written, Snapshot) and not any(isinstance(part, Snapshot) for part in fetched)


def _is_shared(run: Run, save: Event, own: Reach) -> bool:
    """All processes write one file, or a test picks out the first of them."""
    timeline = run.timeline
    tests = [atom.term for atom in timeline.tests(save.guard, run.loop.guard) if not timeline.varies(atom.term)]
    is_first = any(own(test) or (test.op == "==" and constant(test.args[-1]) == 0) for test in tests)
    is_spelt_out = not any("*" in shape(pattern) for pattern in run.checkpoints.paths.patterns(save.path))
    return not own(save.path) and (is_first or is_spelt_out)
