"""RSM302: a stepped scheduler is missing from the checkpoint."""

from resumelint.checks._hazards import Hazards, not_saved
from resumelint.run.context import is_done_by
from resumelint.run.run import Run
from resumelint.run.stakes import unsaved

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Hazards:
    for scheduler, when in unsaved(run, "scheduler"):
        # One that another scheduler steps is that one's business.
        others = [other for other in run.with_role("scheduler") if other is not scheduler]
        if not all(any(is_done_by(step, other) for other in others) for step in scheduler.active):
            yield not_saved(run, scheduler, when)
