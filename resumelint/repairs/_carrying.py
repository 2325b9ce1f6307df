"""Carrying a stored value from the function that reads the checkpoint to the one that needs it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import count, pairwise

import libcst as cst

from resumelint.analysis.facts.arithmetic import sums
from resumelint.analysis.trace import Frame
from resumelint.analysis.values import Function, Object
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.repairs._anchors import Anchor, anchors, common_block, guarded
from resumelint.repairs._passing import Courier, Spot, plain_name, takes_arguments
from resumelint.repairs._reach import Reference
from resumelint.repairs._store import Keys, Store, item_code, key_code


@dataclass
class Stored:
    """Where a checkpoint holds a number, or other state."""

    store: Store
    keys: Keys
    shift: int = 0
    """What has to be added to it."""
    is_sure: bool = False
    """Every checkpoint has it, older ones too."""
    may_be_none: bool = False
    is_awaited: bool = False
    """The resume reads it already."""
    annotation: str = "int"

    @property
    def is_in_template(self) -> bool:
        """The library that loads puts it into the dict that it is given."""
        return self.store.fills(self.keys)

    def value(self, checkpoint: str) -> str:
        return plus(item_code(checkpoint, self.keys), self.shift)

    def assignment(self, target: str, checkpoint: str) -> str:
        mapping, key = item_code(checkpoint, self.keys[:-1]), key_code(self.keys[-1])
        if self.is_sure or (self.store.is_beside and not self.may_be_none):
            return f"{target} = {self.value(checkpoint)}"
        if not self.shift and not self.may_be_none:
            return f"{target} = {mapping}.get({key}, {target})"
        test = f"{mapping}.get({key}) is not None" if self.may_be_none else f"{key} in {mapping}"
        return guarded(f"{target} = {self.value(checkpoint)}", test)


def plus(code: str, number: int) -> str:
    return f"{code} {'+' if number > 0 else '-'} {abs(number)}" if number else code


def carry(editor: Editor, stored: Stored, wanted: str, initial: str, use: Spot) -> str:
    """Code at `use` for a new variable, which holds the stored value on a resume and `initial` otherwise."""
    candidates = anchors(editor, stored.store, last=True)
    if not candidates:
        raise NoFixError("the checkpoint is not read where more could be taken from it")
    frames = [spot.place.frame for spot in use.outward()]
    anchor = min(
        candidates, key=lambda each: (each.spot.place.frame not in frames, each.spot.place.frame is not frames[0])
    )
    reader = anchor.spot.place.frame
    owner = reader.receiver if reader not in frames and _is_method(reader) else None
    method = next((frame for frame in frames if frame.receiver is owner and _is_method(frame)), None)
    if isinstance(owner, Object) and method and (name := _new_attribute(editor, anchor, owner, wanted, initial)):
        anchor.insert(editor, stored.assignment(name, anchor.mapping(editor, stored.store)))
        home = method
    else:
        home = next(frame for frame in frames if anchor.spot.within(frame))
        name = _new_variable(editor, stored, anchor, wanted, initial, use.within(home) or use)
    annotation = stored.annotation if initial != "None" else None
    courier = Courier(editor, lambda spot: Reference(name) if spot.place.frame is home else None, initial, annotation)
    return courier.bring(use).code


def _is_method(frame: Frame) -> bool:
    return frame.function is not None and "self" in frame.cells and frame.receiver is not None


def _new_attribute(editor: Editor, anchor: Anchor, owner: Object, wanted: str, initial: str) -> str | None:
    """An attribute that `__init__` assigns before any resume."""
    init = owner.cls.member("__init__") if owner.cls else None
    if owner.cls is None or not isinstance(init, Function) or re.search(r"\breturn\b", init.text):
        return None
    texts = [cls.frame.file.source.text for cls in owner.cls.lineage]
    if any("__slots__" in text for text in texts):
        return None
    names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
    taken = {*(owner.attrs or {}), *(name for text in texts for name in re.findall(r"(?:self\.|def )(\w+)", text))}
    code = f"self.{next(name for name in names if name not in taken)}"
    own = [spot for spot in anchor.spot.outward() if spot.place.frame.receiver is owner]
    resume = next(
        (spot for spot in own if spot.place.frame.function and spot.place.frame.function.name == "__init__"), None
    )
    if resume:
        function = definition(editor, resume.place.frame.function)
        top = editor.view(function).statement_in(function.body, editor.statement(resume.place.location))  # type: ignore[arg-type]
        editor.insert_before(top, f"{code} = {initial}")
        return code
    # A base class that reads the checkpoint has other subclasses, which need the attribute too.
    reader = anchor.spot.place.frame.function
    base = reader.owner.member("__init__") if reader and reader.owner else None
    is_called = isinstance(base, Function) and "__init__(" in init.text.partition("__init__(")[2]
    if not isinstance(base, Function) or not (base is init or is_called) or re.search(r"\breturn\b", base.text):
        return None
    editor.insert_at_end(definition(editor, base), f"{code} = {initial}")
    return code


def _new_variable(editor: Editor, stored: Stored, anchor: Anchor, wanted: str, initial: str, use: Spot) -> str:
    """A variable of the function that leads both to the resume and to the use."""
    resume = anchor.spot.within(use.place.frame) or anchor.spot
    is_here = resume is anchor.spot
    statement = anchor.statement if is_here else editor.statement(resume.place.location)
    later, view = editor.statement(use.place.location), editor.view(statement)
    block = common_block(view, statement, later)
    first = view.statement_in(block, statement)
    if first is view.statement_in(block, later) or resume.time > use.time:
        raise NoFixError("the checkpoint is not read before the value is needed")
    name = editor.fresh_name(wanted, first)
    editor.insert_before(first, f"{name} = {initial}")
    if is_here:
        anchor.insert(editor, stored.assignment(name, anchor.mapping(editor, stored.store)))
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
    for inner, outer in reversed(list(pairwise(spots))):
        frame = inner.place.frame
        if not takes_arguments(frame):
            raise NoFixError("the helper's signature is not free to change")
        function, node = definition(editor, frame.function), editor.find(outer.place.location, cst.Call)
        name = _parameter_name(editor, plain_name(target), function)
        is_dropped = isinstance(editor.view(node).parent(node), cst.Expr)
        is_sole = not is_dropped and _is_sole_use(editor, function, frame, node)
        if not is_sole and not is_dropped:
            raise NoFixError("the helper may have other callers")
        needs_default = is_dropped or any(param.default for param in function.params.params)
        default = initial if needs_default else None
        annotation = stored.annotation if default != "None" else None
        editor.add_parameter(function, name, {node: target}, default=default, annotation=annotation)
        if inner is spots[0]:
            anchor.insert(editor, stored.assignment(name, anchor.mapping(editor, stored.store)))
        if is_dropped:
            editor.give_result(function, name, annotation=stored.annotation)
            editor.assign_result(node, target)
        else:
            editor.append_result(function, name, {node: target}, annotation=stored.annotation)
        target = name


def _parameter_name(editor: Editor, wanted: str, function: cst.FunctionDef) -> str:
    name = editor.fresh_name(wanted, function.body)
    return name if name == wanted else editor.fresh_name(f"resumed_{wanted}", function.body)


def _takes_result(editor: Editor, stored: Stored, anchor: Anchor, call: Spot, target: str, initial: str) -> bool:
    """Assign the helper's result, if that is the number and the caller drops it. Tells whether it is."""
    run, node = stored.store.run, editor.find(call.place.location, cst.Call)
    frame = anchor.spot.place.frame
    results = [total for guard, result in frame.returns for _, total in sums(run.scene, result, guard)]
    origins = [run.checkpoints.origin(total.single) if total.single else None for total in results if total.terms]
    shifts = {stored.shift - total.offset for total in results if total.terms}
    if not isinstance(editor.view(node).parent(node), cst.Expr) or len(shifts) != 1:
        return False
    shift = shifts.pop()
    is_number = all(origin and origin.keys == stored.keys for origin in origins)
    starts_alike = all(str(total.offset + shift) == initial for total in results if not total.terms)
    if not (is_number and starts_alike and run.scene.follows(run.scene.all(anchor.spot.guard), frame.returned)):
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
    has_result = any(result is not stored.store.run.scene.vm.none for _, result in frame.returns)
    if target in editor.view(function).names.locals(function) or (is_global and has_result and not frame.shared):
        return False
    editor.declare(function, target, cst.Global if is_global else cst.Nonlocal)
    anchor.insert(editor, stored.assignment(target, anchor.mapping(editor, stored.store)))
    return True


def definition(editor: Editor, function: Function | None) -> cst.FunctionDef:
    if function is None:
        raise NoFixError("this is not in a function")
    return editor.find(function.piece.location(function.node), cst.FunctionDef)


def _is_sole_use(editor: Editor, function: cst.FunctionDef, frame: Frame, call: cst.Call) -> bool:
    """Another caller would not expect a further result."""
    view = editor.view(function)
    if view is editor.view(call) and frame.receiver is None:
        return len(view.names.uses_of(function.name.value)) == 2
    return editor.count_mentions(function, call) == 2
