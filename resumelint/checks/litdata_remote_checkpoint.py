"""RSM603: `optimize(use_checkpoint=True)` on a release that loses its progress file."""

from resumelint.checks._hazards import Hazards, by_release
from resumelint.checks.hazard import Hazard
from resumelint.run.options import beginnings
from resumelint.run.run import Run

NEEDS_RESUME = False
_REMOTE = ("s3://", "gs://", "r2://", "/teamspace/")
_OWN_DISK = "/teamspace/studios/this_studio"


def check(run: Run) -> Hazards:
    timeline = run.timeline
    for call in timeline.notes("optimize"):
        given = call.given or {}
        if when := timeline.all(call.guard, timeline.true(given.get("use_checkpoint"))):
            hazard, folder = Hazard(call.place, setting=timeline.setting(when, call.guard)), given.get("output_dir")
            paths = [*run.checkpoints.paths.patterns(folder), *beginnings(timeline, folder)]
            if any(path.startswith(_REMOTE) and not path.startswith(_OWN_DISK) for path in paths):
                yield from by_release(run, "progress-path-cut", hazard)
            elif run.affected("progress-path-cut-locally").affected:
                yield from by_release(run, "progress-path-cut-locally", hazard)
