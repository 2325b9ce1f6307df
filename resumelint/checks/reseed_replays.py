"""RSM205: a constant seed, and batches drawn from a global generator that is not restored."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import effective_draws, is_reseeded, order_is_lost, start_seeds
from resumelint.checks._state import load_place
from resumelint.checks.hazard import Hazard
from resumelint.run.paths import is_clock
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import DictValue, Value, descendants, is_term

YIELDS_TO = ("RSM111", "RSM206", "RSM305", "RSM306")


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for rng in run.with_role("rng"):
        seeds = start_seeds(run, rng.value)
        if not seeds or rng.restores or is_reseeded(run, rng.value) or _is_handled_elsewhere(run):
            continue
        seed = seeds[-1]
        if (
            any(is_term(part, "draw") or is_clock(part) for part in descendants(seed.value or Value()))
            or type(seed.value) is Value
        ):
            continue
        ways = [
            (place, guard) for place, guard in _batches(run, rng) if timeline.possible(guard, seed.guard, run.resuming)
        ]
        if ways:
            related = [(ways[0][0], "batches are drawn here"), (load_place(run), "the checkpoint is read here")]
            guard = timeline.all(run.logic.any(guard for _, guard in ways), seed.guard, run.resuming)
            words = timeline.setting(guard, run.resuming)
            yield Hazard(seed.place, {"name": rng.name}, related=related, subject=rng, setting=words)


def _is_handled_elsewhere(run: Run) -> bool:
    """Code that is not in sight restores the checkpoint, and may restore the generators with it."""
    return any(root in run.escaped for root in run.loaded) or any(
        run.checkpoints.partner(save) and not isinstance(save.value, DictValue) for save in run.saves
    )


def _batches(run: Run, rng: State) -> Iterator[tuple[Place | None, Guard]]:
    for loader in run.loaders:
        if loader.skips or loader.offset or loader.hidden or loader.restores:
            continue
        # A lost position has its own finding, whose cure keeps the order too.
        if loader.mid_saves and len(loader.mid_saves) == len(run.resume_saves):
            continue
        for shuffle in loader.shuffles:
            if shuffle.generator is rng.value and (loader.repeats or not loader.mid_saves):
                yield loader.state.built, order_is_lost(run, loader, shuffle)
    for draw in effective_draws(run, rng.value):
        if "picks" in draw.traits and (not run.loaders or _orders_batches(run, draw)):
            yield draw.place, draw.guard


def _orders_batches(run: Run, draw: Event) -> bool:
    return any(
        draw.place.frame.receiver is sampler.value and not (loader.skips or loader.restores)
        for loader in run.loaders
        for _, sampler in loader.samplers
    )
