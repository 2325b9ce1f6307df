"""RSM206: a generator's state is restored, and then it is seeded again."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import start_seeds
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.trace.events import Kind


def check(run: Run) -> Iterator[Hazard]:
    reported = set()
    for generator in run.with_role("rng", "generator"):
        if not generator.restores:
            continue
        restore = generator.restores[-1]
        if any(run.inside(seed) for seed in run.timeline.about(generator.value, Kind.SEED)):
            continue
        for seed in start_seeds(run, generator.value):
            later = seed.time > restore.time and run.timeline.possible(seed.guard, restore.guard)
            if (
                later
                and not run.timeline.depends(seed.guard, run.progress, restore.guard)
                and not run.progress(seed.value)
                and seed.place.node not in reported
            ):
                reported.add(seed.place.node)
                related = [(restore.place, "its state is restored here")]
                words = run.timeline.setting(
                    run.timeline.all(seed.guard, restore.guard), run.timeline.all(restore.guard)
                )
                fields = {"name": generator.name}
                yield Hazard(
                    seed.place, fields, related=related, subject=generator, setting=words, detail=(seed, restore)
                )
