"""RSM202: a stateful loader and its sampler, or another consumer, draw from one generator."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.values import GlobalRng
from resumelint.checks._random import effective_draws, rng_thing
from resumelint.checks._state import story
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for feed in run.feeds:
        loader = feed.loader
        if not loader.has("replays-sampler") or not loader.restores or not loader.built:
            continue
        in_process = scene.all(run.logic.negate(feed.workers), feed.restored_guard)
        own = scene.values(loader.argument("generator"))
        for generator in own if feed.resumes_mid_epoch and not feed.shuffles else ():
            if generator in run.things and run.things[generator].restores and effective_draws(run, generator):
                thing = run.things[generator]
                fields = {"name": loader.name, "generator": thing.name}
                place, related = loader.built.argument("generator"), story(run, thing)
                yield Hazard(place, fields, "seed", related, subject=thing, detail=(feed, None))
        for shuffle in feed.shuffles:
            generator = shuffle.generator
            if isinstance(generator, GlobalRng) or (shuffle.sampler and not shuffle.sampler.has("stateful")):
                continue
            if feed.seeded_each_epoch(generator) or not scene.possible(shuffle.guard, in_process):
                continue
            thing = rng_thing(run, generator)
            fields = {"name": loader.name, "generator": thing.name}
            related = [(thing.built, f"`{thing.name}` is built here"), *story(run, loader)[2:]]
            others = effective_draws(run, generator)
            if generator in own and (feed.repeats or others or not run.trains):
                place = loader.built.argument("generator")
                yield Hazard(place, fields, related=related, subject=thing, detail=(feed, shuffle))
            elif others:
                yield Hazard(others[0].place, fields, "consumer", related, subject=thing, detail=(feed, shuffle))
