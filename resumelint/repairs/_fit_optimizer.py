"""Keeping the optimizer of a model that trains itself."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs._arguments import parameter_for
from resumelint.repairs._sites import apart
from resumelint.repairs._syntax import is_reference
from resumelint.run.fit_losses import Loss, LostOptimizer
from resumelint.run.fits import Fit
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Loaded, Object, Value, constant, owners


def keep_optimizer(fit: Fit, lost: LostOptimizer, editor: Editor) -> Fix:
    if lost.how is Loss.NOT_READ:
        raise NoFixError("the checkpoints have to be written and read in another form")
    if lost.may_tune:
        raise NoFixError("under other settings, these calls set up fine-tuning")
    if not fit.is_own(lost.resume.load.path):
        editor.doubt("the file may be one that holds no optimizer")
    return (_build_first if lost.how is Loss.UNBUILT else _compile_only_new)(fit, lost, editor)


def _method_call(editor: Editor, event: Event) -> tuple[Statement, str]:
    """The statement that is nothing but this call, and the code for its object."""
    call = editor.find(event.place.location, cst.Call)
    statement = editor.statement(call)
    if not (isinstance(statement, cst.Expr) and statement.value is call and isinstance(call.func, cst.Attribute)):
        raise NoFixError("the call is part of a larger statement")
    if not is_reference(call.func.value):
        raise NoFixError("the model has no name there")
    return statement, editor.code(call.func.value)


def _compile_only_new(fit: Fit, lost: LostOptimizer, editor: Editor) -> Fix:
    timeline, load, compiled = fit.run.timeline, lost.resume.load, lost.compile
    statement, model = _method_call(editor, compiled)
    notes = [each for each in timeline.notes("compiled") if each.place.node is compiled.place.node]
    for note in notes:
        model_there = note.subject or Value()
        before = (each for each in timeline.about(model_there, Kind.NOTE, Kind.RESTORE) if each.time < note.time)
        others = (each for each in before if each.name == "compiled" or isinstance(each.value, Loaded))
        is_unseen = not isinstance(model_there, Object) or model_there.opaque
        if is_unseen or any(timeline.possible(e.guard, note.guard) for e in others if e.value is not load.value):
            raise NoFixError("under other settings, this call is meant for a model that has an optimizer already")
    if not all(name.endswith(".keras") for name in fit.file_names(load) or [""]):
        editor.doubt("Keras 3 restores the optimizer in full only from a `.keras` file")
    if lost.how is Loss.LEFT_OUT:
        given = compiled.given or {}
        metrics = given["metrics"].parts() if "metrics" in given else ()
        if not all(isinstance(constant(each), str) for each in (given.get("loss"), *metrics)):
            editor.doubt("the loss and the metrics are then loaded too, which may need `custom_objects`")
        editor.remove_argument(load.place.location, *parameter_for(load, "with_optimizer"))
    if all(timeline.follows(note.guard, load.guard) for note in notes):
        editor.delete(statement)
    else:
        editor.wrap_in_if(statement, f'getattr({model}, "optimizer", None) is None')
    return editor.fix("Compile only a model that is new")


def _build_first(fit: Fit, lost: LostOptimizer, editor: Editor) -> Fix:
    load, compiled = lost.resume.load, lost.compile
    statement, model = _method_call(editor, load)
    if fit.run.affected("older-keras").affected:
        editor.doubt("before Keras 3, not every optimizer has `build`")
    build = f"{model}.optimizer.build({model}.trainable_variables)"
    if compiled.time > load.time:
        _compile_earlier(fit, lost, editor)
    if load.place.frame.function and load.place.frame is not compiled.place.frame:
        build = f'if getattr({model}, "optimizer", None) is not None:\n    {build}'  # it may load for inference too
    editor.insert_before(statement, build)
    return editor.fix("Build the optimizer before the weights are loaded")


def _compile_earlier(fit: Fit, lost: LostOptimizer, editor: Editor) -> None:
    load, compiled = lost.resume.load, lost.compile
    statement, _ = _method_call(editor, compiled)
    both = apart(editor, load.place, compiled.place)
    if both.second is not statement:
        raise NoFixError("the model is compiled after the load, in another block")
    changes = (each for each in fit.earlier(Kind.STORE, Kind.CALL) if load.time < each.time < compiled.time)
    if any(compiled.subject is owner for each in changes for owner in owners(each.subject or Value())):
        raise NoFixError("the model is set up further between the load and the compilation")
    editor.move(statement, before=both.first)
