"""RSM107: batches are skipped in another order than the interrupted epoch's."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import effective_draws, order_is_lost, replays_from_start, rng_state, start_seeds
from resumelint.checks._state import story
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import Carried, Value, descendants

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for loader in run.loaders:
        if not loader.skips or loader.hidden or loader.offset:
            continue
        for shuffle in loader.shuffles:
            skip = next(
                (each for each in loader.skips if timeline.possible(each.guard, order_is_lost(run, loader, shuffle))),
                None,
            )
            if skip and not _order_comes_back(run, loader, shuffle.generator):
                variant = "prepared" if loader.manager_has("rebuilds-loaders") else "default"
                related = story(run, loader.state)[:1]
                yield Hazard(skip.place, {"name": loader.state.name}, variant, related, subject=loader.state)
                break


def _order_comes_back(run: Run, loader: Loader, generator: Value) -> bool:
    if loader.seeded_each_epoch(generator):
        return True
    state = rng_state(run, generator)
    if state.restores:
        # Right only if what is stored is the state from before the epoch's order was drawn.
        saved = [snapshot.event for _, entry in state.saves for snapshot in run.states_in(entry.value)]
        carried = any(isinstance(part, Carried) for _, entry in state.saves for part in descendants(entry.value))
        taken = saved if saved and not carried else run.timeline.about(generator, Kind.CAPTURE)
        return any(not loader.is_mid_epoch(event) and event.time < loader.passes[0].taken.time for event in taken)
    seeded = bool(start_seeds(run, generator)) or state.has("fixed-default-seed")
    if not seeded or not replays_from_start(run, loader):
        return False
    # Replaying from the start draws the same orders, unless training drew from the same generator in between.
    return not loader.repeats or not effective_draws(run, generator)
