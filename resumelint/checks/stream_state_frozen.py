"""RSM601: a restored stream is saved again, on a release where its state then stops advancing."""

from collections.abc import Iterator

from resumelint.checks._words import about, by_release
from resumelint.checks.hazard import Hazard
from resumelint.run.restores import taken_again
from resumelint.run.run import Run

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    for stream in (each for each in run.with_role("dataset") if each.has("stream")):
        loaders = [
            one for one in run.with_role("loader") if stream.value in run.timeline.values(one.argument("dataset"))
        ]
        for owner in (stream, *loaders):
            if found := taken_again(run, owner.value):
                restore, capture = found
                hazard = about(owner, restore.place, related=[(capture.place, "its state is taken again here")])
                yield from by_release(run, "stream-state-frozen", hazard)
