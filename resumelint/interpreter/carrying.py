"""A loop that rebinds a tree carries each part of it from turn to turn, as it does a plain variable."""

from __future__ import annotations

from resumelint.interpreter import cells, trees
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.rebinding import Path
from resumelint.trace.events import Kind, Loop
from resumelint.trace.values import Carried, Cell, Const, DictValue, ListValue, Loaded, Object, Value


def enter(vm: Machine, cell: Cell, loop: Loop, changing: bool) -> bool:
    """Put symbols in place of the state that the cell holds as a turn begins. False if it holds none."""
    rebinding, held = vm.record.rebinding, [value for _, value in cell.options]
    is_part = any(map(rebinding.is_part, held))
    if not is_part and not any(_is_of_values(vm, each) for each in held if _is_tree(each)):
        return False
    if not (is_part or changing or _may_be_rebound(vm, cell, loop)):
        return False
    here, loops = vm.guard, vm.loops
    vm.guard, vm.loops = loop.guard, loop.outer
    value = vm.choice(cell.options)
    value = _expand(vm, cell, loop, value, ()) if _shape(vm, value) else _carry(vm, cell, loop, value)
    vm.guard, vm.loops = here, loops
    cell.options = [(cells.presence(vm, cell), value)]
    return True


def _is_tree(value: Value) -> bool:
    return trees.is_container(value) or isinstance(value, Loaded)


def _is_of_values(vm: Machine, tree: Value) -> bool:
    """It holds state or arrays, and is no collection of objects that change in place."""
    leaves = trees.leaves(vm, tree)
    if any(map(vm.record.rebinding.is_part, leaves)):
        return True
    in_place = any(cells.is_structure(each) and not isinstance(each, Loaded) for each in leaves)
    return not in_place and not all(isinstance(each, Const) for each in leaves)


def _may_be_rebound(vm: Machine, cell: Cell, loop: Loop) -> bool:
    if isinstance(cell.owner, DictValue | ListValue):
        return any(trees.is_record(value) for _, value in cell.options)
    if isinstance(cell.owner, Object):
        return cells.has_further_stores(vm, cell, loop)
    return cells.may_change(vm, cell, loop)


def _shape(vm: Machine, value: Value) -> Value | None:
    """Of what it may be, a tree with several kinds of thing in it. One of nothing but arrays is a single piece."""
    options = [option for _, option in vm.options(value)]
    if any(option in vm.record.rebinding.parts and trees.is_container(option) for option in options):
        return None
    return next((each for each in options if trees.children(vm, each) and trees.holds_state(vm, each)), None)


def _carry(vm: Machine, cell: Cell, loop: Loop, initial: Value) -> Carried:
    carried = Carried(cell, loop, initial)
    vm.record.carried.append(carried)
    loop.carried.append(carried)
    if vm.record.rebinding.is_part(initial):
        vm.record.rebinding.parts.add(carried)
    return carried


def _expand(vm: Machine, home: Cell, loop: Loop, value: Value, path: Path, name: str = "") -> Value:
    slots = vm.record.rebinding.slots.setdefault(home, {})
    shape = _shape(vm, value) if len(path) < trees.MAX_DEPTH else None
    if shape is None:
        if not vm.record.rebinding.is_part(value) and cells.is_structure(value) and not _is_of_values(vm, value):
            return value
        slot = slots.setdefault(path, Cell(name, home.owner, writes=home.writes[:1]))
        slot.options = [(vm.guard, carried := _carry(vm, slot, loop, value))]
        return carried
    name, parts = name or (home.writes[-1].place.code if home.writes else home.name), {}
    for guard, option in vm.options(value) if trees.is_record(shape) else ():
        if trees.is_untyped(vm, option):
            note = vm.emit(Kind.NOTE, shape, option, name="taken-for-record", cell=Cell(name, None))
            note.guard, note.loops = guard, (*loop.outer, loop)
    for key, own in trees.children(vm, shape).items():
        inner = f"{name}.{key}" if trees.is_record(shape) else f"{name}[{key!r}]"
        parts[key] = own
        if not trees.is_static(vm, shape, key, own):
            parts[key] = _expand(vm, home, loop, trees.child(vm, value, key, shape), (*path, key), inner)
    vm.loops = (*loop.outer, loop)  # so that reading the copy does not carry its parts again
    copy, vm.loops = trees.rebuilt(vm, shape, parts), loop.outer
    return copy


def rebind(vm: Machine, home: Cell, tree: Value) -> None:
    """The variable now holds this tree, so each part that differs has been assigned."""
    for path, slot in vm.record.rebinding.slots[home].items():
        part = tree
        for key in path:
            part = trees.child(vm, part, key, part)
        if part is not vm.choice(slot.options):
            slot.loops = vm.loops
            cells.write(vm, slot, part)
            slot.writes[-1].name = "part"


def leave(vm: Machine, loop: Loop) -> None:
    """A dict may also have been changed in place since it was bound."""
    carried = {each.cell for each in loop.carried}
    here, place, vm.guard = vm.guard, vm.place, loop.guard
    for home, slots in list(vm.record.rebinding.slots.items()):
        if not carried.isdisjoint(slots.values()) and any(isinstance(value, DictValue) for _, value in home.options):
            vm.place = home.writes[-1].place if home.writes else place
            rebind(vm, home, vm.choice(home.options))
    vm.guard, vm.place = here, place
