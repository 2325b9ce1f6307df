"""RSM502: order the names by the numbers in them. Names stay as they are, so earlier checkpoints are still found."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._syntax import is_reference
from resumelint.run.listings import misordered_in_training, text_orders
from resumelint.run.run import Run


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    """In all places at once: a resume that goes by number finds nothing new while the pruning goes by text."""
    picks = [*(order.pick for order in text_orders(run)), *misordered_in_training(run)]
    for place in dict.fromkeys(pick.place.location for pick in picks):
        _order_by_number(editor, editor.find(place, cst.Call))
    return editor.fix("Order the checkpoints by number")


def _order_by_number(editor: Editor, call: cst.Call) -> None:
    module, names = editor.name_for("re", call), editor.view(call).names
    path, number = names.fresh("p", call), names.fresh("n", call)
    key = old.value if (old := editor.argument(call, "key")) else None
    if isinstance(key, cst.Lambda):
        editor.embed(key.body, _padded(module, number, "$"))
        return
    if key and not is_reference(key):
        instead = f"key=lambda p: {_padded(module, number, 'p')}"
        raise NoFixError(f"the order comes from `{editor.code(key)}`", instead=instead)
    if len(call.args) == 1 and isinstance(items := call.args[0].value, cst.GeneratorExp) and not items.lpar:
        editor.replace(items, f"[{editor.code(items)}]")
    name = f"{editor.code(key)}({path})" if key and editor.code(key) != "str" else path
    editor.set_argument(call, "key", f"lambda {path}: {_padded(module, number, name)}")


def _padded(module: str, number: str, name: str) -> str:
    """Code for a name with its numbers padded. Other files, such as `last.pt`, keep their place in the order."""
    return f'{module}.sub(r"\\d+", lambda {number}: {number}[0].zfill(20), str({name}))'
