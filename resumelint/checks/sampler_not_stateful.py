"""RSM111: a StatefulDataLoader over a random sampler whose order it cannot restore."""

from collections.abc import Iterator

from resumelint.checks._words import about, story
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader, Shuffle
from resumelint.run.randomness import rng_state, start_seeds
from resumelint.run.run import Run
from resumelint.run.states import State


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        state = loader.state
        for shuffle in (
            each for each in loader.shuffles if state.restores and not loader.seeded_each_epoch(each.generator)
        ):
            culprit = _culprit(run, loader, shuffle)
            detail = loader, shuffle, culprit
            if culprit and culprit.built:
                fields = {"name": state.name, "sampler": culprit.built.callee}
                yield Hazard(
                    culprit.built,
                    fields,
                    related=story(run, state),
                    subject=rng_state(run, shuffle.generator),
                    detail=detail,
                )
            elif state.built and _is_rebuilt_round_plain_sampler(run, loader, shuffle):
                yield about(state, state.built, "prepared", story(run, state), detail=detail)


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
