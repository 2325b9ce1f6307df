"""RSM206: a generator's state is restored, and then it is seeded again."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.context import may_follow
from resumelint.run.randomness import loop_seeds, start_seeds
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    timeline, reported = run.timeline, set()
    for generator in run.with_role("rng", "generator"):
        if not generator.restores or loop_seeds(run, generator.value):
            continue
        restore = generator.restores[-1]
        for seed in start_seeds(run, generator.value):
            by_progress = run.progress(seed.value) or timeline.depends(seed.guard, run.progress, restore.guard)
            if may_follow(run, restore, seed) and not by_progress and seed.place.location not in reported:
                reported.add(seed.place.location)  # one call may seed several generators
                setting = timeline.setting(timeline.all(seed.guard, restore.guard), restore.guard)
                related = [(restore.place, "its state is restored here")]
                yield about(generator, seed.place, related=related, setting=setting, detail=(seed, restore))
