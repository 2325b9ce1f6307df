"""RSM111: a StatefulDataLoader over a random sampler whose order it cannot restore."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.run import Run
from resumelint.checks._random import rng_thing, start_seeds
from resumelint.checks._state import story
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        yield from _made_stateful_by_library(run, feed)
        if not feed.loader.has("replays-sampler") or not feed.loader.restores:
            continue
        wrapped = any(sampler.has("hides-sampler-state") for _, sampler in feed.samplers)
        for shuffle in feed.shuffles:
            sampler = shuffle.sampler
            if sampler is None or (sampler.has("stateful") and not wrapped) or sampler.defines("state_dict"):
                continue
            if feed.seeded_each_epoch(shuffle.generator) or not run.scene.possible(shuffle.guard, feed.restored_guard):
                continue
            if not feed.resumes_mid_epoch and rng_thing(run, shuffle.generator).restored:
                continue
            if not feed.repeats and start_seeds(run, shuffle.generator):
                continue
            culprit = next((each for _, each in feed.samplers if each.has("hides-sampler-state")), sampler)
            culprit = culprit if sampler.has("stateful") else sampler
            assert culprit.built is not None
            fields = {"name": feed.loader.name, "sampler": culprit.built.callee}
            related = story(run, feed.loader)
            subject = rng_thing(run, shuffle.generator)
            yield Hazard(culprit.built, fields, related=related, subject=subject, detail=(feed, shuffle, culprit))


def _made_stateful_by_library(run: Run, feed: Feed) -> Iterator[Hazard]:
    """accelerate keeps torch's own sampler for `shuffle=True`, unless it is told to use its seedable one."""
    loader, scene = feed.loader, run.scene
    if not feed.manager_has("rebuilds-loaders") or not feed.repeats or feed.hidden or loader.has("stateful"):
        return
    stateful = feed.prepared_with("stateful")
    unseeded = run.logic.negate(feed.prepared_with("seedable"))
    for shuffle in feed.shuffles if loader.restores and loader.built and scene.follows(feed.guard, stateful) else ():
        if (
            shuffle.sampler is None
            and not feed.seeded_each_epoch(shuffle.generator)
            and scene.follows(shuffle.guard, unseeded)
        ):
            assert loader.built is not None
            fields, related = {"name": loader.name}, story(run, loader)
            yield Hazard(loader.built, fields, "prepared", related, subject=loader, detail=(feed, shuffle, None))
