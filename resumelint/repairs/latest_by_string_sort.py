"""RSM502: order the names by the numbers in them. Names stay as they are, so earlier checkpoints are still found."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.run import Run
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    pick, _ = hazard.detail
    call = editor.find(pick.place.location, cst.Call)
    if editor.argument(call, "key"):
        raise NoFixError("the script has an order of its own")
    path, number = editor.fresh_name("p", call), editor.fresh_name("n", call)
    # All the numbers, not the last: a name may hold several, or none.
    numbers = f'{editor.name_for("re", call)}.findall(r"\\d+", str({path}))'
    if len(call.args) == 1 and isinstance(items := call.args[0].value, cst.GeneratorExp) and not items.lpar:
        editor.replace(items, f"[{editor.code(items)}]")
    editor.add_argument(call, f"lambda {path}: [int({number}) for {number} in {numbers}]", "key")
    return editor.fix("Order the checkpoints by number", "safe")
