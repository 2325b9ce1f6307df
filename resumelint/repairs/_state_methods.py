"""Whose `state_dict` and `load_state_dict` keep a piece of state; and giving them to a class of the user's."""

from collections.abc import Callable

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._naming import Reference
from resumelint.repairs._syntax import called, class_definition, indented, key_code, last_statement, refers_to
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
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

ARITHMETIC = ("+", "-", "*", "/", "//", "%", "Power", "min", "max")
_OLD_AVERAGE = (
    'checkpoint["ema"] = {0}.averaged_model.state_dict()\n{0}.averaged_model.load_state_dict(checkpoint["ema"])'
)
_GROWING = ("append", "extend", "add", "pop", "popleft", "popitem")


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
        raise _decline(run, state, f"the class of `{state.name}` has no `state_dict` that holds all of its state")
    if state.defines("state_dict") or state.defines("load_state_dict") or len(owner.cls.lineage) > 1:
        raise _decline(
            run, state, f"the class of `{state.name}` has a base class, or only one of the two state methods"
        )
    parts = {name: part for name, cell in (owner.attrs or {}).items() if (part := _part(run, state, name, cell))}
    if len(parts) < max(1, len(state.members) - 1) or _grows(editor, owner):
        reason = f"`{state.name}` has no `state_dict`, and it is not plain which attributes one would need"
        raise _decline(run, state, reason)
    entries = [f"{key_code(name)}: {take}" for name, (take, _) in parts.items()]
    _add_methods(editor, owner, entries, [put for _, put in parts.values()])


def _decline(run: Run, state: State, reason: str) -> NoFixError:
    """It shows the two methods, for the user to complete."""
    cells = (state.value.attrs or {}).items()
    entries = [f"{key_code(name)}: self.{name}" for name, cell in cells if any(map(run.inside, cell.writes))]
    return NoFixError(
        reason,
        instead=f"# in the class of `{state.name}`: all that training changes, as numbers, lists and tensors\n"
        f"def state_dict(self):\n    return {{{', '.join(entries) or '...'}}}\n"
        "def load_state_dict(self, state):\n    vars(self).update(state)",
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
    others = (each for each in run.states.values() if each is not state and each.saves)
    if any(getattr(each.value, "cls", None) is owner.cls for each in others):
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
    last, body = last_statement(editor, class_definition(editor, owner)), indented("\n".join(loading))
    editor.insert_after(last, f"def state_dict(self):\n    return {{{', '.join(entries)}}}", spaced=True)
    editor.insert_after(last, f"def load_state_dict(self, state):\n{body}", spaced=True)


def _part(run: Run, state: State, name: str, cell: Cell) -> tuple[str, str] | None:
    """The code that takes one attribute's state and the code that puts it back; None if training leaves it alone."""
    own, data = f"self.{name}", f"state[{key_code(name)}]"
    values = _held(run, cell)
    changes = [write.value for write in cell.writes if run.inside(write)]
    if copy := next((value for value in values if value in state.members[1:]), None):
        if changes or len(set(values)) > 1 or not is_filled(run, copy):
            raise _decline(run, state, f"`{own}` may not be filled yet on a resume")
        if isinstance(copy, DictValue | ListValue):
            return own, copying(copy, own, data)
        return f"{own}.state_dict()", f"{own}.load_state_dict({data})"
    if not changes or all(isinstance(value, DictValue | Const) for value in values):
        return None  # such as the weights that are put aside during an evaluation
    if not all(map(is_python_number, changes)):
        raise _decline(run, state, f"`{state.name}` has no `state_dict`, and `{own}` may hold what the load refuses")
    return own, f"{own} = {data}"


def is_filled(run: Run, average: Value) -> bool:
    """A dict or list of tensors gets all its items before training starts."""
    stores = run.timeline.about(average, Kind.STORE)
    is_comprehension = isinstance(average, DictValue) and isinstance(average.place.node, cst.DictComp)
    return is_comprehension or any(map(run.before, stores)) or not any(map(run.inside, stores))


def _grows(editor: Editor, owner: Object) -> bool:
    """It adds to a container, which the trace does not show as a change."""
    cls = class_definition(editor, owner)
    calls = (call for call in editor.view(cls).walk(cls, cst.Call) if called(call) in _GROWING)
    return any(editor.code(call.func).split(".")[:-2] == ["self"] for call in calls)


def is_python_number(value: Value | None) -> bool:
    """torch.load refuses a numpy number, which is what many metrics are."""
    if isinstance(value, Term):
        if value.op in ARITHMETIC:
            return all(map(is_python_number, value.args))
        return value.op in ("float", "int") or (value.op == "method" and constant(value.args[1]) == "item")
    return isinstance(value, Const | Carried) or getattr(getattr(value, "built", None), "name", "") == "item"


def part_of(state: State, callee: str | None) -> str:
    """`.module` or the like, where the script takes or loads an average's state through the network inside it."""
    inner = state.model.attributes if state.model and state.model.role == "ema" else {}
    if callee is None and inner and not state.has("module"):
        raise NoFixError(f"the class of `{state.name}` has a `state_dict` only in some releases")
    names = (callee or "").split(".")
    return f".{names[-2]}" if len(names) > 2 and names[-2] in inner and names[-3] != "self" else ""


def holder_of_state(run: Run, editor: Editor, state: State) -> Value | None:
    """The object; or the copy inside an averaging class of the user's that has no other state.

    None where its class would first need the two methods."""
    value = state.value
    if _predates_state_methods(run, editor, state):
        raise NoFixError("diffusers' average has no `state_dict` before 0.12", instead=_OLD_AVERAGE.format(state.name))
    if not isinstance(value, Object):
        if value in run.timeline.trace.annotated or state.role == "optimizer":
            return value
        raise NoFixError(f"the class of `{state.name}` is not in sight, and may have no `state_dict`")
    if state.defines("state_dict") and state.defines("load_state_dict"):
        return value
    counts = state.role == "ema" and value.cls and any(map(run.inside, run.timeline.about(value, Kind.STORE)))
    if not counts and (value.cls is None or value.model is not None):
        return value
    if not counts and len(state.members) == 2 and isinstance(state.members[1], Object):
        return state.members[1]
    return None


def passing_wrapper(restore: Event) -> Value | None:
    """The user's object with both state methods whose `load_state_dict` hands all that it gets to this restore."""
    frame = restore.place.frame
    wrapper, method = frame.receiver, frame.function
    if not isinstance(wrapper, Object) or wrapper.cls is None or method is None or method.name != "load_state_dict":
        return None
    given = [frame.cells[param.name.value].writes[0].value for param in method.node.params.params[1:2]]
    return wrapper if given == [restore.value] and wrapper.cls.member("state_dict") else None


def _predates_state_methods(run: Run, editor: Editor, state: State) -> bool:
    """diffusers' average got them in 0.12, when it lost `averaged_model`."""
    if state.model is None or state.built is None or not state.model.name.startswith("diffusers"):
        return False
    is_old = refers_to(editor, state.built.frame, "averaged_model")
    return is_old or bool(run.versions.within("diffusers", "<0.12").affected)


def require_alike(run: Run, editor: Editor, state: State, references: list[Reference]) -> None:
    """Whatever else the name can hold has to understand the same calls."""
    for other in (other for reference in references for other in reference.others):
        twin = run.states.get(other)
        if twin is None or twin.role != state.role:
            raise NoFixError(f"under other settings `{state.name}` holds something else, which may have no such state")
        if state.role == "generator" and twin.model is not state.model:
            raise NoFixError(f"under other settings `{state.name}` is another kind of generator")
        if state.role != "generator" and holder_of_state(run, editor, twin) is None:
            raise NoFixError(f"under other settings `{state.name}` is an object without `state_dict`")
