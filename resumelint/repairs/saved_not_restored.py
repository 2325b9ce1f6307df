"""RSM305: load the state that the checkpoint already holds."""

from __future__ import annotations

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._keeping import restore_saved
from resumelint.repairs._random_state import restore_generator
from resumelint.run.run import Run


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    state = state_of(hazard)
    if state.role in ("rng", "generator"):
        return restore_generator(run, state, editor)
    return restore_saved(run, hazard, editor)
