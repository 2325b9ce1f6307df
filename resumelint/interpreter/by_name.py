"""Loops that put the entries of a checkpoint back into the attributes of the same names.

The keys are not known where a checkpoint is read, but those that matter are: the names of the object's attributes.
"""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from resumelint.interpreter import config_sources, containers, iteration, names
from resumelint.interpreter.machine import Machine
from resumelint.trace.truth import contains, truth
from resumelint.trace.values import Class, Const, Function, Loaded, Object, Term, Value, constant, owners


def entries(vm: Machine, loop: cst.For, source: Value) -> Value | None:
    """For `for key, value in saved.items(): setattr(self, key, value)` and the like, the items that may be there."""
    saved, view = source, "keys"
    if isinstance(source, Term) and source.op == "method":
        saved, view = source.args[0], str(constant(source.args[1]))
    key = loop.target.elements[0].value if isinstance(loop.target, cst.Tuple) and view == "items" else loop.target
    is_loaded = saved.tracked and isinstance(list(owners(saved))[-1], Loaded)
    if not is_loaded or view not in ("keys", "items") or not isinstance(key, cst.Name):
        return None
    if config_sources.is_from_config(vm, saved):
        return None
    holders = set(_holders(loop.body, key.value))
    holder = names.lookup(vm, holders.pop()) if len(holders) == 1 and "" not in holders else None
    if not isinstance(holder, Object) or holder.cls is None or holder.cls.foreign:
        return None
    attributes = [vm.const(name) for name in dict.fromkeys([*(holder.attrs or ()), *_declared(holder.cls)])]
    if len(attributes) > iteration.MAX_UNROLLED:
        return None

    def item(name: Value) -> Value:
        value = containers.get_item(vm, saved, name, strict=False)
        return containers.tuple_of(vm, name, value) if view == "items" else name

    return containers.new_list(vm, [(truth(vm, contains(vm, saved, name)), item(name)) for name in attributes])


def _declared(cls: Class) -> Iterator[str]:
    """The attributes that an instance may not have yet: defaults of its class, and those that a method sets."""
    for name in (name for each in cls.lineage for name in each.frame.cells):
        if isinstance(member := cls.member(name), Function):
            yield from sorted(member.summary.own_writes - {"*", "__dict__"})
        elif isinstance(member, Const):
            yield name


def _holders(node: cst.CSTNode, key: str) -> Iterator[str]:
    """The variables whose attribute the key names; and "" for a use with which any other key may matter."""
    rest = list(node.children)
    match node:
        case cst.Call(
            func=cst.Name(value="getattr" | "setattr" | "hasattr"),
            args=[cst.Arg(value=cst.Name(value=holder)), second, *more],
        ):
            if isinstance(second.value, cst.Name) and second.value.value == key:
                yield holder
                rest = list(more)
        case cst.Subscript(
            value=cst.Attribute(value=cst.Name(value=holder), attr=cst.Name(value="__dict__"))
            | cst.Call(func=cst.Name(value="vars"), args=[cst.Arg(value=cst.Name(value=holder))])
        ) if _is_indexed_by(node, key):
            yield holder
            return
        case cst.Arg(value=value) | cst.Assign(value=value) if _is_indexed_by(value, key):
            if "".join(_holders(value, key)) == "":  # the entry itself
                rest.remove(value)
        case cst.Comparison(left=cst.Name(), comparisons=[cst.ComparisonTarget(operator=cst.In() | cst.NotIn())]):
            return
        case cst.FormattedString():
            return
        case cst.Name(value=name) if name == key:
            yield ""
    for child in rest:
        yield from _holders(child, key)


def _is_indexed_by(node: cst.CSTNode, key: str) -> bool:
    match node:
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=cst.Name(value=name)))]):
            return name == key
    return False
