"""RSM205: a constant seed, and batches drawn from a global generator that is not restored."""

from resumelint.checks._hazards import Hazards, about, read_here
from resumelint.run.library_options import replaces_samplers
from resumelint.run.loaders import Loader
from resumelint.run.randomness import batch_picks, orders_from, replayed_seed
from resumelint.run.run import Run

YIELDS_TO = ("RSM111", "RSM206", "RSM305", "RSM306")


def check(run: Run) -> Hazards:
    timeline = run.timeline
    for rng in run.with_role("rng"):
        if (seed := replayed_seed(run, rng)) is None:
            continue
        ways = [(each.state.built, orders_from(run, each, rng.value)) for each in run.loaders if _replays(run, each)]
        ways += [(draw.place, draw.guard) for draw in batch_picks(run, rng.value)]
        if ways := [(place, guard) for place, guard in ways if timeline.possible(guard, seed.guard, run.resuming)]:
            when = timeline.all(run.logic.any(guard for _, guard in ways), seed.guard, run.resuming)
            related = [(ways[0][0], "batches are drawn here"), read_here(run)]
            is_spared = timeline.possible(spared := replaces_samplers(run)) and not timeline.possible(spared, when)
            setting = timeline.setting(when, run.resuming) or ("the trainer is not distributed" if is_spared else "")
            yield about(rng, seed.place, related=related, setting=setting)


def _replays(run: Run, loader: Loader) -> bool:
    # A lost position has its own finding, whose cure keeps the order too.
    between_epochs = not loader.mid_saves or (loader.repeats and len(loader.mid_saves) < len(run.resume_saves))
    return between_epochs and loader.position_kept.no
