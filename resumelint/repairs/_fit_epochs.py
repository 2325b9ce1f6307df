"""Starting a model that trains itself from the epoch at which it stopped."""

import re
from contextlib import suppress

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._arguments import given, parameter_for
from resumelint.repairs._fit_calls import add_callback, class_beside, is_plain_path
from resumelint.repairs._sites import apart
from resumelint.repairs._syntax import can_repeat
from resumelint.run.fit_losses import Restart
from resumelint.run.fits import Fit
from resumelint.run.paths import file_name, is_clock, is_literal
from resumelint.trace.values import Object, Term, Value, constant, descendants, is_term


def start_from_epoch(fit: Fit, restart: Restart, editor: Editor) -> Fix:
    if restart.is_shortened:
        return _count_from_finished(fit, restart, editor)
    if (index := _place_of_number(fit, restart)) is not None:
        with suppress(NoFixError):
            _count_from_name(fit, restart, index, editor.trial())
            return _count_from_name(fit, restart, index, editor)
    return _add_backup(fit, restart, editor)


def _set_start(fit: Fit, code: str, editor: Editor) -> Fix:
    keyword, position = parameter_for(fit.call, "start")
    editor.set_argument(fit.call.place.location, keyword, code, position)
    return editor.fix(f"Pass the finished epochs as `{keyword}`")


def _count_from_finished(fit: Fit, restart: Restart, editor: Editor) -> Fix:
    """`epochs=total - finished` becomes `epochs=total, initial_epoch=finished`."""
    stop = given(editor, fit.call.place, *parameter_for(fit.call, "stop"))
    if not (isinstance(stop, cst.BinaryOperation) and isinstance(stop.operator, cst.Subtract)):
        raise NoFixError("the number of finished epochs does not stand in the call")
    timeline = fit.run.timeline
    fresh = fit.run.logic.negate(restart.resume.load.guard)
    differences = [each for each in timeline.values(fit.given("stop"), fresh) if isinstance(each, Term)]
    subtracted = (value for each in differences if each.op == "-" for value in timeline.values(each.args[1], fresh))
    if any(constant(each) != 0 for each in subtracted):
        editor.doubt("what is subtracted may be something other than the finished epochs")
    finished = editor.code(stop.right)
    editor.replace(stop, editor.code(stop.left))
    return _set_start(fit, finished, editor)


def _place_of_number(fit: Fit, restart: Restart) -> int | None:
    """Which run of digits in the loaded file's name is the epoch, if that is the same for all that it may be."""
    paths, load = fit.run.checkpoints.paths, restart.resume.load
    saves = [save for save in fit.saves if paths.match(load.path, save)]
    if not fit.is_own(load.path) or load.place.frame is not fit.call.place.frame or paths.is_fixed(load.path):
        return None
    places = set()
    for save in saves:
        parts = list(descendants(save.path or fit.run.timeline.none, lambda part: is_term(part, "score")))
        for pattern in paths.patterns(save.path):
            head, star, tail = file_name(pattern).partition("*")
            has_scores = any(is_term(part, "score") for part in parts)
            is_first = not has_scores or _epoch_comes_first(fit, save.path)
            is_apart = is_literal(head) and not head[-1:].isdigit() and not tail[:1].isdigit()
            places.add(
                len(re.findall(r"\d+", head)) if star and is_first and is_apart and fit.is_numbered(save) else None
            )
    return places.pop() if len(places) == 1 else None


def _epoch_comes_first(fit: Fit, path: Value | None) -> bool:
    varies = fit.run.timeline.varies
    while path is not None and is_term(path, "concat", "path", "/", "format", "setting"):
        path = next(filter(varies, path.parts()), None)
    return is_term(path, "+")


def _count_from_name(fit: Fit, restart: Restart, index: int, editor: Editor) -> Fix:
    load = restart.resume.load
    path = given(editor, load.place, *parameter_for(load, "path"))
    if not can_repeat(editor, path) and not _is_last_item(editor, path):
        raise NoFixError("the checkpoint's path has no name")
    both, statement = apart(editor, load.place, fit.call.place), editor.statement(path)
    if both.first is statement:
        raise NoFixError("the load is part of a larger statement")
    variable = editor.fresh_name(fit.parameter("start"), statement)
    findall, basename = editor.name_for("re", path) + ".findall", editor.name_for("os", path) + ".path.basename"
    editor.insert_before(both.first, f"{variable} = 0")
    editor.insert_after(statement, f'{variable} = int({findall}(r"\\d+", {basename}({editor.code(path)}))[{index}])')
    return _set_start(fit, variable, editor)


def _is_last_item(editor: Editor, node: cst.BaseExpression) -> bool:
    """`found[-1]`, `max(found)` or `sorted(found)[-1]`."""
    inner = node.value if isinstance(node, cst.Subscript) else node
    if isinstance(inner, cst.Call) and editor.code(inner.func) in ("max", "sorted", "str") and inner.args:
        return _is_last_item(editor, inner.args[0].value)
    return can_repeat(editor, inner)


def _add_backup(fit: Fit, restart: Restart, editor: Editor) -> Fix:
    """No file tells the epoch, so a callback keeps it."""
    saver, save = (fit.saves[0].given or {}).get("saver"), fit.saves[0]
    if not isinstance(saver, Object) or saver.cls or fit.run.affected("older-keras").affected:
        raise NoFixError("no checkpoint tells how many epochs are finished")
    made = editor.find(saver.built.place.location, cst.Call)
    path = given(editor, made, saver.parameter("file"), 0)
    is_here = saver.built.place.frame is fit.call.place.frame
    paths = fit.run.checkpoints.paths
    folders = [pattern.rpartition("/")[0] for pattern in paths.patterns(save.path)]
    has_clock = any(map(is_clock, descendants(save.path or Value())))
    if not (is_here and is_plain_path(editor, path)) or has_clock or any("*" in each for each in folders):
        raise NoFixError("no checkpoint tells how many epochs are finished")
    backup = class_beside(editor, made.func, fit.name("backup"))
    if saver.built.place.statement is not fit.call.place.statement and not isinstance(path, cst.SimpleString):
        editor.doubt("the path is worked out again where training starts")
    folder = f'str({editor.code(path)}) + ".backup"'
    if paths.listed(restart.resume.load.path) or not paths.is_fixed(save.path):  # no search may come upon it
        folder = f'{editor.name_for("os", path)}.path.dirname({editor.code(path)}) + ".backup"'
    elif isinstance(path, cst.SimpleString):
        folder = f"{path.prefix}{path.quote}{path.raw_value}.backup{path.quote}"
    add_callback(fit, f"{backup}({folder})", editor)
    editor.doubt("the callback writes a second checkpoint, and needs a model that is built before it trains")
    return editor.fix(f"Keep the epoch with `{fit.name('backup')}`")
