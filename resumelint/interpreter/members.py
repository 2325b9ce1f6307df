"""Loops that go through a module in search of its one subclass of some base."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from resumelint.interpreter import containers, names
from resumelint.interpreter.machine import Machine
from resumelint.source.nodes import find_all
from resumelint.trace.values import Class, Module, Value


def searched(vm: Machine, loop: cst.For) -> Value | None:
    """For `for name, cls in module.__dict__.items(): if issubclass(cls, Base): ...`, the item that it can find."""
    holder, view = _listing(loop.iter)
    module = vm.narrow(names.lookup(vm, holder)) if holder else None
    if not isinstance(module, Module):
        return None
    frame = names.module_frame(vm, module)
    bases = {names.lookup(vm, name) for name in _bases_asked_for(loop.body)}
    if frame is None or len(bases) != 1:
        return None
    classes = (name for name, each in vm.summary(frame.file).definitions.items() if each.bases)
    members = ((name, names.member(vm, module, name)) for name in classes)
    found = [(name, each) for name, each in members if isinstance(each, Class) and bases & set(each.lineage[1:])]
    if len(found) != 1:
        return None
    [(name, cls)] = found
    item = containers.tuple_of(vm, vm.const(name), cls) if view == "items" else cls
    return containers.new_list(vm, [(vm.guard, item)])


def _listing(node: cst.BaseExpression) -> tuple[str, str]:
    """The variable whose attributes are listed, and whether as `items` or as `values`."""
    match node:
        case cst.Call(
            func=cst.Attribute(
                value=cst.Attribute(value=cst.Name(value=holder), attr=cst.Name(value="__dict__"))
                | cst.Call(func=cst.Name(value="vars"), args=[cst.Arg(value=cst.Name(value=holder))]),
                attr=cst.Name(value="items" | "values" as view),
            )
        ):
            return holder, view
    return "", ""


def _bases_asked_for(node: cst.CSTNode) -> Iterator[str]:
    for call in find_all(node, cst.Call):
        match call:
            case cst.Call(func=cst.Name(value="issubclass"), args=[_, cst.Arg(value=cst.Name(value=base))]):
                yield base
