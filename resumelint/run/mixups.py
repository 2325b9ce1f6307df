"""Where a resume takes a number of optimizer steps for one of batches, or the reverse."""

from collections.abc import Iterator

from resumelint.run.run import Run
from resumelint.run.skips import Skipping
from resumelint.run.units import Unit, Units
from resumelint.trace.events import Kind, Place
from resumelint.trace.values import Reach, Term, Value, descendants


def mixups(run: Run, units: Units) -> Iterator[tuple[Place, bool]]:
    """Each place, and whether the number there counts batches."""
    loader = units.loader
    skips = loader.skips if loader else []
    starts = [counter.initial for counter in run.counters if counter.role == "counter"]
    for part in (part for value in (*starts, *(skip.amount for skip in skips)) for part in descendants(value)):
        if isinstance(part, Term) and part.op == "*" and any(arg in units.factors for arg in part.args):
            counts = [arg for arg in part.args if arg not in units.factors and run.progress(arg)]
            if Unit.BATCHES in map(units.of, counts):
                yield _assigned(run, part), True
        elif isinstance(part, Term) and part.op in ("//", "%") and run.progress(part.args[0]):
            count, length = map(units.of, part.args)
            if count and length and count != length and loader and Reach(loader.is_length)(part.args[1]):
                yield run.timeline.trace.places.get(part) or _assigned(run, part), count is Unit.BATCHES
    for skip in skips:
        if units.of(skip.amount) is Unit.UPDATES and (skip.how is not Skipping.TEST or units.tests_batches(skip)):
            yield skip.place, False
    for counter in run.counters:
        own, given = units.of_counter(counter), units.of_stored(counter.initial)
        if own and given and own != given and counter.restored_at:
            yield counter.restored_at, given is Unit.BATCHES


def _assigned(run: Run, value: Value) -> Place:
    writes = (event for event in run.timeline.events(Kind.ASSIGN) if event.value and value in descendants(event.value))
    return next((write.place for write in writes), run.loop.place)
