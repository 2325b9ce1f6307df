"""RSM301: an optimizer with state is missing from the checkpoint."""

from resumelint.checks._hazards import Hazards, not_saved
from resumelint.run.run import Run
from resumelint.run.stakes import unsaved
from resumelint.run.statefulness import optimizer_has_moments
from resumelint.run.trees import keeps_trees

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Hazards:
    for optimizer, when in unsaved(run, "optimizer"):
        has_moments = run.timeline.possible(optimizer_has_moments(run, optimizer))
        yield not_saved(run, optimizer, when, "tree" if keeps_trees(run) else "default" if has_moments else "rate")
