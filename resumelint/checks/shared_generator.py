"""RSM202: a stateful loader and its sampler, or another consumer, draw from one generator."""

from dataclasses import replace

from resumelint.checks._hazards import Hazards, built_here, story
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader, Shuffle
from resumelint.run.positions import restored_stateful_loaders
from resumelint.run.randomness import effective_draws, rng_state
from resumelint.run.run import Run
from resumelint.run.states import State


def check(run: Run) -> Hazards:
    for loader in restored_stateful_loaders(run):
        own = run.timeline.values(loader.state.argument("generator"))
        if loader.resumes_mid_epoch and not loader.shuffles:
            for generator in (run.states[each] for each in own if each in run.states):
                if generator.restores and effective_draws(run, generator.value):
                    yield _hazard(run, loader, generator, None, "seed")
        in_process = run.timeline.all(run.logic.negate(loader.workers), loader.restored_guard)
        for shuffle in (each for each in loader.shuffles if each.sampler is None or each.sampler.has("stateful")):
            if loader.seeded_each_epoch(shuffle.generator) or not run.timeline.possible(shuffle.guard, in_process):
                continue
            generator, others = rng_state(run, shuffle.generator), effective_draws(run, shuffle.generator)
            if generator.role != "rng" and generator.value in own and (loader.repeats or others or not run.trains):
                yield _hazard(run, loader, generator, shuffle, "default")
            elif generator.role != "rng" and others:
                yield replace(_hazard(run, loader, generator, shuffle, "consumer"), place=others[0].place)


def _hazard(run: Run, loader: Loader, generator: State, shuffle: Shuffle | None, variant: str) -> Hazard:
    place = (loader.state.built or run.loop.place).argument("generator")
    related = [built_here(generator), story(run, loader.state)[-1]] if shuffle else story(run, generator)
    fields = {"name": loader.state.name, "generator": generator.name}
    return Hazard(place, fields, variant, related, subject=generator, detail=(loader, shuffle))
