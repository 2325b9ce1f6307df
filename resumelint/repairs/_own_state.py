"""Giving `state_dict` and `load_state_dict` to a class of the user's that has neither."""

from __future__ import annotations

import re
from collections.abc import Callable

import libcst as cst

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Carried, Cell, Const, DictValue, ListValue, Object, Term, Value, constant
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.repairs._libraries import class_definition
from resumelint.repairs._store import key_code

_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**", "min", "max")


def copying(tensors: Value, code: str, data: str, name: Callable[[str], str] = str) -> str:
    """Code that fills a dict or list of tensors in place, so that they stay on their device."""
    value = name("value")
    if isinstance(tensors, DictValue):
        key = name("name")
        return f"for {key}, {value} in {data}.items():\n    {code}[{key}].data.copy_({value})"
    tensor = name("tensor")
    return f"for {tensor}, {value} in zip({code}, {data}):\n    {tensor}.data.copy_({value})"


def add_state_methods(run: Run, thing: Thing, editor: Editor) -> None:
    """They cover the attributes that training changes."""
    owner = thing.value
    if not isinstance(owner, Object) or owner.cls is None or owner.model or owner.cls.foreign:
        raise NoFixError("its class has no `state_dict` that holds all of its state")
    if thing.defines("state_dict") or thing.defines("load_state_dict") or len(owner.cls.lineage) > 1:
        raise NoFixError("its class keeps state in a way of its own")
    parts = {name: part for name, cell in (owner.attrs or {}).items() if (part := _part(run, thing, name, cell))}
    if len(parts) < max(1, len(thing.members) - 1) or _grows(editor, owner):
        raise NoFixError("it is not plain what its state consists of")
    cls = class_definition(editor, owner)
    last = editor.view(cls).statements(cls.body)[-1]  # type: ignore[arg-type]
    entries = ", ".join(f"{key_code(name)}: {take}" for name, (take, _) in parts.items())
    loading = "\n".join(put for _, put in parts.values()).replace("\n", "\n    ")
    editor.insert_after(last, f"def state_dict(self):\n    return {{{entries}}}", spaced=True)
    editor.insert_after(last, f"def load_state_dict(self, state):\n    {loading}", spaced=True)


def _part(run: Run, thing: Thing, name: str, cell: Cell) -> tuple[str, str] | None:
    """The code that takes one attribute's state and the code that puts it back; None if training leaves it alone."""
    own, data = f"self.{name}", f"state[{key_code(name)}]"
    values = [value for write in cell.writes for value in run.scene.values(write.value, write.guard)]
    changes = [write.value for write in cell.writes if run.inside(write)]
    if copy := next((value for value in values if value in thing.members[1:]), None):
        if changes or len(set(values)) > 1 or not is_filled(run, copy):
            raise NoFixError("the average may not exist yet at the restore")
        if isinstance(copy, DictValue | ListValue):
            return own, copying(copy, own, data)
        return f"{own}.state_dict()", f"{own}.load_state_dict({data})"
    if not changes or all(isinstance(value, DictValue | Const) for value in values):
        return None  # such as the weights that are put aside during an evaluation
    if not all(map(is_python_number, changes)):
        raise NoFixError("an attribute that changes may be no plain number")
    return own, f"{own} = {data}"


def is_filled(run: Run, average: Value) -> bool:
    """A dict or list of tensors gets all its items before training starts."""
    return (
        not any(map(run.inside, run.scene.about(average, Kind.STORE)))
        or any(map(run.before, run.scene.about(average, Kind.STORE)))
        or (isinstance(average, DictValue) and isinstance(average.place.node, cst.DictComp))
    )


def _grows(editor: Editor, owner: Object) -> bool:
    """It adds to a container, which the trace does not show as a change."""
    return bool(re.search(r"self\.\w+\.(append|extend|add|pop\w*)\(", editor.code(class_definition(editor, owner))))


def is_python_number(value: Value | None) -> bool:
    """torch.load refuses a numpy number, which is what many metrics are."""
    if isinstance(value, Term):
        if value.op in _ARITHMETIC:
            return all(map(is_python_number, value.args))
        return value.op in ("float", "int") or (value.op == "method" and constant(value.args[1]) == "item")
    return isinstance(value, Const | Carried) or getattr(getattr(value, "built", None), "name", "") == "item"
