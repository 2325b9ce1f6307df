"""RSM111: a StatefulDataLoader over a random sampler whose order it cannot restore."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import rng_state, start_seeds
from resumelint.checks._state import story
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        yield from _made_stateful_by_library(run, loader)
        if not loader.state.has("replays-sampler") or not loader.state.restores:
            continue
        wrapped = any(sampler.has("hides-sampler-state") for _, sampler in loader.samplers)
        for shuffle in loader.shuffles:
            sampler = shuffle.sampler
            if sampler is None or (sampler.has("stateful") and not wrapped) or sampler.defines("state_dict"):
                continue
            if loader.seeded_each_epoch(shuffle.generator) or not run.timeline.possible(
                shuffle.guard, loader.restored_guard
            ):
                continue
            if not loader.resumes_mid_epoch and rng_state(run, shuffle.generator).restored:
                continue
            if not loader.repeats and start_seeds(run, shuffle.generator):
                continue
            culprit = next((each for _, each in loader.samplers if each.has("hides-sampler-state")), sampler)
            culprit = culprit if sampler.has("stateful") else sampler
            assert culprit.built is not None
            fields = {"name": loader.state.name, "sampler": culprit.built.callee}
            related = story(run, loader.state)
            subject = rng_state(run, shuffle.generator)
            yield Hazard(culprit.built, fields, related=related, subject=subject, detail=(loader, shuffle, culprit))


def _made_stateful_by_library(run: Run, loader: Loader) -> Iterator[Hazard]:
    """accelerate keeps torch's own sampler for `shuffle=True`, unless it is told to use its seedable one."""
    loader_state, timeline = loader.state, run.timeline
    if (
        not loader.manager_has("rebuilds-loaders")
        or not loader.repeats
        or loader.hidden
        or loader_state.has("stateful")
    ):
        return
    stateful = loader.prepared_with("stateful")
    unseeded = run.logic.negate(loader.prepared_with("seedable"))
    for shuffle in (
        loader.shuffles
        if loader_state.restores and loader_state.built and timeline.follows(loader.guard, stateful)
        else ()
    ):
        if (
            shuffle.sampler is None
            and not loader.seeded_each_epoch(shuffle.generator)
            and timeline.follows(shuffle.guard, unseeded)
        ):
            assert loader_state.built is not None
            fields, related = {"name": loader_state.name}, story(run, loader_state)
            yield Hazard(
                loader_state.built, fields, "prepared", related, subject=loader_state, detail=(loader, shuffle, None)
            )
