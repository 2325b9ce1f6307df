"""RSM604: appending with `optimize` on several nodes, on a release that then repeats chunks."""

from resumelint.checks._hazards import Hazards, by_release
from resumelint.checks.hazard import Hazard
from resumelint.run.library_options import appends_on_several_nodes
from resumelint.run.run import Run

NEEDS_RESUME = False


def check(run: Run) -> Hazards:
    for call in run.timeline.notes("optimize"):
        for when in appends_on_several_nodes(run, call):
            hazard = Hazard(call.place, setting=run.timeline.setting(when, call.guard))
            yield from by_release(run, "append-repeats-chunks", hazard)
