"""RSM202: a stateful loader and its sampler, or another consumer, draw from one generator."""

from collections.abc import Iterator

from resumelint.checks._words import about, built_here, story
from resumelint.checks.hazard import Hazard
from resumelint.run.positions import restored_stateful_loaders
from resumelint.run.randomness import effective_draws, rng_state
from resumelint.run.run import Run


def check(run: Run) -> Iterator[Hazard]:
    for loader in restored_stateful_loaders(run):
        state = loader.state
        own, given = run.timeline.values(state.argument("generator")), state.built and state.built.argument("generator")
        for generator in (
            filter(None, map(run.states.get, own)) if loader.resumes_mid_epoch and not loader.shuffles else ()
        ):
            if given and generator.restores and effective_draws(run, generator.value):
                related = story(run, generator)
                yield about(
                    generator, given, "seed", related, detail=(loader, None), name=state.name, generator=generator.name
                )
        in_process = run.timeline.all(run.logic.negate(loader.workers), loader.restored_guard)
        for shuffle in (each for each in loader.shuffles if each.sampler is None or each.sampler.has("stateful")):
            if loader.seeded_each_epoch(shuffle.generator) or not run.timeline.possible(shuffle.guard, in_process):
                continue
            generator, others = rng_state(run, shuffle.generator), effective_draws(run, shuffle.generator)
            is_shared = generator.value in own and (loader.repeats or others or not run.trains)
            if given and generator.role != "rng" and (is_shared or others):
                place, variant = (given, "default") if is_shared else (others[0].place, "consumer")
                related = [built_here(generator), story(run, state)[-1]]
                yield about(
                    generator,
                    place,
                    variant,
                    related,
                    detail=(loader, shuffle),
                    name=state.name,
                    generator=generator.name,
                )
