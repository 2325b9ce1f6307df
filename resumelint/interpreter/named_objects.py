"""Checkpoints that a library makes of the objects that it is given by name, and restores in place.

The objects stand in a dict, or are the keywords and attributes of a library's own holder.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from resumelint.interpreter import calls, containers, expressions, objects, storage, variables
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Kind, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import (
    Arguments,
    Const,
    DictValue,
    ListValue,
    Loaded,
    Object,
    Term,
    Value,
    View,
    owners,
)

_FOUND_IN_MODULES = ("optimizer", "model", "generator")
Part = tuple[Guard, object, Value]


def _has(value: Value, trait: str) -> bool:
    return isinstance(value, Object) and value.model is not None and trait in value.model.traits


def _slot(vm: Machine, made: Value | None, slot: str) -> Value:
    return made.given.get(made.parameter(slot), vm.none) if isinstance(made, Object) else vm.none


def _attributes(vm: Machine, owner: Value) -> list[Part]:
    """With the optimizer that it was compiled with. What joined it after a restore is left out."""
    found, notes = list[Part](), vm.record.of_kind[Kind.NOTE]
    since = next((note.time for note in notes if note.name == "objects-restored"), len(vm.record.events))
    joined = [(note, note.name, note.value) for note in notes if note.name == "compiled" and note.subject is owner]
    for name, cell in list((owner.attrs or {}).items()):
        joined += [(write, name, objects.get_attribute(vm, owner, name)) for write in cell.writes[:1]]
    for event, name, value in joined:
        if value and event.time < since:
            found.append((event.guard if event.kind is Kind.NOTE else vm.guard, name, value))
        elif value:
            vm.unseen(None, Arguments([value]))  # it may have been restored as it joined
    return found


def _parts(vm: Machine, holder: Value) -> list[Part] | None:
    """What a container holds; None for anything else."""
    if isinstance(holder, DictValue):
        return containers.items(vm, holder)
    if isinstance(holder, ListValue):
        return [(guard, index, item) for index, (guard, item) in enumerate(holder.items)]
    if isinstance(holder, Object) and _has(holder, "holds-objects"):
        given = [(vm.guard, name, value) for name, value in holder.given.items() if name not in (holder.attrs or ())]
        return [*given, *_attributes(vm, holder)]
    return None


def _is_known(vm: Machine, holder: Value) -> bool:
    parts = _parts(vm, holder)
    return parts is not None and not holder.absorbed and all(key != "**" for _, key, _ in parts)


def _is_trackable(value: Value) -> bool:
    """A module that has it as an attribute saves it too."""
    if isinstance(value, DictValue | ListValue):
        return value.tracked
    model = getattr(value, "model", None)
    return variables.is_variable(value) or (value.has_role if model is None else model.role in _FOUND_IN_MODULES)


@dataclass
class _Walk:
    """Goes through the objects of one save or restore."""

    vm: Machine
    place: Place
    by_attributes: bool
    """State is found in an object's attributes, and not asked for with `state_dict`."""

    def _within(self, owner: Value) -> list[Part]:
        is_module = self.by_attributes and not variables.is_variable(owner)
        attributes = _attributes(self.vm, owner) if is_module else []
        return [part for part in attributes if any(_is_trackable(each) for _, each in self.vm.options(part[2]))]

    def take(self, value: Value, path: tuple[Value, ...] = ()) -> Value:
        return self.vm.each(value, lambda option: self._take(option, path))

    def _take(self, value: Value, path: tuple[Value, ...]) -> Value:
        vm, parts = self.vm, _parts(self.vm, value)
        vm.place = self.place
        if isinstance(value, Const) or value in path or len(path) > storage.MAX_NESTING:
            return vm.none
        if parts is None and not self.by_attributes:
            return calls.call_method(vm, value, "state_dict", Arguments())
        if variables.is_variable(value):
            return variables.read(vm, value)
        content = DictValue(_place_of(value) or self.place)
        if parts is None:
            state = storage.capture(vm, _source(value))
            if not (parts := self._within(value)):
                return state
            containers.set_item(vm, content, vm.const(""), state)
        for guard, key, part in parts:
            with vm.under(guard):
                state = self.take(part, (*path, value))
                vm.place = content.place
                containers.set_item(vm, content, vm.const(key), state)
        return content

    def put(self, value: Value, data: Value, path: tuple[Value, ...] = ()) -> None:
        vm = self.vm
        for guard, option in vm.options(value):
            if isinstance(option, Const) or option in path or len(path) > storage.MAX_NESTING:
                continue
            with vm.under(guard):
                vm.place, parts = self.place, _parts(vm, option)
                if parts is None:
                    parts = self._within(option)
                    self._put_one(option, vm.term("item", data, vm.const("")) if parts else data)
                for condition, key, part in parts:
                    with vm.under(condition):
                        self.put(part, vm.term("item", data, vm.const(key)), (*path, option))

    def _put_one(self, target: Value, data: Value) -> None:
        vm = self.vm
        if not self.by_attributes:
            storage.restore_live(vm, target, data)
        elif variables.is_variable(target):
            variables.write(vm, target, data)
        else:
            storage.restore(vm, _source(target), data)
            if isinstance(target, View):  # an iterator that is restored in place is as good as one made afterwards
                target.made = vm.emit(Kind.ITERATE)


def _source(value: Value) -> Value:
    """An iterator's state is the position in what it runs over."""
    while isinstance(value, View) and len(value.sources) == 1:
        value = value.sources[0]
    return value


def _place_of(holder: Value) -> Place | None:
    return holder.built.place if isinstance(holder, Object) else getattr(holder, "place", None)


def _holder(call: Invocation) -> Value:
    """The slot `data` of the call or else of its object; or else that object itself."""
    given = call.find("data") or _slot(call.vm, call.receiver, "data")
    return call.subject if given is call.vm.none else given


def _in_folder(vm: Machine, manager: Value | None) -> Value:
    """Any of the files that it writes. Its slot `folder` may hold another object that has the folder."""
    folder = vm.each(
        _slot(vm, manager, "folder"),
        lambda each: _slot(vm, each, "folder") if isinstance(each, Object) and each.model else each,
    )
    return expressions.concat(vm, [Value() if folder is vm.none else folder, vm.const("/*")])


def newest(vm: Machine, manager: Value | None) -> Value:
    """The path of the newest checkpoint in its folder, or None."""

    def look() -> Value:
        found = Term("listing", (_in_folder(vm, manager),))
        vm.emit(Kind.NOTE, value=found, name="newest-checkpoint")
        return found

    path: Value = vm.shared(("newest", manager), look)
    return path


def save(vm: Machine, holder: Value, path: Value, traits: frozenset[str]) -> None:
    place = vm.place
    for guard, each in vm.options(holder):
        with vm.under(guard):
            vm.place = place
            if _is_known(vm, each):
                _save_one(vm, each, path, traits)
            elif not isinstance(each, Const):
                vm.unseen(None, Arguments([each, *getattr(each, "given", {}).values()]))


def _save_one(vm: Machine, holder: Value, path: Value, traits: frozenset[str]) -> None:
    place, parts = vm.place, _parts(vm, holder) or []
    is_bare = "bare-if-alone" in traits and len(parts) == 1
    content = _Walk(vm, place, "by-attributes" in traits).take(parts[0][2] if is_bare else holder)
    vm.place = place
    storage.save(vm, None, content, path, traits | {"objects"}).given = {"objects": holder}


def _save_objects(call: Invocation) -> Value:
    vm, path = call.vm, call.find("path")
    if path and call.has("numbered"):
        path = expressions.concat(vm, [path, vm.const("-*")])
    save(vm, _holder(call), path or _in_folder(vm, call.receiver), call.model.traits)
    return Value()


def _content(call: Invocation, source: Value) -> Value:
    """It is given a path, or what was read from one."""
    if isinstance(source, DictValue) or any(isinstance(each, Loaded) for each in owners(source)):
        return source
    return source if source is call.vm.none else storage.load(call.vm, None, source, frozenset({"objects"}))


def _load_objects(call: Invocation) -> Value:
    vm, place = call.vm, call.vm.place
    source = newest(vm, call.receiver) if call.has("newest") else call.find("path") or Value()
    for guard, data in vm.options(vm.each(source, lambda each: _content(call, each))):
        with vm.under(guard):
            for condition, holder in vm.options(_holder(call)) if data is not vm.none else ():
                with vm.under(condition):
                    vm.place = place
                    _load_one(call, holder, data)
    vm.place = place
    return source if call.has("newest") else vm.term("call", vm.const(call.name))


def _load_one(call: Invocation, holder: Value, data: Value) -> None:
    vm, parts = call.vm, _parts(call.vm, holder) or []
    if not _is_known(vm, holder):
        vm.unseen(None, Arguments([holder, data, *getattr(holder, "given", {}).values()]), call.name)
        return
    vm.emit(Kind.NOTE, value=holder, name="objects-restored", args=Arguments([data]))
    walk = _Walk(vm, vm.place, call.has("by-attributes"))
    if call.has("bare-if-alone") and len(parts) == 1:  # from its entry if there is one, else from the whole file
        walk.put(parts[0][2], vm.term("any", data))
    else:
        walk.put(holder, data)


def restored_count(vm: Machine, holder: Object, name: str) -> Value | None:
    """A number that the holder keeps for itself, once it has been restored."""
    notes = (note for note in vm.record.of_kind[Kind.NOTE] if note.name == "objects-restored" and note.value is holder)
    loaded = next(((note.args or Arguments()).positional for note in notes), None)
    return vm.term("int", *loaded, vm.const(name)) if loaded else None


EFFECTS: dict[str, Callable[[Invocation], Value]] = {"save_objects": _save_objects, "load_objects": _load_objects}
