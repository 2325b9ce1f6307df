"""Carrying a stored value from the function that reads the checkpoint to the one that needs it."""

from __future__ import annotations

import re
from itertools import count

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._anchors import Anchor, anchors, common_block
from resumelint.repairs._passing import Courier, Spot
from resumelint.repairs._reach import Reference
from resumelint.repairs._returning import definition, hand_back
from resumelint.repairs._stored import Stored
from resumelint.trace.events import Frame
from resumelint.trace.values import Function, Object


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
        raise NoFixError("the checkpoint is read only after the value is needed")
    name = editor.fresh_name(wanted, first)
    editor.insert_before(first, f"{name} = {initial}")
    if is_here:
        anchor.insert(editor, stored.assignment(name, anchor.mapping(editor, stored.store)))
    else:
        hand_back(editor, stored, anchor, resume, name, initial)
    return name
