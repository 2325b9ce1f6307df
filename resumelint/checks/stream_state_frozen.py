"""RSM601: a restored stream is saved again, on a release where its state then stops advancing."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._releases import by_release
from resumelint.checks.hazard import Hazard
from resumelint.run.restores import taken_again
from resumelint.run.run import Run

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    for stream in (each for each in run.with_role("dataset") if each.has("stream")):
        loaders = (
            each for each in run.with_role("loader") if stream.value in run.timeline.values(each.argument("dataset"))
        )
        for owner in (stream, *loaders):
            if found := taken_again(run, owner.value):
                restore, capture = found
                related = [(capture.place, "its state is taken again here")]
                hazard = Hazard(restore.place, {"name": owner.name}, related=related, subject=owner)
                yield from by_release(run, "stream-state-frozen", hazard)
