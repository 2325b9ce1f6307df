"""RSM601: a restored stream is saved again, on a release where its state then stops advancing."""

from resumelint.checks._hazards import Hazards, about, by_release
from resumelint.run.restores import taken_again
from resumelint.run.run import Run

NEEDS_RESUME = False


def check(run: Run) -> Hazards:
    datasets = {loader: run.timeline.values(loader.argument("dataset")) for loader in run.with_role("loader")}
    for stream in (each for each in run.with_role("dataset") if each.has("stream")):
        loaders = [loader for loader in datasets if stream.value in datasets[loader]]
        for owner in (stream, *loaders):
            if found := taken_again(run, owner.value):
                restore, capture = found
                hazard = about(owner, restore.place, related=[(capture.place, "its state is taken again here")])
                yield from by_release(run, "stream-state-frozen", hazard)
