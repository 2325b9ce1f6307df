"""RSM305: load the state that the checkpoint already holds."""

from __future__ import annotations

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.codemods.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs._keeping import restore_saved
from resumelint.repairs._random_state import restore_generator
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, Thing)
    restore = restore_generator if hazard.subject.role in ("rng", "generator") else restore_saved
    return restore(run, hazard.subject, editor)
