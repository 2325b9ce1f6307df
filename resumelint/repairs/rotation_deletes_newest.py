"""RSM506: prune in the order of the numbers, with the same edit as RSM502; or prune after the save."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs import latest_by_string_sort
from resumelint.repairs._arguments import argument_code
from resumelint.repairs._aside import path_given, write_aside
from resumelint.repairs._syntax import can_repeat, guarded, has_jump, indented
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Carried


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if hazard.variant != "early":
        return latest_by_string_sort.repair(run, hazard, editor)
    removal, save = hazard.detail
    if run.checkpoints.paths.is_fixed(save.path):
        if run.checkpoints.paths.patterns(removal.subject) != run.checkpoints.paths.patterns(save.path):
            raise NoFixError("the whole folder would have to be filled under another name, and then swapped in")
        write_aside(run, save, editor)
        editor.delete(_pruning(editor, removal, save)[0])
        return editor.fix("Write the checkpoint aside, then rename it over the old one")
    try:
        _remove_later(run, removal, save, editor)
    except NoFixError as error:
        old = argument_code(removal.place, 0) or removal.place.callee.rpartition(".")[0]
        new = argument_code(save.place, 1) or argument_code(save.place, 0)
        instead = f"{save.place.code}\n...\nif str({old}) != str({new}):\n    {removal.place.code}"
        raise NoFixError(str(error), instead=instead) from error
    return editor.fix("Remove the old checkpoint after the save")


def _pruning(editor: Editor, removal: Event, save: Event) -> tuple[Statement, list[Statement]]:
    """The statement beside the save that only removes, and those that follow it in its block."""
    if removal.place.frame is not save.place.frame:
        raise NoFixError("the removal and the save stand in different functions")
    inner, saving = editor.statement(removal.place.location), editor.statement(save.place.location)
    view, outer = editor.view(inner), inner
    while not any(view.holds(each, saving) for each in view.siblings(outer)):
        parent = view.parent(view.block(outer))
        if not isinstance(parent, cst.If | cst.For) or parent.orelse or view.siblings(outer) != [outer]:
            raise NoFixError("the removal is bound up with other statements")
        outer = view.statement(parent)
    block = view.siblings(outer)
    return outer, block[block.index(outer) + 1 :]


def _remove_later(run: Run, removal: Event, save: Event, editor: Editor) -> None:
    pruning, rest = _pruning(editor, removal, save)
    view, call = editor.view(pruning), editor.find(removal.place.location, cst.Call)
    if run.timeline.notes("background") or not run.timeline.follows(removal.guard, save.guard):
        raise NoFixError("the new checkpoint may not be there when the removal is reached")
    new = path_given(editor, save)
    old = call.args[0].value if call.args else getattr(call.func, "value", call)
    is_moved = any(move.time > removal.time for move in run.events(Kind.RENAME) if move.subject is save.path)
    is_named = isinstance(new, cst.Name | cst.FormattedString) and can_repeat(editor, new)
    if is_moved or not is_named or run.checkpoints.paths.own_folder(save) or view.enclosing(new, cst.With) in rest:
        raise NoFixError("moved below the save, the removal could take the new checkpoint too")
    # The save may be followed by a pointer to it. The variable with the old name is set only after that.
    kept = [each for each in run.timeline.values(removal.subject, removal.guard) if isinstance(each, Carried)]
    sets = [write for each in kept for write in each.updates if write.place.frame is save.place.frame]
    stops = {editor.statement(write.place.location) for write in sets}
    end = next((index for index, each in enumerate(rest) if each in stops), len(rest))
    end = next((i for i, each in enumerate(rest[:end]) if isinstance(each, cst.Return | cst.Break)), end)
    passed, saving = rest[:end], editor.statement(save.place.location)
    if saving not in passed or has_jump(view, *passed) or (kept and end == len(rest)):
        raise NoFixError("it is not plain where the new checkpoint is whole")
    if any(each.time > save.time and run.inside(each) for each in run.resume_saves):
        raise NoFixError("moved below the saves, the removal could take a new checkpoint too")
    code, tests = editor.code(call), []
    if kept or run.checkpoints.paths.listed(removal.subject):
        absolute = editor.name_for("os", pruning) + ".path.abspath"
        tests.append(f"{absolute}({editor.code(old)}) != {absolute}({editor.code(new)})")
    for outer in view.ancestors(call):
        if isinstance(outer, cst.For | cst.If) and view.holds(pruning, outer):
            if isinstance(outer, cst.If):
                tests.insert(0, _conjunct(editor, outer.test))
            else:
                body, tests = indented(guarded(code, *tests)), []
                code = f"for {editor.code(outer.target)} in {editor.code(outer.iter)}:\n{body}"
    editor.delete(pruning)
    editor.insert_after(passed[-1], guarded(code, *tests))


def _conjunct(editor: Editor, test: cst.BaseExpression) -> str:
    """Its code, fit to stand beside an `and`."""
    is_loose = isinstance(test, cst.IfExp | cst.NamedExpr) or isinstance(getattr(test, "operator", None), cst.Or)
    return f"({editor.code(test)})" if is_loose else editor.code(test)
