"""RSM109: one rank's position in per-rank data is given to every rank."""

from resumelint.checks._hazards import Hazards, about, story
from resumelint.run.attributes import differs_by_rank
from resumelint.run.context import held_state, loads_behind, taken_at
from resumelint.run.loaders import Loader
from resumelint.run.randomness import start_seeds
from resumelint.run.run import Run
from resumelint.trace.events import Event


def check(run: Run) -> Hazards:
    for loader in run.loaders:
        state, ranked = loader.state, run.timeline.ranked
        if not state.restores or not _differs_by_rank(run, loader) or any(_is_per_rank(run, e) for e in state.restores):
            continue
        for save, entry in state.saves:
            if held_state(run, entry) is state and not (ranked(save.path) or save.traits & {"per-rank", "delegated"}):
                yield about(state, taken_at(save, entry).place, related=story(run, state))
                break


def _is_per_rank(run: Run, restore: Event) -> bool:
    chosen = [restore.value, *(load.path for load in loads_behind(run, restore))]
    return any(map(run.timeline.ranked, chosen)) or run.timeline.depends(restore.guard, run.timeline.ranked)


def _differs_by_rank(run: Run, loader: Loader) -> bool:
    """The loader's state holds something that is the rank's own. A bare position is the same on all ranks."""
    state = loader.state
    if state.model and not (state.has("stateful") or state.defines("state_dict") or loader.prepared):
        return False  # it has no state to give, so a test that was too intricate to follow keeps it out
    kept = [each.generator for each in loader.shuffles if each.sampler is None or each.sampler.has("stateful")]
    seeds = [seed for each in kept if not loader.seeded_each_epoch(each) for seed in start_seeds(run, each)[-1:]]
    in_parts = any(differs_by_rank(run, part) for part in loader.parts[1:])
    return in_parts or any(run.timeline.ranked(seed.value) for seed in seeds)
