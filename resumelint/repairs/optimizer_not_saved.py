"""RSM301: save and restore the optimizer."""

from __future__ import annotations

from resumelint.checks.rule import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._keeping import keep_state
from resumelint.run.run import Run
from resumelint.run.states import State


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, State)
    return keep_state(run, hazard.subject, editor)
