"""RSM601: a restored stream is saved again, on a release where its state then stops advancing."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.checks._releases import by_release
from resumelint.rule import Hazard

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for stream in run.with_role("dataset"):
        if not stream.has("stream"):
            continue
        owners = [
            stream,
            *(each for each in run.with_role("loader") if stream.value in scene.values(each.argument("dataset"))),
        ]
        for owner in owners:
            restores = scene.about(owner.value, Kind.RESTORE)
            again = [
                taken for taken in scene.about(owner.value, Kind.CAPTURE) if restores and taken.time > restores[0].time
            ]
            if again:
                related = [(again[0].place, "its state is taken again here")]
                yield from by_release(
                    run,
                    "stream-state-frozen",
                    Hazard(restores[0].place, {"name": owner.name}, related=related, subject=owner),
                )
