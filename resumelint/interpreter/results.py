"""What becomes of the result of a restore: one that is no state may be used as some, and new state may be dropped."""

from __future__ import annotations

from dataclasses import dataclass

import libcst as cst

from resumelint.interpreter import expressions, names, objects, trees
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.syntax import dotted
from resumelint.trace.events import Kind, Place
from resumelint.trace.values import Cell, Const, Term, Value


@dataclass(eq=False, repr=False)
class NoState(Term):
    """What the call at `place` gives after it has restored `owner` in place."""

    owner: Value
    place: Place
    is_none: bool = False


def no_state(vm: Machine, owner: Value, result: Term) -> Value:
    return NoState(result.op, result.args, owner, vm.place)


def stand_in(vm: Machine, result: NoState, method: str = "__call__") -> Value:
    """The object that the script takes the result for, if it calls that object's method. The walk goes on with it."""
    is_objects = method == "__call__" or method in vm.models.methods or objects.own_member(result.owner, method)
    if not (result.is_none or is_objects or method in vm.models.compiled_fits):
        return result
    use, vm.place = vm.place, result.place
    vm.emit(Kind.NOTE, result.owner, vm.none if result.is_none else result, name="taken-for-state")
    vm.place = use
    return result.owner


def in_place_of(vm: Machine, target: cst.CSTNode, call: Place, result: Value, since: int) -> Value:
    """The result of a call, for assigning to `target`. A `None` is marked, if the call restored what stands there."""
    if not _happened(vm, Kind.RESTORE, since) or (cell := _cell(vm, target)) is None:
        return result
    if all(option is not vm.none for _, option in vm.options(result)):
        return result
    held = {option for _, value in cell.options for _, option in vm.options(value)}
    restores = [each for each in vm.record.of_kind[Kind.RESTORE] if each.time >= since and each.subject in held]
    if not restores or restores[0].subject is None:
        return result
    owner, restored = restores[0].subject, restores[0].guard
    marked = NoState("method", (owner, vm.const(call.callee)), owner, call, is_none=True)
    either = [(restored, marked), (vm.logic.negate(restored), vm.none)]
    return vm.each(result, lambda option: vm.choice(either) if option is vm.none else option)


def note_dropped(vm: Machine, call: Place, result: Value, since: int) -> None:
    """A call that stands as a statement. What it gives matters only if it has loaded or restored something."""
    is_loader = _happened(vm, Kind.LOAD, since) or _happened(vm, Kind.RESTORE, since)
    if typed := vm.record.rebinding.typed:
        is_loader |= not typed.isdisjoint(trees.leaves(vm, result))
    if is_loader and not isinstance(result, Const | NoState):
        vm.place = call
        vm.emit(Kind.NOTE, value=result, name="dropped")


def _happened(vm: Machine, kind: Kind, since: int) -> bool:
    events = vm.record.of_kind[kind]
    return bool(events) and events[-1].time >= since


def _cell(vm: Machine, target: cst.CSTNode) -> Cell | None:
    if isinstance(target, cst.Name):
        return names.own_cell(vm, target.value)
    if isinstance(target, cst.Attribute) and dotted(target):
        return (expressions.evaluate(vm, target.value).attrs or {}).get(target.attr.value)
    return None
