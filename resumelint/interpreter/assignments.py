"""Walks assignments."""

from __future__ import annotations

import libcst as cst

from resumelint.interpreter import cells, containers, expressions, hints, mentions, names, objects, results
from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Kind, Place
from resumelint.trace.values import (
    Arguments,
    Choice,
    Class,
    Const,
    DictValue,
    ListValue,
    Object,
    Snapshot,
    Term,
    Value,
    is_term,
    owners,
)


def as_flag(vm: Machine, value: Value) -> Value:
    """A constant at the top of a script or in a settings class, which its user may be meant to edit."""
    if not isinstance(value, Const) or not (value.value in (None, "") or isinstance(value.value, bool)):
        return value
    vm.flag_read = True
    return Term("setting", (value,)) if vm.open_flags else value


def open_constants(vm: Machine) -> None:
    for cell in vm.frame.cells.values() if vm.frame.outer is None else ():
        cell.is_flag = True
        cell.options = [
            (guard, Term("setting", (value,)) if isinstance(value, Const) else value) for guard, value in cell.options
        ]


def assign(vm: Machine, target: cst.CSTNode, value: Value) -> None:
    if type(target) is cst.Tuple or type(target) is cst.List:
        _unpack(vm, target, value)
        return
    place = vm.place.at(target)
    _name_objects(vm, value, place)
    if type(target) is cst.Name:
        vm.place = place
        if vm.frame.function is None and not vm.loops and target.value not in vm.frame.cells:
            value = as_flag(vm, value)
        cells.write(vm, names.own_cell(vm, target.value), value)
    elif isinstance(target, cst.Attribute):
        base = expressions.evaluate(vm, target.value)
        vm.place = place
        objects.set_attribute(vm, base, target.attr.value, value)
    elif isinstance(target, cst.Subscript):
        base, key = expressions.evaluate(vm, target.value), expressions.subscript_key(vm, target)
        vm.place = place
        containers.set_item(vm, base, key, value)


def _name_objects(vm: Machine, value: Value, place: Place) -> None:
    """An object is known by what it is first assigned to."""
    if isinstance(value, Choice) and all(map(vm.record.names.__contains__, value.objects)):
        return  # which spares the conditions of its options
    for _, option in vm.options(value):
        if isinstance(option, Object | DictValue) or (type(option) is Value and option.has_role and place.code != "_"):
            vm.record.names.setdefault(option, place)


def _unpack(vm: Machine, target: cst.Tuple | cst.List, value: Value) -> None:
    mentions.unpacking(vm, target, value)
    after_star = False
    for index, element in enumerate(target.elements):
        if isinstance(element, cst.StarredElement):
            after_star = True
            assign(vm, element.value, _starred(vm, value, index, len(target.elements) - index - 1))
        else:
            key = vm.const(index - len(target.elements) if after_star else index)
            assign(vm, element.value, containers.get_item(vm, value, key))


def _starred(vm: Machine, value: Value, before: int, after: int) -> Value:
    """What `*rest` takes, with so many names before and after it."""
    items = containers.positions(vm, value)
    if items is None:
        return vm.term("element", value)
    return containers.tuple_of(vm, *items[before : len(items) - after])


def capture(vm: Machine, pattern: cst.MatchPattern, value: Value) -> None:
    """Bind the names in the pattern of a `case`."""
    if isinstance(pattern, cst.MatchAs):
        if pattern.pattern:
            capture(vm, pattern.pattern, value)
        if pattern.name:
            assign(vm, pattern.name, value)
    elif isinstance(pattern, cst.MatchMapping):
        for element in pattern.elements:
            key = expressions.evaluate(vm, element.key)
            capture(vm, element.pattern, containers.get_item(vm, value, key, strict=False))
    elif isinstance(pattern, cst.MatchList | cst.MatchTuple):
        for index, item in enumerate(pattern.patterns):
            if isinstance(item, cst.MatchStar):
                break
            capture(vm, item.value, containers.get_item(vm, value, vm.const(index), strict=False))


def walk_assign(vm: Machine, node: cst.Assign) -> None:
    place, since = vm.place, len(vm.record.events)
    value = _value(vm, node.value, node.targets[0].target)
    if type(node.value) is cst.Call:
        value = results.in_place_of(vm, node.targets[0].target, place.at(node.value), value, since)
    for target in node.targets:
        assign(vm, target.target, value)


def in_class_body(vm: Machine) -> bool:
    cls = vm.frame.receiver
    return isinstance(cls, Class) and vm.frame is cls.frame


def _value(vm: Machine, node: cst.BaseExpression, target: cst.CSTNode) -> Value:
    """What a class computes for its own attributes waits until it is needed, as it may open other modules."""
    if in_class_body(vm) and isinstance(node, cst.Call) and isinstance(target, cst.Name):
        return names.deferred(vm, lambda: expressions.evaluate(vm, node))
    return expressions.evaluate(vm, node)


def walk_annotated(vm: Machine, node: cst.AnnAssign) -> None:
    cls = vm.frame.receiver
    if isinstance(cls, Class) and vm.frame is cls.frame and isinstance(node.target, cst.Name):
        cls.fields[node.target.value] = node.annotation.annotation
    if node.value:
        value = _value(vm, node.value, node.target)
        hints.apply(vm, value, node.annotation.annotation)
        assign(vm, node.target, value)


def walk_augmented(vm: Machine, node: cst.AugAssign) -> None:
    target = node.target
    if isinstance(target, cst.Name):
        old = names.lookup(vm, target.value, changing=True)
        mentions.variable(vm, target)
    elif isinstance(target, cst.Attribute):
        owner = mentions.attribute(vm, target, expressions.evaluate(vm, target.value))
        old = objects.get_attribute(vm, owner, target.attr.value, changing=True)
    elif isinstance(target, cst.Subscript):
        base, key = expressions.evaluate(vm, target.value), expressions.subscript_key(vm, target)
        old = containers.get_item(vm, base, key, changing=True)
    else:
        return
    change = expressions.evaluate(vm, node.value)
    if any(is_weight(option) for _, option in vm.options(old)):
        vm.emit(Kind.MUTATE, old, args=Arguments([change]))
    if isinstance(old, ListValue) and isinstance(node.operator, cst.AddAssign):
        containers.extend(vm, old, change)
    elif isinstance(old, DictValue):
        containers.update(vm, old, change)
    else:
        assign(vm, target, expressions.binary(vm, node.operator, old, change))


def is_weight(value: Value) -> bool:
    """One of a network's tensors, which `+=` changes in place."""
    chain = list(owners(value))
    return any(is_term(each, "element") for each in chain) and (isinstance(chain[-1], Snapshot) or chain[-1].has_role)
