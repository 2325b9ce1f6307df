"""RSM111: a StatefulDataLoader over a random sampler whose order it cannot restore."""

from dataclasses import replace

from resumelint.checks._hazards import Hazards, about, story
from resumelint.run.loaders import Loader, Shuffle
from resumelint.run.randomness import rng_state, start_seeds
from resumelint.run.run import Run
from resumelint.run.states import State


def check(run: Run) -> Hazards:
    for loader in (each for each in run.loaders if each.state.restores):
        state = loader.state
        for shuffle in (each for each in loader.shuffles if not loader.seeded_each_epoch(each.generator)):
            if (culprit := _culprit(run, loader, shuffle)) and culprit.built:
                hazard = about(state, culprit.built, related=story(run, state), sampler=culprit.built.callee)
                yield replace(hazard, subject=rng_state(run, shuffle.generator), detail=(loader, shuffle, culprit))
            elif state.built and _is_rebuilt_round_plain_sampler(run, loader, shuffle):
                yield about(state, state.built, "prepared", story(run, state), detail=(loader, shuffle, None))


def _culprit(run: Run, loader: Loader, shuffle: Shuffle) -> State | None:
    """The sampler that has no state, or the wrapper that hides it."""
    sampler = shuffle.sampler
    if sampler is None or sampler.defines("state_dict") or not loader.state.has("replays-sampler"):
        return None
    is_restored = not loader.resumes_mid_epoch and rng_state(run, shuffle.generator).restored
    is_drawn_again = not loader.repeats and start_seeds(run, shuffle.generator)
    if is_restored or is_drawn_again or not run.timeline.possible(shuffle.guard, loader.restored_guard):
        return None
    wrappers = (each for _, each in loader.samplers if each.has("hides-sampler-state"))
    return next(wrappers, None) if sampler.has("stateful") else sampler


def _is_rebuilt_round_plain_sampler(run: Run, loader: Loader, shuffle: Shuffle) -> bool:
    """accelerate keeps torch's own sampler for `shuffle=True`, unless it is told to use its seedable one."""
    if shuffle.sampler or not loader.manager_has("rebuilds-loaders") or loader.state.has("stateful") or loader.hidden:
        return False
    is_stateful = run.timeline.follows(loader.guard, loader.prepared_with("stateful"))
    return loader.repeats and is_stateful and not run.timeline.possible(shuffle.guard, loader.prepared_with("seedable"))
