"""RSM202: a stateful loader and its sampler, or another consumer, draw from one generator."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import effective_draws, rng_state
from resumelint.checks._state import story
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.trace.values import GlobalRng


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for loader in run.loaders:
        loader_state = loader.state
        if not loader_state.has("replays-sampler") or not loader_state.restores or not loader_state.built:
            continue
        in_process = timeline.all(run.logic.negate(loader.workers), loader.restored_guard)
        own = timeline.values(loader_state.argument("generator"))
        for generator in own if loader.resumes_mid_epoch and not loader.shuffles else ():
            if generator in run.states and run.states[generator].restores and effective_draws(run, generator):
                state = run.states[generator]
                fields = {"name": loader_state.name, "generator": state.name}
                place, related = loader_state.built.argument("generator"), story(run, state)
                yield Hazard(place, fields, "seed", related, subject=state, detail=(loader, None))
        for shuffle in loader.shuffles:
            generator = shuffle.generator
            if isinstance(generator, GlobalRng) or (shuffle.sampler and not shuffle.sampler.has("stateful")):
                continue
            if loader.seeded_each_epoch(generator) or not timeline.possible(shuffle.guard, in_process):
                continue
            state = rng_state(run, generator)
            fields = {"name": loader_state.name, "generator": state.name}
            related = [(state.built, f"`{state.name}` is built here"), *story(run, loader_state)[2:]]
            others = effective_draws(run, generator)
            if generator in own and (loader.repeats or others or not run.trains):
                place = loader_state.built.argument("generator")
                yield Hazard(place, fields, related=related, subject=state, detail=(loader, shuffle))
            elif others:
                yield Hazard(others[0].place, fields, "consumer", related, subject=state, detail=(loader, shuffle))
