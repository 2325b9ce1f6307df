"""RSM501: let `torch.load` unpickle the checkpoint. That runs whatever the file holds, so the fix is unsafe."""

from __future__ import annotations

from resumelint.analysis.run import Run
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    load, _ = hazard.detail
    if editor.argument(load.place.location, "weights_only"):
        raise NoFixError("the script asks for the safe loader in so many words")
    editor.add_argument(load.place.location, "False", "weights_only")
    return editor.fix("Load with `weights_only=False`, which is for trusted files only", "unsafe")
