"""RSM203: save and restore the generator's state; or, where processes would share it, seed each turn."""

from __future__ import annotations

from resumelint.checks.rule import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._random_state import has_room_for, keep_generator
from resumelint.repairs._reseeding import seed_each_turn
from resumelint.run.run import Run
from resumelint.run.states import State


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, State)
    reseeded = None if has_room_for(run, hazard.subject) else seed_each_turn(run, hazard.subject, editor)
    return reseeded or keep_generator(run, hazard.subject, editor)
