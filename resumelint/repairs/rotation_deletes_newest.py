"""RSM506: prune in the order of the numbers, with the same edit as RSM502."""

from __future__ import annotations

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import latest_by_string_sort
from resumelint.repairs._syntax import argument_code
from resumelint.run.run import Run


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if hazard.variant != "early":
        return latest_by_string_sort.repair(run, hazard, editor)
    removal, save = hazard.detail
    old = argument_code(removal.place, 0) or removal.place.callee.rpartition(".")[0]
    new = argument_code(save.place, 1) or argument_code(save.place, 0)
    raise NoFixError(
        "moved below the save, the removal could take the new checkpoint too",
        instead=f"{save.place.code}\n...\nif str({old}) != str({new}):\n    {removal.place.code}",
    )
