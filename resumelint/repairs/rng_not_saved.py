"""RSM207: save and restore the global generator's state."""

from __future__ import annotations

from resumelint.checks.rule import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._random_state import keep_generator
from resumelint.run.run import Run
from resumelint.run.states import State


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, State)
    return keep_generator(run, hazard.subject, editor)
