"""Reading and writing variables, attributes and dict entries.

A loop's body is walked once, as if in any turn. So a number or flag that the loop may change is replaced, when
the body first touches it, by a `Carried` value that stands for all that it can then be.
"""

from __future__ import annotations

import libcst as cst

from resumelint.interpreter import carrying, running
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.syntax import assigned_names
from resumelint.trace.algebra import MAX_OPTIONS
from resumelint.trace.events import Frame, Kind, Loop
from resumelint.trace.logic import Guard
from resumelint.trace.values import (
    Carried,
    Cell,
    Choice,
    Const,
    DictValue,
    ListValue,
    Object,
    Term,
    Turn,
    Value,
    View,
    constant,
    is_network,
    is_term,
)

_NUMERIC = ("+", "-", "*", "//", "%", "/", "int", "float", "item", "max", "min", "setting", "any")


def presence(vm: Machine, cell: Cell | None) -> Guard:
    return vm.logic.any(guard for guard, _ in (cell.options if cell else ()))


def read(vm: Machine, cell: Cell, changing: bool = False) -> Value:
    """What the cell holds here. `changing` says that it is about to be written."""
    vm.flag_read |= cell.is_flag
    if vm.reads is not None:
        vm.reads.append(cell)
    if vm.loops and cell.loops is not vm.loops:
        _enter_loops(vm, cell, changing)
    if len(cell.options) == 1:
        return vm.narrow(cell.options[0][1])
    return vm.choice(cell.options)


def write(vm: Machine, cell: Cell, value: Value) -> None:
    if vm.loops and cell.loops is not vm.loops:
        _enter_loops(vm, cell, changing=True)
    guard, without = vm.guard, vm.logic.without
    kept = [(rest, old) for before, old in cell.options if (rest := without(before, guard))]
    if len(kept) > MAX_OPTIONS and all(_is_scalar(old) or not old.tracked for _, old in kept):
        kept = [(without(presence(vm, cell), guard), vm.term("any", *(old for _, old in kept)))]
    cell.options = [(guard, value), *kept]
    cell.loops = vm.loops
    cell.is_flag |= vm.flag_read and isinstance(value, Const | Term | Choice)
    cell.writes.append(vm.emit(Kind.ASSIGN, value=value, cell=cell))
    if vm.loops and cell in vm.record.rebinding.slots:
        carrying.rebind(vm, cell, value)
    if value.tracked and isinstance(cell.owner, Value):
        cell.owner.tracked = True
        if isinstance(cell.owner, Object) and isinstance(value, Object) and value.model and not is_network(value):
            cell.owner.holds_state = True
    if isinstance(value, View):
        value.homes.append(cell)
    elif isinstance(value, ListValue) and isinstance(cell.owner, Object):
        value.home = cell


def _enter_loops(vm: Machine, cell: Cell, changing: bool) -> None:
    for loop in vm.loops:
        if loop in cell.loops or not cell.options:
            continue
        if vm.record.rebinding.parts and carrying.enter(vm, cell, loop, changing):
            continue
        is_scalar = all(_is_scalar(value) for _, value in cell.options) or _is_counted(vm, cell, loop)
        if is_scalar and (changing or may_change(vm, cell, loop)):
            with_loop, vm.guard = vm.guard, loop.guard
            carried = Carried(cell, loop, vm.choice(cell.options))
            vm.guard = with_loop
            vm.record.carried.append(carried)
            loop.carried.append(carried)
            cell.options = [(presence(vm, cell), carried)]
    cell.loops = vm.loops


def _is_counted(vm: Machine, cell: Cell, loop: Loop) -> bool:
    """`self.epoch += 1` shows a number, though a loop over all attributes may have asked it for its state."""
    if not isinstance(cell.owner, Object) or type(cell.options[0][1]) not in (Term, Choice):
        return False
    is_added_to = cell.name in vm.summary(loop.place.frame.file).whole.increments
    return is_added_to and all(
        isinstance(each, Const | Term) for _, held in cell.options for _, each in vm.options(held)
    )


def _is_scalar(value: Value) -> bool:
    """It can be a counter, score or flag. Training state itself keeps its identity from turn to turn."""
    if isinstance(value, Choice):
        options = [option for _, option in value.options]
        return any(map(_is_scalar, options)) and not any(is_structure(option) for option in options)
    if isinstance(value, Const):
        return not isinstance(value.value, str)
    return not is_structure(value)


def is_structure(value: Value) -> bool:
    if isinstance(value, Choice):
        return any(is_structure(option) for _, option in value.options)
    if value.has_role:
        return True
    if isinstance(value, Object):
        return not value.opaque or value.attrs is not None
    return not isinstance(value, Const | Term | Turn | Carried) and type(value) is not Value


def _looks_numeric(value: Value, flags: bool) -> bool:
    if isinstance(value, Choice):
        return any(_looks_numeric(option, flags) for _, option in value.options)
    plain = constant(value, "")
    if plain is None or isinstance(plain, bool):
        return flags
    return isinstance(plain, int | float) or isinstance(value, Carried) or is_term(value, *_NUMERIC)


def may_change(vm: Machine, cell: Cell, loop: Loop) -> bool:
    """A guess from the summaries, since the rest of the loop's body has not been walked yet."""
    owner = cell.owner
    if isinstance(owner, Frame):
        if any(owner is each.frame and cell.name in assigned_names(each.node) for each in (loop.place, *vm.consumers)):
            return True
        if owner.on_demand and owner.file is not vm.frame.file and cell.name in vm.summary(vm.frame.file).whole.stores:
            return True  # `state.epoch += 1`, where `state` is a module
        return cell.name in vm.summary(owner.file).whole.shared
    if isinstance(owner, DictValue | ListValue):
        return any(_looks_numeric(value, flags=False) for _, value in cell.options)
    is_running = isinstance(owner, Object) and cell.name in running.attributes(vm, owner.cls)
    if not any(_looks_numeric(value, True) or (is_running and isinstance(value, Term)) for _, value in cell.options):
        return False
    return has_further_stores(vm, cell, loop)


def has_further_stores(vm: Machine, cell: Cell, loop: Loop) -> bool:
    """An attribute of this name is assigned in code that has not been walked yet."""
    owner = cell.owner
    files = {loop.place.frame.file, vm.frame.file, *(write.place.frame.file for write in cell.writes)}
    if isinstance(owner, Object) and owner.cls:
        files.add(owner.cls.frame.file)
    stores = sum(vm.summary(file).whole.stores.count(cell.name) for file in files)
    # What is set by a computed name, or as a field, is not among the assignments that a summary counts.
    spelt_out = (write.place for write in cell.writes if write.name != "field")
    walked = {place.statement for place in spelt_out if not isinstance(place.node, cst.Subscript | cst.Call)}
    return stores > len(walked)
