"""RSM707: an error while resuming is swallowed, and the run starts over."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.failures import swallowed
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    for catch, load, save in swallowed(run):
        related = [(load.place, "the checkpoint is read here"), (save.place, "the new run then saves here")]
        yield Hazard(catch.head, related=related)
