"""RSM706: give the restore the fresh state as its target."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._trees import give_target
from resumelint.run.run import Run

FITS_TREES = True


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    return give_target(run, editor)
