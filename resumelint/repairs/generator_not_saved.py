"""RSM203: save and restore the generator's state."""

from __future__ import annotations

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.codemods.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._random_state import keep_generator
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, Thing)
    return keep_generator(run, hazard.subject, editor)
