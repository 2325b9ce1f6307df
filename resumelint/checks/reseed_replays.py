"""RSM205: a constant seed, and batches drawn from a global generator that is not restored."""

from collections.abc import Iterator

from resumelint.checks._words import about, read_here
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.randomness import (
    batch_picks,
    is_reseeded,
    may_differ_by_launch,
    orders_from,
    start_seeds,
)
from resumelint.run.run import Run

YIELDS_TO = ("RSM111", "RSM206", "RSM305", "RSM306")


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for rng in run.with_role("rng"):
        seeds = start_seeds(run, rng.value)
        if (
            not seeds
            or may_differ_by_launch(seeds[-1])
            or rng.restores
            or is_reseeded(run, rng)
            or run.unseen.restores_all
        ):
            continue
        ways = [
            (loader.state.built, orders_from(run, loader, rng.value)) for loader in run.loaders if _replays(run, loader)
        ]
        ways += [(draw.place, draw.guard) for draw in batch_picks(run, rng.value)]
        if ways := [(place, guard) for place, guard in ways if timeline.possible(guard, seeds[-1].guard, run.resuming)]:
            when = timeline.all(run.logic.any(guard for _, guard in ways), seeds[-1].guard, run.resuming)
            related = [(ways[0][0], "batches are drawn here"), read_here(run)]
            yield about(rng, seeds[-1].place, related=related, setting=timeline.setting(when, run.resuming))


def _replays(run: Run, loader: Loader) -> bool:
    # A lost position has its own finding, whose cure keeps the order too.
    between_epochs = not loader.mid_saves or (loader.repeats and len(loader.mid_saves) < len(run.resume_saves))
    return between_epochs and loader.position_kept.no
