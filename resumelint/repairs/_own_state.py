"""Giving `state_dict` and `load_state_dict` to a class of the user's that has neither."""

from __future__ import annotations

import re
from collections.abc import Callable

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._libraries import class_definition
from resumelint.repairs._store import key_code
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind
from resumelint.trace.values import (
    Carried,
    Cell,
    Class,
    Const,
    DictValue,
    External,
    Function,
    ListValue,
    Object,
    Partial,
    Term,
    Value,
    constant,
)

_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**", "min", "max")


def copying(tensors: Value, code: str, data: str, name: Callable[[str], str] = str) -> str:
    """Code that fills a dict or list of tensors in place, so that they stay on their device."""
    value = name("value")
    if isinstance(tensors, DictValue):
        key = name("name")
        return f"for {key}, {value} in {data}.items():\n    {code}[{key}].data.copy_({value})"
    tensor = name("tensor")
    return f"for {tensor}, {value} in zip({code}, {data}):\n    {tensor}.data.copy_({value})"


def add_state_methods(run: Run, state: State, editor: Editor) -> None:
    """They cover the attributes that training changes."""
    owner = state.value
    if not isinstance(owner, Object) or owner.cls is None or owner.model or owner.cls.foreign:
        raise NoFixError(
            f"the class of `{state.name}` has no `state_dict` that holds all of its state", instead=_methods(run, state)
        )
    if state.defines("state_dict") or state.defines("load_state_dict") or len(owner.cls.lineage) > 1:
        raise NoFixError(
            f"the class of `{state.name}` has a base class, or only one of the two state methods",
            instead=_methods(run, state),
        )
    parts = {name: part for name, cell in (owner.attrs or {}).items() if (part := _part(run, state, name, cell))}
    if len(parts) < max(1, len(state.members) - 1) or _grows(editor, owner):
        raise NoFixError(
            f"`{state.name}` has no `state_dict`, and it is not plain which attributes one would need",
            instead=_methods(run, state),
        )
    entries = [f"{key_code(name)}: {take}" for name, (take, _) in parts.items()]
    _add_methods(editor, owner, entries, [put for _, put in parts.values()])


def _methods(run: Run, state: State) -> str:
    """The two methods, for the user to complete."""
    cells = (state.value.attrs or {}).items()
    entries = [f"{key_code(name)}: self.{name}" for name, cell in cells if any(map(run.inside, cell.writes))]
    return (
        f"# in the class of `{state.name}`: all that training changes, as numbers, lists and tensors\n"
        f"def state_dict(self):\n    return {{{', '.join(entries) or '...'}}}\n"
        "def load_state_dict(self, state):\n    vars(self).update(state)"
    )


def wrapped_parts(run: Run, state: State) -> dict[str, tuple[str, str]]:
    """The schedulers and functions that a subclass of torch's scheduler holds, with the code to take and put each.

    torch's own methods pickle them: the load refuses that, or gives schedulers that drive a copy of the optimizer.
    """
    owner = state.value
    if state.role != "scheduler" or not isinstance(owner, Object) or not owner.model or state.defines("state_dict"):
        return {}
    cells = (owner.attrs or {}).items() if owner.cls else ()
    return {name: part for name, cell in cells if (part := _inner_part(run, name, _held(run, cell)))}


def unwrap_scheduler(run: Run, state: State, editor: Editor) -> list[str]:
    """Give its class state methods that save no `wrapped_parts` whole, if it has any. Gives their names."""
    owner, parts = state.value, wrapped_parts(run, state)
    if not parts or not isinstance(owner, Object):
        return []
    if state.defines("load_state_dict"):
        raise NoFixError(f"`{state.name}` holds objects that its inherited `state_dict` would pickle whole")
    if any(
        each.saves
        for each in run.states.values()
        if each is not state and getattr(each.value, "cls", None) is owner.cls
    ):
        editor.doubt("another scheduler of this class is saved already, and its older state will no longer load")
    entries = [f"{key_code(name)}: {take}" for name, (take, _) in parts.items()]
    kept = ", ".join(f"{key_code(name)}: self.{name}" for name in parts)
    loading = [*(put for _, put in parts.values() if put), f"super().load_state_dict({{**state, {kept}}})"]
    _add_methods(editor, owner, ["**super().state_dict()", *entries], loading)
    return list(parts)


def _held(run: Run, cell: Cell) -> list[Value]:
    return [value for write in cell.writes for value in run.timeline.values(write.value, write.guard)]


def _inner_part(run: Run, name: str, values: list[Value]) -> tuple[str, str] | None:
    """Like `_part`, for an attribute that holds a function, a scheduler or a list of schedulers."""
    own, data = f"self.{name}", f"state[{key_code(name)}]"
    is_imported = values and all(isinstance(value, External) for value in values)
    if is_imported or any(isinstance(value, Function | Partial | Class) for value in values):
        return "None", ""
    if any(run.roles.of.get(value) == "scheduler" for value in values):
        return f"{own} and {own}.state_dict()", f"if {own}:\n    {own}.load_state_dict({data})"
    items = [item for value in values if isinstance(value, ListValue) for item in value.parts()]
    if items and all(run.roles.of.get(item) == "scheduler" for item in items):
        loading = f"for each, saved in zip({own}, {data}):\n    each.load_state_dict(saved)"
        return f"[each.state_dict() for each in {own}]", loading
    return None


def _add_methods(editor: Editor, owner: Object, entries: list[str], loading: list[str]) -> None:
    cls = class_definition(editor, owner)
    last = editor.view(cls).statements(cls.body)[-1]  # type: ignore[arg-type]
    body = "\n".join(loading).replace("\n", "\n    ")
    editor.insert_after(last, f"def state_dict(self):\n    return {{{', '.join(entries)}}}", spaced=True)
    editor.insert_after(last, f"def load_state_dict(self, state):\n    {body}", spaced=True)


def _part(run: Run, state: State, name: str, cell: Cell) -> tuple[str, str] | None:
    """The code that takes one attribute's state and the code that puts it back; None if training leaves it alone."""
    own, data = f"self.{name}", f"state[{key_code(name)}]"
    values = _held(run, cell)
    changes = [write.value for write in cell.writes if run.inside(write)]
    if copy := next((value for value in values if value in state.members[1:]), None):
        if changes or len(set(values)) > 1 or not is_filled(run, copy):
            raise NoFixError(f"`{own}` may not be filled yet on a resume", instead=_methods(run, state))
        if isinstance(copy, DictValue | ListValue):
            return own, copying(copy, own, data)
        return f"{own}.state_dict()", f"{own}.load_state_dict({data})"
    if not changes or all(isinstance(value, DictValue | Const) for value in values):
        return None  # such as the weights that are put aside during an evaluation
    if not all(map(is_python_number, changes)):
        raise NoFixError(
            f"`{state.name}` has no `state_dict`, and `{own}` may hold what the load refuses",
            instead=_methods(run, state),
        )
    return own, f"{own} = {data}"


def is_filled(run: Run, average: Value) -> bool:
    """A dict or list of tensors gets all its items before training starts."""
    return (
        not any(map(run.inside, run.timeline.about(average, Kind.STORE)))
        or any(map(run.before, run.timeline.about(average, Kind.STORE)))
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
