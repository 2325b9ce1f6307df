"""RSM304: averaged weights are missing from the checkpoint."""

from collections.abc import Iterator

from resumelint.checks._words import not_saved
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.stakes import unsaved

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    for average, when in unsaved(run, "ema"):
        yield not_saved(run, average, when)
