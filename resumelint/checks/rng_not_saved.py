"""RSM207: training draws from a global generator that is not saved."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import effective_draws, order_is_lost, rng_state
from resumelint.checks._state import checkpoint_place
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind

YIELDS_TO = ("RSM205", "RSM206", "RSM208", "RSM111")


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    if run.checkpoint is None or any("whole" in event.traits for event in run.updates):
        return
    for library in ("torch", "numpy", "random"):
        rng = rng_state(run, timeline.rng(library))
        draws = [draw.place for draw in effective_draws(run, rng.value)]
        draws += [
            loader.state.built for loader in run.loaders if loader.state.built and _shuffles_with(run, loader, rng)
        ]
        if not draws or _seeded_between_saves(run, rng) or any(root in run.escaped for root in run.loaded):
            continue
        related = [(draws[0], "training draws from it here"), (run.checkpoint.place, "the checkpoint is written here")]
        if not rng.saves and not run.checkpoints.partner(run.checkpoint):
            yield Hazard(checkpoint_place(run), {"name": rng.name}, related=related, subject=rng)
        elif all("per-rank" in save.traits and timeline.depends(save.guard, timeline.ranked) for save, _ in rng.saves):
            for save, _ in rng.saves[:1]:
                yield Hazard(save.place, {"name": rng.name}, "one-rank", related, subject=rng)


def _shuffles_with(run: Run, loader: Loader, rng: State) -> bool:
    if loader.mid_saves or loader.skips or loader.seeded_each_epoch(rng.value):
        return False
    return any(shuffle.generator is rng.value and order_is_lost(run, loader, shuffle) for shuffle in loader.shuffles)


def _seeded_between_saves(run: Run, rng: State) -> bool:
    """Whatever loop a checkpoint is taken in, each turn of that loop seeds anew."""
    seeds = [seed for seed in run.timeline.about(rng.value, Kind.SEED) if run.inside(seed)]
    saves = [save for save in run.resume_saves if save.loops]
    return bool(seeds) and all(any(save.loops[-1] in seed.loops for seed in seeds) for save in saves)
