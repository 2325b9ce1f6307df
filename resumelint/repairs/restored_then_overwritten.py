"""RSM307: compile only a model that is new."""

from __future__ import annotations

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import _fits
from resumelint.run.run import Run


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if hazard.variant != "recompiled":
        raise NoFixError("a first run may need this statement", instead="if not resumed:\n    ...  # this statement")
    return _fits.repair(run, hazard, editor)
