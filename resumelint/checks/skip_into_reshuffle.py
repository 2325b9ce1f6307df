"""RSM107: batches are skipped in another order than the interrupted epoch's."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Carried, Value, descendants
from resumelint.checks._random import effective_draws, order_is_lost, replays_from_start, rng_thing, start_seeds
from resumelint.checks._state import story
from resumelint.rule import Hazard

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for feed in run.feeds:
        if not feed.skips or feed.hidden or feed.offset:
            continue
        for shuffle in feed.shuffles:
            skip = next(
                (each for each in feed.skips if scene.possible(each.guard, order_is_lost(run, feed, shuffle))), None
            )
            if skip and not _order_comes_back(run, feed, shuffle.generator):
                variant = "prepared" if feed.manager_has("rebuilds-loaders") else "default"
                related = story(run, feed.loader)[:1]
                yield Hazard(skip.place, {"name": feed.loader.name}, variant, related, subject=feed.loader)
                break


def _order_comes_back(run: Run, feed: Feed, generator: Value) -> bool:
    if feed.seeded_each_epoch(generator):
        return True
    thing = rng_thing(run, generator)
    if thing.restores:
        # Right only if what is stored is the state from before the epoch's order was drawn.
        saved = [state.event for _, entry in thing.saves for state in run.states_in(entry.value)]
        carried = any(isinstance(part, Carried) for _, entry in thing.saves for part in descendants(entry.value))
        taken = saved if saved and not carried else run.scene.about(generator, Kind.CAPTURE)
        return any(not feed.is_mid_epoch(event) and event.time < feed.passes[0].taken.time for event in taken)
    seeded = bool(start_seeds(run, generator)) or thing.has("fixed-default-seed")
    if not seeded or not replays_from_start(run, feed):
        return False
    # Replaying from the start draws the same orders, unless training drew from the same generator in between.
    return not feed.repeats or not effective_draws(run, generator)
