"""RSM203: an explicit generator drives training and is neither saved nor reseeded."""

from resumelint.checks._hazards import Hazards, not_saved
from resumelint.run.context import any_of, building
from resumelint.run.positions import replays_from_start
from resumelint.run.randomness import effective_draws, is_reseeded, orders_from, starts_alike
from resumelint.run.run import Run
from resumelint.run.stakes import is_missing
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind

YIELDS_TO = ("RSM111", "RSM202")


def check(run: Run) -> Hazards:
    # With mid-epoch saves, saving a loader's generator is no cure, and other rules speak.
    loaders = [each for each in run.loaders if each.repeats and not (each.mid_saves or each.skips or each.hidden)]
    for generator in filter(building, run.with_role("generator")):
        if is_missing(run, generator) and starts_alike(run, generator) and not is_reseeded(run, generator):
            draws = [draw for draw in effective_draws(run, generator.value) if not _is_replayed(run, generator, draw)]
            used = run.logic.any([any_of(run, draws), *(orders_from(run, each, generator.value) for each in loaders)])
            if run.timeline.possible(used, run.resuming):
                yield not_saved(run, generator, run.logic.both(used, generator.built_guard))


def _is_replayed(run: Run, generator: State, draw: Event) -> bool:
    """The resume draws it again, while it finds its place in the data."""
    if draw.modes & {"data", "generator"} and any(replays_from_start(run, each) or each.hidden for each in run.loaders):
        return True
    earlier = filter(run.before, run.timeline.about(generator.value, Kind.DRAW))
    return any(run.progress(loop.limit) for each in earlier for loop in each.loops)
