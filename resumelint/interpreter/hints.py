"""What a type annotation tells of a value whose origin is not in sight."""

from __future__ import annotations

from functools import partial

import libcst as cst

from resumelint.interpreter import expressions, names
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import ClassModel
from resumelint.trace.values import Class, External, Object, Term, Value


def _is_unseen(value: Value) -> bool:
    if isinstance(value, Object):
        return value.opaque
    return type(value) is Value or (isinstance(value, Term) and value.op == "item" and type(value.args[0]) is Value)


def apply(vm: Machine, value: Value, annotation: cst.BaseExpression) -> None:
    """Give a value of unseen origin the role of the library class that it is annotated with."""
    if not _is_unseen(value):
        return
    while isinstance(annotation, cst.BinaryOperation | cst.Subscript):
        if isinstance(annotation, cst.BinaryOperation):
            annotation = annotation.left
        else:
            inner = annotation.slice[0].slice
            optional = getattr(getattr(annotation.value, "attr", annotation.value), "value", "") == "Optional"
            annotation = inner.value if optional and isinstance(inner, cst.Index) else annotation.value
    # Resolving a name of the project's own would open its module for nothing.
    if not isinstance(annotation, cst.Name | cst.Attribute):
        return
    last = annotation.value if isinstance(annotation, cst.Name) else annotation.attr.value
    if not vm.models.is_class_name(last):
        vm.declared.setdefault(value, names.deferred(vm, partial(expressions.evaluate, vm, annotation)))
        return
    named = expressions.evaluate(vm, annotation)
    model = vm.models.find(named.name) if isinstance(named, External) else None
    if isinstance(named, Class):
        model = named.model
    if isinstance(model, ClassModel):
        vm.record.annotated.setdefault(value, model)
        value.tracked = True
