"""RSM705: keep the object that was restored in place, or take the new state that a restore gives."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._naming import name_of
from resumelint.repairs._sites import Spot, range_start
from resumelint.repairs._syntax import assigned_to, is_reference, require_unconditional
from resumelint.run.context import happens_in
from resumelint.run.discards import Dropped, meant_for
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import ListValue, Object, Value


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    call, name = editor.find(hazard.place.location, cst.Call), hazard.fields["name"]
    if isinstance(hazard.detail, Dropped):
        return _take_result(run, hazard.detail, editor, call)
    restores = hazard.subject.restores if isinstance(hazard.subject, State) else []
    is_direct = any(each.place.node is hazard.place.node for each in restores)
    receiver = call.func.value if is_direct and isinstance(call.func, cst.Attribute) else None
    target, statement = assigned_to(editor, call), editor.statement(call)
    if target and (receiver is None or editor.code(target) == editor.code(receiver)):
        sites = (site for each in restores for site in each.place.callers())
        called = [site.frame for site in sites if site.frame.caller and site.frame.caller.node is hazard.place.node]
        if any(value is not run.timeline.none for frame in called for guard, value in frame.returns if guard):
            editor.doubt("under other settings the call returns something, which may be wanted")
        editor.insert_before(statement, editor.code(call))
        editor.delete(statement)
    elif receiver and is_reference(receiver):
        require_unconditional(editor, call)
        if isinstance(statement, cst.Return):
            editor.doubt("another caller may want the present result")
        editor.insert_before(statement, editor.code(call))
        editor.replace(call, editor.code(receiver))
    elif receiver and target and editor.code(target) not in editor.view(call).names.read(call):
        rest = editor.code(call).removeprefix(editor.code(receiver)).lstrip()
        editor.insert_after(statement, editor.code(target) + rest)
        editor.replace(call, editor.code(receiver))
    else:
        raise NoFixError("the object has no name here", instead=f"{name}.load_state_dict(...)  # on a line of its own")
    return editor.fix(f"Keep `{name}` itself, not the result of restoring it")


def _take_result(run: Run, dropped: Dropped, editor: Editor, call: cst.Call) -> Fix:
    note, first = dropped.call, dropped.lost[0]
    instead = f"{first.name} = {note.place.callee}(...)  # before anything else is built from it"
    if run.managed:
        slot = "resume_from_checkpoint" if "whole" in run.updates[0].traits else "ckpt_path"
        raise NoFixError("the trainer has to load it", instead=f"{run.managed.place.callee}(..., {slot}=path)")
    results = run.timeline.values(note.value, note.guard)
    if len(results) != 1:
        raise NoFixError("the call does not always give the same", instead=instead)
    [result] = results
    parts = list(result.parts()) if isinstance(result, ListValue) else [result]
    targets = [_target(run, note, part) for part in parts]
    if not all(targets):
        raise NoFixError("it is not known where each result belongs", instead=instead)
    is_librarys = isinstance(result, Object) and result.built.place.node is note.place.node
    if getattr(result, "maker", None) is first.value and isinstance(call.func, cst.Attribute):
        editor.replace(call.func.value, f"type({editor.code(call.func.value)})")
    # A library's new model may come in another mode or on another device.
    if not is_librarys and not _is_built_upon(run, dropped):
        editor.assign_result(call, ", ".join(filter(None, targets)))
    elif len(parts) == 1 and first.role == "model":
        editor.embed(call, f"{targets[0]}.load_state_dict($.state_dict())")
    else:
        raise NoFixError("other objects hold on to what the result would replace", instead=instead)
    editor.doubt("the new object has to be of the same make as the one that it stands for")
    return editor.fix(f"Put what `{note.place.callee}` returns into `{first.name}`")


def _target(run: Run, call: Event, result: Value) -> str | None:
    """The variable that this part of a dropped result belongs in."""
    states = meant_for(run, call, result)
    if not states and run.loop.place.frame is call.place.frame and run.progress(result):
        return range_start(run.loop)
    is_whole = len(states) == 1 and result in run.states
    name = name_of(run, states[0].value, Spot.of(call)) if is_whole else None
    is_local = call.place.frame.function is None or name in call.place.frame.cells
    return name if name and (is_local or "." in name) else None


def _is_built_upon(run: Run, dropped: Dropped) -> bool:
    """Something that stays has been made from the old objects, or they have been moved or handed on."""
    old, call = {each.value for each in dropped.lost}, dropped.call
    events = run.timeline.events(Kind.USE, Kind.NOTE, Kind.PREPARE, Kind.REGISTER, Kind.BUILD, Kind.CALL)
    earlier = [each for each in events if each.time < call.time and not happens_in(each, call.place)]
    has_optimizer = any(each.role == "optimizer" for each in dropped.lost)
    return run.loop.place.frame is not call.place.frame or any(
        not old.isdisjoint(each.args or ()) or (each.kind is not Kind.BUILD and each.subject in old)
        for each in earlier
        if not (has_optimizer and each.kind is Kind.USE)
    )
