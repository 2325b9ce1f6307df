"""Variables that are reached as a dict, through `locals()`, `vars()` or `globals()`."""

from __future__ import annotations

from resumelint.interpreter import containers, names, relevance
from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Frame
from resumelint.trace.values import Arguments, DictValue, Module, Value


def _others(vm: Machine) -> Value:
    return vm.term("call", names.external(vm, "builtins.locals"))


def _variables(vm: Machine, frame: Frame) -> DictValue:
    """Whoever gets the variables gets the state that they hold. The other variables stay unknown."""
    found = containers.merged(vm, _others(vm))
    for name, cell in list(frame.cells.items()):
        if any(value.tracked for _, value in cell.options):
            containers.set_item(vm, found, vm.const(name), names.value_of(vm, cell))
    return found


def local(vm: Machine) -> DictValue:
    """In a comprehension, those of the code round it."""
    frame = vm.frame
    while frame.outer and frame.function is frame.outer.function and frame.caller is frame.outer.caller:
        frame = frame.outer
    return _variables(vm, frame)


def go_through(vm: Machine, scope: Module | DictValue) -> None:
    """There is no telling which variables a loop over all of them picks, so their state is out of sight."""
    if isinstance(scope, Module) and not scope.name:
        frame = vm.frame
        while frame.outer:
            frame = frame.outer
        scope = _variables(vm, frame)
    is_scope = isinstance(scope, DictValue) and any(_others(vm) in each.parts() for each in scope.absorbed)
    if is_scope and any(map(relevance.is_state, scope.parts())):
        vm.unseen(None, Arguments([scope]))
