"""RSM113: the number of batches that a resume skips is not the position in the epoch."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.run import Run
from resumelint.run.skip_counts import Fault, miscount

YIELDS_TO = ("RSM105",)
_VARIANTS = {Fault.TOO_FEW: "default", Fault.TOO_MANY: "too-many", Fault.TOTAL: "total"}


def check(run: Run) -> Hazards:
    for loader in run.loaders:
        if found := miscount(run, loader):
            related = [(found.entry.place, "the number is saved here")]
            yield about(loader.state, found.skip.place, _VARIANTS[found.fault], related)
