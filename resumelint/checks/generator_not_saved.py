"""RSM203: an explicit generator drives training and is neither saved nor reseeded."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import effective_draws, is_reseeded, order_is_lost, replays_from_start, start_seeds
from resumelint.checks._state import is_missing, missing
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import Object, Value

YIELDS_TO = ("RSM111", "RSM202")


def check(run: Run) -> Iterator[Hazard]:
    for generator in run.with_role("generator"):
        value = generator.value
        if not is_missing(run, generator) or is_reseeded(run, value) or not isinstance(value, Object):
            continue
        # Unseeded, it gives fresh numbers after a resume, which is as good.
        if not start_seeds(run, value) and not generator.has("fixed-default-seed"):
            continue
        draws = [draw for draw in effective_draws(run, value) if not _replayed(run, draw)]
        guard = run.logic.any([*(draw.guard for draw in draws), *_orders(run, value)])
        if run.timeline.possible(guard, run.resuming):
            hazard = missing(run, generator, run.timeline.all(value.built.guard, run.resuming))
            hazard.detail = draws
            yield hazard


def _replayed(run: Run, draw: Event) -> bool:
    """The resume draws it again, while it finds its place in the data."""
    in_data = bool(draw.modes & {"data", "generator"})
    if in_data and any(replays_from_start(run, loader) or loader.hidden for loader in run.loaders):
        return True
    earlier = (each for each in run.timeline.about(draw.subject or Value(), Kind.DRAW) if run.before(each))
    return any(run.progress(loop.limit) for each in earlier for loop in each.loops)


def _orders(run: Run, generator: Value) -> Iterator[Guard]:
    """A loader shuffles with it. With mid-epoch saves, saving it is no cure, and other rules speak."""
    for loader in run.loaders:
        for shuffle in loader.shuffles:
            if (
                shuffle.generator is generator
                and loader.repeats
                and not (loader.mid_saves or loader.skips or loader.hidden)
            ):
                yield order_is_lost(run, loader, shuffle)
