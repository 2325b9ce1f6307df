"""Getting a stored value out of the function that reads the checkpoint, to the one that needs it."""

from dataclasses import replace
from itertools import pairwise

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._anchors import Anchor, anchors
from resumelint.repairs._naming import Reference
from resumelint.repairs._passing import Courier, takes_arguments
from resumelint.repairs._sites import Spot, side_by_side, statement_at
from resumelint.repairs._store import Absence, Stored
from resumelint.repairs._syntax import (
    called,
    definition,
    guarded,
    is_dropped,
    key_code,
    last_statement,
    plain_name,
    plus,
    unused_key,
)
from resumelint.run.arithmetic import sums
from resumelint.trace.events import Frame
from resumelint.trace.values import Class, Function, Object


def carry(editor: Editor, stored: Stored, wanted: str, initial: str, use: Spot) -> str:
    """Code at `use` for a new variable, which holds the stored value on a resume and `initial` otherwise."""
    candidates = anchors(editor, stored.store, last=True)
    if not candidates:
        raise NoFixError("the loaded checkpoint is in no variable from which another entry could be read")
    frames = [spot.place.frame for spot in use.outward()]
    anchor = min(
        candidates, key=lambda each: (each.spot.place.frame not in frames, each.spot.place.frame is not frames[0])
    )
    reader = anchor.spot.place.frame
    owner = reader.receiver if reader not in frames and _is_method(reader) else None
    method = next((frame for frame in frames if frame.receiver is owner and _is_method(frame)), None)
    if isinstance(owner, Object) and method and (name := _new_attribute(editor, anchor, owner, wanted, initial)):
        anchor.assign(editor, stored, name)
        home = method
    else:
        home = next(frame for frame in frames if anchor.spot.within(frame))
        name = _new_variable(editor, stored, anchor, wanted, initial, use.within(home) or use)
    annotation = stored.annotation if initial != "None" else None
    return Courier.of_variable(editor, name, home, initial, annotation).bring(use).code


def _is_method(frame: Frame) -> bool:
    return frame.function is not None and "self" in frame.cells and frame.receiver is not None


def _new_attribute(editor: Editor, anchor: Anchor, owner: Object, wanted: str, initial: str) -> str | None:
    """An attribute that `__init__` assigns before any resume."""
    init = _plain_init(editor, owner.cls)
    if owner.cls is None or init is None or any("__slots__" in cls.frame.cells for cls in owner.cls.lineage):
        return None
    taken = {*(owner.attrs or {}), *(name for cls in owner.cls.lineage for name in cls.frame.cells)}
    for view in {editor.view(cls.frame.file.path) for cls in owner.cls.lineage}:
        uses = (view.parent(use.node) for use in view.names.uses_of("self"))
        taken |= {use.attr.value for use in uses if isinstance(use, cst.Attribute)}
    code = f"self.{unused_key(wanted, taken)}"
    for place in anchor.spot.place.callers():
        function = place.frame.function
        if place.frame.receiver is owner and function and function.name == "__init__":
            view, end = editor.view(place.head), last_statement(editor, definition(editor, function))
            editor.insert_before(view.statement_in(view.block(end), statement_at(editor, place)), f"{code} = {initial}")
            return code
    # A base class that reads the checkpoint has other subclasses, which need the attribute too.
    reader = anchor.spot.place.frame.function
    base = _plain_init(editor, reader.owner if reader else None)
    if base is None or not (base is init or "__init__" in map(called, editor.view(init).walk(init, cst.Call))):
        return None
    editor.insert_at_end(base, f"{code} = {initial}")
    return code


def _plain_init(editor: Editor, cls: Class | None) -> cst.FunctionDef | None:
    """The class's `__init__`, if that always runs to its end."""
    init = cls.member("__init__") if cls else None
    node = definition(editor, init) if isinstance(init, Function) else None
    return None if node is None or editor.view(node).walk(node, cst.Return) else node


def _new_variable(editor: Editor, stored: Stored, anchor: Anchor, wanted: str, initial: str, use: Spot) -> str:
    """A variable of the function that leads both to the resume and to the use."""
    resume = anchor.spot.within(use.place.frame) or anchor.spot
    is_here = resume is anchor.spot
    statement = anchor.statement if is_here else editor.statement(resume.place.location)
    first, later = side_by_side(editor, statement, statement_at(editor, use.place))
    if first is later or resume.time > use.time:
        raise NoFixError("the checkpoint is read only after the value is needed")
    name = editor.fresh_name(wanted, first)
    editor.insert_before(first, f"{name} = {initial}")
    if is_here:
        anchor.assign(editor, stored, name)
    else:
        hand_back(editor, stored, anchor, resume, name, initial)
    return name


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
        needs_default = is_dropped(editor, node) or any(param.default for param in function.params.params)
        default = initial if needs_default else None
        annotation = stored.annotation if default != "None" else None
        editor.add_parameter(function, name, {node: target}, default=default, annotation=annotation)
        if inner is spots[0]:
            # Other callers may read checkpoints of another kind.
            is_shared = stored.absence is Absence.NEVER and not _is_sole_use(editor, function, inner.place.frame, node)
            anchor.assign(editor, replace(stored, absence=Absence.NO_KEY) if is_shared else stored, name)
        if is_dropped(editor, node):
            editor.give_result(function, name, annotation=stored.annotation)
            editor.assign_result(node, target)
        else:
            editor.append_result(function, name, {node: target}, annotation=stored.annotation)
        target = name


def _can_return(editor: Editor, stored: Stored, frame: Frame, call: Spot) -> bool:
    """The helper can give one more result, and no other caller would mind."""
    if not takes_arguments(editor, frame):
        return False
    function, node = definition(editor, frame.function), editor.find(call.place.location, cst.Call)
    trial, place = editor.trial(), editor.view(function).location(function)
    try:
        if is_dropped(editor, node):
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
    if not is_dropped(editor, node) or len(shifts) != 1:
        return False
    shift = shifts.pop()
    is_number = all(origin and origin.keys == stored.keys for origin in origins)
    starts_alike = all(str(total.offset + shift) == initial for total in results if not total.terms)
    returned = run.logic.any(guard for guard, _ in frame.returns[:-1])  # the last is for running off the end
    if not (is_number and starts_alike and run.timeline.follows(run.timeline.all(anchor.spot.guard), returned)):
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
    anchor.assign(editor, stored, target)
    return True


def _is_sole_use(editor: Editor, function: cst.FunctionDef, frame: Frame, call: cst.Call) -> bool:
    """Another caller would not expect a further result."""
    view = editor.view(function)
    if view is editor.view(call) and frame.receiver is None:
        return len(view.names.uses_of(function.name.value)) == 2
    return editor.count_mentions(function, call) == 2
