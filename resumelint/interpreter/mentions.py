"""Notes what the code takes for granted. Whether it holds is worked out later, and only for a run that resumes."""

from __future__ import annotations

import libcst as cst

from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Arguments, Carried, Choice, Function, ListValue, Object, Value


def _here(vm: Machine, node: cst.CSTNode, subject: Value | None, name: str, args: Arguments | None = None) -> Event:
    place = Place(vm.place.piece, node, vm.frame, vm.place.statement)
    time = len(vm.record.events)
    return Event(Kind.NOTE, place, time, vm.guard, vm.loops, vm.modes, vm.interrupts, subject, None, name, args)


def variable(vm: Machine, node: cst.Name) -> None:
    frame, seen = vm.frame, vm.record.mentions.variables
    cell = frame.cells.get(node.value)
    if cell and cell.writes and (cell.writes[0].guard in (vm.guard, ALWAYS) or cell.writes[-1].guard == vm.guard):
        return
    if (key := (frame, node.value, vm.guard)) not in seen:
        seen[key] = _here(vm, node, None, node.value)


def attribute(vm: Machine, node: cst.Attribute, base: Value, args: Arguments | None = None) -> Value:
    """Gives `base` back."""
    if (type(base) is Object and not base.opaque) or type(base) in (Choice, Carried) or base is vm.none:
        seen, key = vm.record.mentions.attributes, (base, node if args else node.attr.value, vm.guard)
        if key not in seen:
            seen[key] = _here(vm, node, base, node.attr.value, args)
    return base


def call(vm: Machine, function: Function, args: Arguments) -> None:
    if type(vm.place.node) is cst.Call:
        vm.record.mentions.calls.append(_here(vm, vm.place.node, function, function.name, args))


def returned(vm: Machine, args: Arguments, result: Value) -> Value:
    """Gives `result` back."""
    if result.tracked:
        back = list(result.parts()) if type(result) is ListValue else [result]
        vm.record.mentions.wrapped.update(arg for arg in args if arg in back)
    return result


def unpacking(vm: Machine, target: cst.Tuple | cst.List, value: Value) -> None:
    vm.record.mentions.unpackings.append(_here(vm, target, value, ""))
