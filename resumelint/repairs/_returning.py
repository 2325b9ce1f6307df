"""Getting a stored value out of the helper that reads the checkpoint."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._anchors import Anchor, guarded
from resumelint.repairs._passing import Courier, Spot, plain_name, takes_arguments
from resumelint.repairs._reach import Reference
from resumelint.repairs._store import key_code
from resumelint.repairs._stored import Stored, plus
from resumelint.run.arithmetic import sums
from resumelint.trace.events import Event, Frame
from resumelint.trace.values import Function


def hand_back(editor: Editor, stored: Stored, anchor: Anchor, call: Spot, target: str, initial: str) -> None:
    """Get the value out of the helpers that `call` leads through, into `target`, which holds `initial` so far."""
    spots = list(anchor.spot.outward())
    spots = spots[: next(index for index, spot in enumerate(spots) if spot.place is call.place) + 1]
    if len(spots) == 2 and _takes_result(editor, stored, anchor, call, target, initial):
        return
    if _assigns_outer(editor, stored, anchor, call, target):
        return
    if not all(_can_return(editor, stored, inner.place.frame, outer) for inner, outer in pairwise(spots)):
        _fill_dict(editor, stored, anchor, call, target)
        return
    for inner, outer in reversed(list(pairwise(spots))):
        function, node = definition(editor, inner.place.frame.function), editor.find(outer.place.location, cst.Call)
        name = _parameter_name(editor, plain_name(target), function)
        is_dropped = isinstance(editor.view(node).parent(node), cst.Expr)
        needs_default = is_dropped or any(param.default for param in function.params.params)
        default = initial if needs_default else None
        annotation = stored.annotation if default != "None" else None
        editor.add_parameter(function, name, {node: target}, default=default, annotation=annotation)
        if inner is spots[0]:
            # Other callers may read checkpoints of another kind.
            is_sure = stored.is_sure and _is_sole_use(editor, function, inner.place.frame, node)
            anchor.insert(
                editor, replace(stored, is_sure=is_sure).assignment(name, anchor.mapping(editor, stored.store))
            )
        if is_dropped:
            editor.give_result(function, name, annotation=stored.annotation)
            editor.assign_result(node, target)
        else:
            editor.append_result(function, name, {node: target}, annotation=stored.annotation)
        target = name


def _can_return(editor: Editor, stored: Stored, frame: Frame, call: Spot) -> bool:
    """The helper can give one more result, and no other caller would mind."""
    if not takes_arguments(frame):
        return False
    function, node = definition(editor, frame.function), editor.find(call.place.location, cst.Call)
    trial, place = editor.trial(), editor.view(function).location(function)
    try:
        if isinstance(editor.view(node).parent(node), cst.Expr):
            trial.give_result(place, "value", annotation=stored.annotation)
            return True
        trial.append_result(place, "value", {call.place.location: "value"}, annotation=stored.annotation)
    except NoFixError:
        return False
    return _is_sole_use(editor, function, frame, node)


def _fill_dict(editor: Editor, stored: Stored, anchor: Anchor, call: Spot, target: str) -> None:
    """Hand the helper a dict to put the value in, which leaves its result as it is."""
    statement = editor.statement(call.place.location)
    if not isinstance(statement, cst.Expr | cst.Assign | cst.AnnAssign):
        raise NoFixError("the helper that loads is called where no statement can follow it")
    box, key = editor.fresh_name("resumed", statement), key_code(plain_name(target))
    editor.insert_before(statement, f"{box} = {{{key}: {target}}}")
    inner = Courier(editor, lambda spot: Reference(box) if spot.place is call.place else None).bring(anchor.spot)
    code = stored.assignment(f"{inner.code}[{key}]", anchor.mapping(editor, stored.store))
    anchor.insert(editor, guarded(code, inner.test))
    editor.insert_after(statement, f"{target} = {box}[{key}]")


def returned_for(editor: Editor, anchor: Anchor, write: Event) -> cst.BaseExpression | None:
    """Where an assignment takes its value from the helper that reads the checkpoint: that part of the last `return`."""
    frame = anchor.spot.place.frame
    if frame.caller is None or frame.caller.statement is not write.place.statement:
        return None
    statement, function = editor.statement(frame.caller.location), definition(editor, frame.function)
    last = editor.view(function).statements(function.body)[-1]  # type: ignore[arg-type]
    if not isinstance(statement, cst.Assign) or not isinstance(last, cst.Return) or len(statement.targets) != 1:
        return None
    if statement.value is not editor.find(frame.caller.location, cst.Call):
        return None
    targets, results = statement.targets[0].target, last.value
    if not isinstance(targets, cst.Tuple):
        return results
    if not isinstance(results, cst.Tuple) or len(results.elements) != len(targets.elements):
        return None
    pairs = zip(targets.elements, results.elements, strict=True)
    return next((result.value for target, result in pairs if editor.code(target.value) == write.place.code), None)


def _parameter_name(editor: Editor, wanted: str, function: cst.FunctionDef) -> str:
    name = editor.fresh_name(wanted, function.body)
    return name if name == wanted else editor.fresh_name(f"resumed_{wanted}", function.body)


def _takes_result(editor: Editor, stored: Stored, anchor: Anchor, call: Spot, target: str, initial: str) -> bool:
    """Assign the helper's result, if that is the number and the caller drops it. Tells whether it is."""
    run, node = stored.store.run, editor.find(call.place.location, cst.Call)
    frame = anchor.spot.place.frame
    results = [total for guard, result in frame.returns for _, total in sums(run.timeline, result, guard)]
    origins = [run.checkpoints.origin(total.single) if total.single else None for total in results if total.terms]
    shifts = {stored.shift - total.offset for total in results if total.terms}
    if not isinstance(editor.view(node).parent(node), cst.Expr) or len(shifts) != 1:
        return False
    shift = shifts.pop()
    is_number = all(origin and origin.keys == stored.keys for origin in origins)
    starts_alike = all(str(total.offset + shift) == initial for total in results if not total.terms)
    if not (is_number and starts_alike and run.timeline.follows(run.timeline.all(anchor.spot.guard), frame.returned)):
        return False
    if not editor.always_returns(definition(editor, frame.function)):
        return False
    editor.assign_result(node, target)
    if shift:
        editor.embed(node, plus("$", shift))
    return True


def _assigns_outer(editor: Editor, stored: Stored, anchor: Anchor, call: Spot, target: str) -> bool:
    """Assign the variable from a helper that is nested in its function, or that works on globals."""
    frame, home = anchor.spot.place.frame, call.place.frame
    if frame.function is None or frame.outer is not home or not target.isidentifier():
        return False
    function = definition(editor, frame.function)
    is_global = home.function is None
    has_result = any(result is not stored.store.run.timeline.none for _, result in frame.returns)
    if target in editor.view(function).names.locals(function) or (is_global and has_result and not frame.shared):
        return False
    editor.declare(function, target, cst.Global if is_global else cst.Nonlocal)
    anchor.insert(editor, stored.assignment(target, anchor.mapping(editor, stored.store)))
    return True


def definition(editor: Editor, function: Function | None) -> cst.FunctionDef:
    if function is None:
        raise NoFixError("the checkpoint is read at the top level of another module")
    return editor.find(function.piece.location(function.node), cst.FunctionDef)


def _is_sole_use(editor: Editor, function: cst.FunctionDef, frame: Frame, call: cst.Call) -> bool:
    """Another caller would not expect a further result."""
    view = editor.view(function)
    if view is editor.view(call) and frame.receiver is None:
        return len(view.names.uses_of(function.name.value)) == 2
    return editor.count_mentions(function, call) == 2
