"""RSM107: batches are skipped in another order than the interrupted epoch's."""

from itertools import product

from resumelint.checks._hazards import Hazards, about, built_here
from resumelint.run.loaders import Loader, Shuffle
from resumelint.run.positions import replays_from_start
from resumelint.run.randomness import effective_draws, is_saved_before_shuffle, order_is_lost, rng_state, starts_alike
from resumelint.run.run import Run

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Hazards:
    for loader in (each for each in run.loaders if not (each.hidden or each.offset)):
        for shuffle, skip in product(loader.shuffles, loader.skips):
            is_lost = run.timeline.possible(skip.guard, order_is_lost(run, loader, shuffle))
            if is_lost and not loader.seeded_each_epoch(shuffle.generator) and not _comes_back(run, loader, shuffle):
                variant = "prepared" if loader.manager_has("rebuilds-loaders") else "default"
                yield about(loader.state, skip.place, variant, [built_here(loader.state)])
                break


def _comes_back(run: Run, loader: Loader, shuffle: Shuffle) -> bool:
    generator = rng_state(run, shuffle.generator)
    if generator.restores:
        return is_saved_before_shuffle(run, loader, generator)
    # Replaying from the start draws the same orders, unless training drew from the same generator in between.
    is_disturbed = loader.repeats and effective_draws(run, generator.value)
    return starts_alike(run, generator) and replays_from_start(run, loader) and not is_disturbed
