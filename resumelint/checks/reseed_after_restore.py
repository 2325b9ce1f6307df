"""RSM206: a generator's state is restored, and then it is seeded again."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.checks._random import start_seeds
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    reported = set()
    for generator in run.with_role("rng", "generator"):
        if not generator.restores:
            continue
        restore = generator.restores[-1]
        if any(run.inside(seed) for seed in run.scene.about(generator.value, Kind.SEED)):
            continue
        for seed in start_seeds(run, generator.value):
            later = seed.time > restore.time and run.scene.possible(seed.guard, restore.guard)
            if (
                later
                and not run.scene.depends(seed.guard, run.progress, restore.guard)
                and not run.progress(seed.value)
                and seed.place.node not in reported
            ):
                reported.add(seed.place.node)
                related = [(restore.place, "its state is restored here")]
                words = run.scene.setting(run.scene.all(seed.guard, restore.guard), run.scene.all(restore.guard))
                fields = {"name": generator.name}
                yield Hazard(
                    seed.place, fields, related=related, subject=generator, setting=words, detail=(seed, restore)
                )
