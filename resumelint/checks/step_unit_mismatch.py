"""RSM403: optimizer steps are used as batches, or the reverse, under gradient accumulation."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.units import BATCHES, Units
from resumelint.trace.events import Kind, Place
from resumelint.trace.values import Reach, Term, Value, descendants


def check(run: Run) -> Iterator[Hazard]:
    loaders: list[Loader | None] = [*run.loaders] or [None]
    for loader in loaders:
        units = Units(run, loader)
        if not units.factors:
            continue
        place = next(_mismatches(run, loader, units), None)
        if place:
            factor = run.timeline.name(units.factors[0]) or "the accumulation factor"
            yield Hazard(place[0], {"factor": factor}, place[1], [(run.updates[-1].place, "the optimizer steps here")])


def _mismatches(run: Run, loader: Loader | None, units: Units) -> Iterator[tuple[Place, str]]:
    skips = loader.skips if loader else []
    starts = [counter.initial for counter in run.counters if counter.role == "counter"]
    for value in [*starts, *(skip.amount for skip in skips)]:
        for part in descendants(value):
            if isinstance(part, Term) and part.op == "*" and any(arg in units.factors for arg in part.args):
                counts = [arg for arg in part.args if arg not in units.factors and run.progress(arg)]
                if any(units.of(count) == BATCHES for count in counts):
                    yield _assigned(run, part), "batches"
            elif isinstance(part, Term) and part.op in ("//", "%") and run.progress(part.args[0]):
                count, length = map(units.of, part.args)
                if count and length and count != length and loader and Reach(loader.is_length)(part.args[1]):
                    yield (
                        run.timeline.trace.places.get(part) or _assigned(run, part),
                        "batches" if count == BATCHES else "default",
                    )
    for skip in skips:
        if units.of(skip.amount) not in (None, BATCHES) and (skip.how != "test" or units.tests_batches(skip)):
            yield skip.place, "default"
    for counter in run.counters:
        own, given = units.of_counter(counter), units.of_stored(counter.initial)
        if own and given and own != given and counter.restored_at:
            yield counter.restored_at, "batches" if given == BATCHES else "default"


def _assigned(run: Run, value: Value) -> Place:
    writes = [event for event in run.timeline.events(Kind.ASSIGN) if event.value and value in descendants(event.value)]
    return writes[0].place if writes else run.loop.place
