"""Trees of state: dicts, tuples and records, one inside the other, which calls copy and never change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from resumelint.interpreter import cells, containers, objects
from resumelint.interpreter.machine import Machine
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import (
    Arguments,
    Cell,
    Choice,
    Class,
    Const,
    DictValue,
    External,
    Function,
    ListValue,
    Loaded,
    Object,
    Partial,
    Snapshot,
    Value,
    is_term,
    owners,
)

MAX_DEPTH = 5


def is_record(value: Value) -> bool:
    if not isinstance(value, Object):
        return False
    return "tree" in value.model.traits if value.model else bool(value.cls and value.cls.is_record)


def is_count(record: Value, field: str) -> bool:
    return isinstance(record, Object) and record.model is not None and record.model.use.get("count") == field


def _held(value: Value) -> list[Value]:
    if isinstance(value, Object) and is_record(value):
        return [*value.given.values(), *(each for cell in (value.attrs or {}).values() for _, each in cell.options)]
    return [*value.parts(), *value.absorbed]


def within(value: Value, stop: Callable[[Value], bool]) -> Iterator[Value]:
    """Like `descendants`, and through the fields of records too."""
    seen, stack = {value}, [value]
    while stack:
        yield (current := stack.pop())
        for part in () if stop(current) else _held(current):
            if part not in seen:
                seen.add(part)
                stack.append(part)


def is_container(value: Value) -> bool:
    return isinstance(value, DictValue | ListValue | Choice) or is_record(value)


def leaves(vm: Machine, value: Value) -> list[Value]:
    def is_leaf(each: Value) -> bool:
        return not is_container(each) or each in vm.record.rebinding.parts

    return list(filter(is_leaf, within(value, is_leaf)))


def holds_state(vm: Machine, value: Value) -> bool:
    return any(vm.record.rebinding.is_part(each) or isinstance(each, Snapshot) for each in leaves(vm, value))


def children(vm: Machine, value: Value) -> dict[object, Value]:
    """What a tree holds, by key. Nothing for one piece of state, and where not all keys are known."""
    if value in vm.record.rebinding.parts:
        return {}
    if isinstance(value, DictValue) and not value.absorbed:
        return {key: item for _, key, item in containers.items(vm, value)}
    if isinstance(value, Object) and is_record(value) and "**" not in value.given:
        return {name: objects.get_attribute(vm, value, name) for name in (*value.given, *(value.attrs or ()))}
    return dict(enumerate(containers.positions(vm, value) or ()))


def is_static(vm: Machine, tree: Value, key: object, value: Value) -> bool:
    """It is code or a setting that travels with the tree, and is in no checkpoint."""
    if isinstance(tree, Object) and tree.model and key in tree.model.use.get("ignore", "").split():
        return True
    is_setting = isinstance(value, Object) and value.model and value.model.role == "settings" and not is_record(value)
    return bool(is_setting or isinstance(value, Function | Partial | Class | External)) and not holds_state(vm, value)


def child(vm: Machine, tree: Value, key: object, like: Value) -> Value:
    """The part of a value that stands where a tree such as `like` is expected."""

    def one(option: Value) -> Value:
        if isinstance(option, Const):
            return option
        if is_record(option) and isinstance(key, str):
            return objects.get_attribute(vm, option, key)
        if is_record(like) and not isinstance(option, DictValue) and not is_loaded(option):
            return objects.get_attribute(vm, option, str(key))
        return containers.get_item(vm, option, vm.const(key), strict=False)

    return vm.each(tree, one)


def is_loaded(value: Value) -> bool:
    """It is the content of a file, or something taken out of that."""
    return any(isinstance(each, Loaded) for each in owners(value))


def is_untyped(vm: Machine, value: Value) -> bool:
    """It is a part of a checkpoint, as the plain dicts that its library gives where there is no target."""
    *path, root = owners(value)
    is_plain = isinstance(root, Loaded) and "untyped" in root.event.traits and not root.attrs
    is_item = all(is_term(each, "item", "attr") and not each.attrs for each in path)
    return is_plain and is_item and vm.record.rebinding.typed.isdisjoint((*path, root))


def rebuilt(vm: Machine, like: Value, parts: dict[object, Value]) -> Value:
    """A tree of the same kind, with these parts."""
    if isinstance(like, ListValue):
        return containers.new_list(vm, [(ALWAYS, part) for part in parts.values()])
    made: Value
    if isinstance(like, Object):
        made = Object(like.built, Arguments(), like.model, like.cls)
        made.attrs = _cells(vm, made, ((str(key), part) for key, part in parts.items()))
    else:
        made = DictValue(like.place if isinstance(like, DictValue) else vm.place)
        for key, part in parts.items():
            old = like.entries.get(key) if isinstance(like, DictValue) else None
            if old is None or not old.writes:
                containers.set_item(vm, made, vm.const(key), part)
            else:
                made.entries[key] = Cell(old.name, made, [(cells.presence(vm, old), part)], old.writes[-1:], vm.loops)
    made.tracked = any(part.tracked for part in parts.values())
    return made


def _cells(vm: Machine, owner: Value, fields: Iterable[tuple[str, Value]]) -> dict[str, Cell]:
    return {name: Cell(name, owner, [(ALWAYS, value)], loops=vm.loops) for name, value in fields}


def replaced(vm: Machine, record: Value, changes: Arguments) -> Value:
    """A copy with other values in some of its fields."""
    parts = children(vm, record)
    if changes.spread or not parts:
        return vm.term("method", record, vm.const("replace"), *changes)
    return rebuilt(vm, record, {**parts, **dict(changes.keywords.items())})


def saved_fields(vm: Machine, value: Value) -> dict[object, Value]:
    """What a checkpoint holds of a record of state."""
    if not (vm.record.rebinding.parts and is_record(value) and holds_state(vm, value)):
        return {}
    return {key: part for key, part in children(vm, value).items() if not is_static(vm, value, key, part)}
