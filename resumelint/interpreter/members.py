"""Loops that go through a module in search of a class: its one subclass of some base, or the one of some name."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from resumelint.interpreter import containers, expressions, lookups, names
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
    if frame is None:
        return None
    classes = [name for name, each in vm.summary(frame.file).definitions.items() if each.bases is not None]
    cls = _only_subclass(vm, loop, module, classes) or _named_class(vm, loop, module, classes)
    if not isinstance(cls, Class):
        return None
    item = containers.tuple_of(vm, vm.const(cls.node.name.value), cls) if view == "items" else cls
    return containers.new_list(vm, [(vm.guard, item)])


def _only_subclass(vm: Machine, loop: cst.For, module: Module, classes: list[str]) -> Value | None:
    bases = {names.lookup(vm, name) for name in _bases_asked_for(loop.body)}
    members = (names.member(vm, module, name) for name in classes if len(bases) == 1)
    found = [each for each in members if isinstance(each, Class) and bases & set(each.lineage[1:])]
    return found[0] if len(found) == 1 else None


def _named_class(vm: Machine, loop: cst.For, module: Module, classes: list[str]) -> Value | None:
    """For `if name.lower() == wanted.lower()`, the class whose name a config or a default gives."""

    def find(text: str) -> Value | None:
        fitting = [name for name in classes if name.lower() == text.lower()]
        return names.member(vm, module, fitting[0]) if len(fitting) == 1 else None

    wanted = list(_compared_with_key(loop))
    return lookups.by_name(vm, expressions.evaluate(vm, wanted[0]), find) if len(wanted) == 1 else None


def _compared_with_key(loop: cst.For) -> Iterator[cst.Name]:
    key = loop.target.elements[0].value if isinstance(loop.target, cst.Tuple) else None
    for test in find_all(loop.body, cst.Comparison) if isinstance(key, cst.Name) else ():
        sides = [_without_case(test.left), _without_case(test.comparisons[0].comparator)]
        others = [each for each in sides if not (key and each.deep_equals(key))]
        if isinstance(test.comparisons[0].operator, cst.Equal) and len(others) == 1 and type(others[0]) is cst.Name:
            yield others[0]


def _without_case(node: cst.BaseExpression) -> cst.BaseExpression:
    match node:
        case cst.Call(func=cst.Attribute(value=text, attr=cst.Name(value="lower" | "upper" | "casefold"))):
            return text
    return node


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
