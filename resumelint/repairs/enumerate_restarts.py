"""RSM101: start the index at the position from which the pass goes on."""

from __future__ import annotations

import libcst as cst

from resumelint.checks.rule import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import _positions
from resumelint.repairs._sites import given, statement_at
from resumelint.repairs._turns import require_any_start
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Pass
from resumelint.trace.values import View


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    loader, each, view, skip = hazard.detail
    if hazard.variant == "stale":
        instead = "# after the batch loop\n" + f"{run.timeline.name(view.amount) or 'start'} = 0"
        raise NoFixError("the script keeps the start itself, and may use it for more", instead=instead)
    call = editor.find(view.made.place.location, cst.Call)
    if any(inner.kind in ("cycle", "chain") for inner in each.views):
        raise NoFixError("the index runs over more than one pass")
    _judge_uses(editor, each, view)
    changes_draws = False
    if skip := skip or next((other for other in loader.skips if other.how == "wrapper"), None):
        position = _positions.skipped(run, editor, loader, skip, view)
    elif counted := _positions.counted(run, loader, each, view):
        position = counted
    elif loader.prepared:
        position = _positions.pending(run, editor, loader, each, view)
    else:
        position = _positions.yielded(run, editor, loader, each, view)
        changes_draws = _has_eager_bar(loader, each)
    _start_at(editor, call, view, position)
    return editor.fix("Start the index at the restored position", "safe", changes_draws)


def _judge_uses(editor: Editor, each: Pass, numbering: View) -> None:
    """Some code takes the index for the number of batches that this process has seen in the pass."""
    loop = statement_at(editor, each.own.place) if each.own else None
    if not isinstance(loop, cst.For) or not isinstance(loop.target, cst.Tuple):
        return
    view = editor.view(loop)
    zipped = next((outer.sources for outer in each.views if numbering in outer.sources), (numbering,))
    index = view.code(loop.target.elements[min(zipped.index(numbering), len(loop.target.elements) - 1)].value)
    require_any_start(editor, loop, index)
    totals = {view.code(update.target) for update in view.walk(loop, cst.AugAssign)}
    for mean in view.walk(view.block(loop), cst.BinaryOperation):
        is_mean = isinstance(mean.operator, cst.Divide) and index in view.names.read(mean.right)
        if is_mean and view.code(mean.left) in totals:
            editor.doubt(f"in the resumed epoch, `{view.code(mean)}` would also divide by the batches before the stop")


def _start_at(editor: Editor, call: cst.Call, view: View, position: str) -> None:
    if view.stop is not None and len(call.args) == 1:  # range(stop)
        editor.replace(call, f"{editor.code(call.func)}({position}, {editor.code(given(editor, call, None, 0))})")
        return
    is_count = view.kind == "range" and view.stop is None
    if len(call.args) > (1 if is_count else 2):
        raise NoFixError("the index does not go in steps of one")
    old = editor.argument(call, "start", 1 if view.kind == "enumerate" else 0)
    if old is None:
        editor.add_argument(call, position, "start")
    elif editor.code(old.value) == "0":
        editor.replace(old.value, position)
    else:
        editor.embed(old.value, f"({position}) + $" if " if " in position else f"{position} + $")


def _has_eager_bar(loader: Loader, each: Pass) -> bool:
    """`tqdm.auto` calls `iter` once more than the loop does, and each call on a loader draws a seed."""
    bars = [view.made.place.node for view in each.views if view.kind == "lazy"]
    return any(other.opened.place.node in bars for other in loader.side_passes)
