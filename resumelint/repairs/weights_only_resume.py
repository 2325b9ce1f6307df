"""RSM606: build the optimizer before the weights are loaded."""

from __future__ import annotations

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import _fits
from resumelint.run.run import Run

_BY_TRAINER = "...  # write whole checkpoints, and pass their path to the call that trains"


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if hazard.variant not in ("unbuilt", "format"):
        raise NoFixError("the checkpoints that exist may hold weights alone", instead=_BY_TRAINER)
    return _fits.repair(run, hazard, editor)
