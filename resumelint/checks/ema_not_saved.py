"""RSM304: averaged weights are missing from the checkpoint."""

from resumelint.checks._hazards import Hazards, not_saved
from resumelint.run.run import Run
from resumelint.run.stakes import unsaved

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Hazards:
    for average, when in unsaved(run, "ema"):
        yield not_saved(run, average, when)
