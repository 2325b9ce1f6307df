"""Keeping the best score of a callback that saves the best model."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._arguments import given
from resumelint.repairs._fit_calls import add_callback, class_beside, is_plain_path
from resumelint.repairs._syntax import assigned_to, hoist
from resumelint.run.fits import Fit
from resumelint.trace.values import Object


def keep_record(fit: Fit, saver: Object, editor: Editor) -> Fix:
    """No checkpoint holds the score, so another callback writes it beside the best model."""
    timeline, paths = fit.run.timeline, fit.run.checkpoints.paths
    if saver.built.place.frame is not fit.call.place.frame or not timeline.follows(fit.call.guard, saver.built.guard):
        raise NoFixError("the callback has no name where training starts")
    if any(pattern.endswith("*") for listing in paths.listings for pattern in paths.patterns(listing)):
        raise NoFixError("the search for a checkpoint might come upon a file with the score")
    made = editor.find(saver.built.place.location, cst.Call)
    path = given(editor, made, saver.parameter("file"), 0)
    if not is_plain_path(editor, path):
        raise NoFixError("the path of the best model has no name")
    statement, target = editor.statement(made), assigned_to(editor, made)
    if target is not None and (not isinstance(target, cst.Name) or _is_reused(fit, target.value)):
        raise NoFixError("the callback has no name where training starts")
    writer = class_beside(editor, made.func, fit.name("keyword_hooks"))
    json, new_path = editor.name_for("json", made), editor.name_for("pathlib.Path", made)
    name = editor.code(target) if target else hoist(editor, made, "best_saver")
    wanted = ("best_file", "score_file", "score_writer")
    model_file, score_file, callback = (editor.fresh_name(each, made) for each in wanted)
    [hook, *_] = fit.loop.hooks["epoch_end"]
    best = f"{name}.{saver.parameter('best')}"
    code = (
        f"{model_file} = {new_path}({editor.code(path)})\n"
        f'{score_file} = {model_file}.with_name({model_file}.name + ".score")\n'
        f"if {score_file}.exists() and {score_file}.read_text() and {model_file}.exists():\n"
        f"    {best} = {json}.loads({score_file}.read_text())\n"
        f"{callback} = {writer}({hook.name}=lambda *_: {score_file}.write_text({json}.dumps({best}, default=float)))"
    )
    (editor.insert_after if target else editor.insert_before)(statement, code)
    add_callback(fit, callback, editor)
    editor.doubt("the path must be a local one, and a new run that keeps the old best model has to beat its score")
    return editor.fix("Keep the best score in a file beside the best model")


def _is_reused(fit: Fit, variable: str) -> bool:
    cell = fit.call.place.frame.cells.get(variable)
    return cell is None or len(cell.writes) > 1
