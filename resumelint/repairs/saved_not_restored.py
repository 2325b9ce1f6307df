"""RSM305: load the state that the checkpoint already holds."""

from __future__ import annotations

from resumelint.checks.rule import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._keeping import restore_saved
from resumelint.repairs._random_state import restore_generator
from resumelint.run.run import Run
from resumelint.run.states import State


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, State)
    restore = restore_generator if hazard.subject.role in ("rng", "generator") else restore_saved
    return restore(run, hazard.subject, editor)
