"""RSM310: save and restore the user's own stateful object."""

from __future__ import annotations

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._keeping import keep_state
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, Thing)
    if run.several_processes and hazard.subject.role != "custom":
        raise NoFixError("every process would get the first one's position in the data")
    return keep_state(run, hazard.subject, editor)
