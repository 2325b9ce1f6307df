"""Classes whose methods compute an attribute from its own last value. The walk follows those more closely."""

from __future__ import annotations

from collections.abc import Iterable

from resumelint.interpreter.machine import Machine
from resumelint.project.graph import spread
from resumelint.project.summary import Summary
from resumelint.trace.values import Class, Function, Object, Value


def _kept_by(methods: Iterable[tuple[str, Summary]]) -> frozenset[str]:
    """The attributes that one method, other than the constructor, both reads and assigns."""
    later = (each for name, each in methods if name != "__init__" and each.own_writes)
    kept = (each.own_writes.intersection(each.stores) & each.own_reads.union(each.increments) for each in later)
    return frozenset().union(*kept)


def attributes(vm: Machine, cls: Class | None) -> frozenset[str]:
    def find() -> frozenset[str]:
        cells = [cell for each in (cls.lineage if cls else ()) for cell in each.frame.cells.values()]
        members = [value for cell in cells for _, value in cell.options]
        return _kept_by((each.name, each.summary) for each in members if isinstance(each, Function))

    found: frozenset[str] = vm.shared(("running", cls), find)
    return found


def is_set_up_by(vm: Machine, constructor: Function, cls: Class | None) -> bool:
    """It gives such an attribute its first value, or builds a class of its own file that has one."""
    if not attributes(vm, cls).isdisjoint(constructor.summary.own_writes):
        return True
    defined = vm.summary(constructor.closure.file).definitions
    built = spread(
        constructor.summary.calls & defined.keys(), lambda name: defined[name].summary.calls & defined.keys()
    )
    return any(_kept_by(defined[name].members.items()) for name in built)


def is_kept_in(vm: Machine, module: Value) -> bool:
    """The module, or one inside it, has such an attribute."""
    modules = spread([module] if isinstance(module, Object) and _is_module(module) else [], _inner_modules)
    return any(not attributes(vm, each.cls).isdisjoint(each.attrs or ()) for each in modules)


def _is_module(value: Object) -> bool:
    return value.model is not None and value.model.role == "model"


def _inner_modules(module: Object) -> list[Object]:
    held = [value for cell in (module.attrs or {}).values() for _, value in cell.options] if module.cls else module.args
    return [each for each in held if isinstance(each, Object) and _is_module(each)]
