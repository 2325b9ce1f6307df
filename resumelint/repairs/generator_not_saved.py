"""RSM203: save and restore the generator's state; or, where processes would share it, seed each turn."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._random_state import has_room_for, keep_generator
from resumelint.repairs._seeding import seed_each_turn
from resumelint.run.run import Run


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    state = state_of(hazard)
    reseeded = None if has_room_for(run, editor, state) else seed_each_turn(run, state, editor)
    return reseeded or keep_generator(run, hazard, editor)
