"""RSM208: torch's generator is restored, and starting the resumed loader then draws from it."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import constant
from resumelint.checks._random import effective_draws, is_undone, order_is_lost, rng_thing
from resumelint.rule import Hazard

YIELDS_TO = ("RSM206",)


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    rng = rng_thing(run, scene.vm.rng("torch"))
    shuffled = [
        feed
        for feed in run.feeds
        if _keeps_workers(feed) and any(each.generator is rng.value for each in feed.shuffles)
    ]
    draws = effective_draws(run, rng.value) or [
        feed.passes[0].taken for feed in shuffled if not (feed.loader.has("stateful") or feed.mid_saves)
    ]
    if not rng.restores or not draws or any(run.inside(seed) for seed in scene.about(rng.value, Kind.SEED)):
        return
    restore = rng.restores[-1]
    for feed in run.feeds:
        loader = feed.loader
        if not loader.has("draws-on-start") or not loader.arguments_known or not _starts_anew(run, feed):
            continue
        if feed.skips and any(each.generator is rng.value and order_is_lost(run, feed, each) for each in feed.shuffles):
            continue  # the order itself is lost, which RSM107 reports
        if any(value is not scene.vm.none for value in scene.values(loader.argument("generator"))):
            continue
        if all(is_undone(run, each.opened) for each in feed.passes):
            continue
        if min(each.opened.time for each in feed.passes) < restore.time or _started_by_state_dict(run, feed, restore):
            continue
        related = [(loader.built, f"`{loader.name}` is built here"), (draws[0].place, "training draws from it here")]
        yield Hazard(restore.place, {"name": loader.name}, related=related, subject=rng, detail=(feed, restore))


def _starts_anew(run: Run, feed: Feed) -> bool:
    """The resumed run calls `iter` at a point where the unbroken run did not."""
    if feed.loader.has("stateful") and feed.loader.restores:
        return True
    return _keeps_workers(feed) or (bool(feed.mid_saves) and bool(feed.skips or feed.restores))


def _keeps_workers(feed: Feed) -> bool:
    return constant(feed.loader.argument("persistent_workers")) is True


def _started_by_state_dict(run: Run, feed: Feed, restore: Event) -> bool:
    """A bare `state_dict()` after the load builds the iterator that the loop then uses."""
    loads = [event.time for event in feed.loader.restores]
    taken = run.scene.about(feed.loader.value, Kind.CAPTURE)
    return bool(loads) and any(max(loads) < event.time < restore.time for event in taken)
