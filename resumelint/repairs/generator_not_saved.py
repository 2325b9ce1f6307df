"""RSM203: save and restore the generator's state; or, where processes would share it, seed each turn."""

from __future__ import annotations

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.codemods.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._random_state import has_room_for, keep_generator
from resumelint.repairs._reseeding import seed_each_turn
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, Thing)
    reseeded = None if has_room_for(run, hazard.subject) else seed_each_turn(run, hazard.subject, editor)
    return reseeded or keep_generator(run, hazard.subject, editor)
