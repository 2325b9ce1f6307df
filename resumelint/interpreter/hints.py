"""What a type annotation tells of a value whose origin is not in sight."""

from __future__ import annotations

from functools import partial

import libcst as cst

from resumelint.interpreter import expressions, names, objects
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.syntax import dotted
from resumelint.libraries.models import ClassModel
from resumelint.project import starts
from resumelint.trace.values import Carried, Choice, Class, External, Function, Object, Term, Value


def _is_unseen(value: Value) -> bool:
    if isinstance(value, Object):
        return value.opaque
    return type(value) is Value or (isinstance(value, Term) and value.op == "item" and type(value.args[0]) is Value)


def as_declared_trainer(vm: Machine, value: Value, annotation: cst.BaseExpression) -> Value:
    """What a class that was chosen by an unknown name has made is taken to be of the annotated class.

    That holds for a class that trains or builds a trainer, and that leaves nothing for a subclass to fill in.
    """
    options = [each for _, each in vm.options(value)] if isinstance(value, Choice | Object) and not vm.loops else []
    made = [each for each in options if isinstance(each, Object) and each.opaque and _is_unknown_code(each.maker)]
    if not made or len(made) < len(options):
        return value
    graph = vm.project.graph
    if not any(
        own in starts.leading(graph, path) for path, own in graph.sources(vm.frame.file.path, dotted(annotation))
    ):
        return value
    cls = expressions.evaluate(vm, annotation)
    if not isinstance(cls, Class) or cls.model or cls.foreign or _is_abstract(cls):
        return value
    place = vm.place
    trainer = objects.instantiate(vm, cls, made[0].args)
    vm.place = place
    for cell in (cell for caller in place.callers()[1:] for cell in caller.frame.cells.values()):
        cell.options = [(guard, trainer if held is value or held in made else held) for guard, held in cell.options]
    return trainer


def _is_unknown_code(maker: Value | None) -> bool:
    return maker is not None and (_is_unseen(maker) or isinstance(maker, Term | Carried))


def _is_abstract(cls: Class) -> bool:
    members = (cls.member(name) for each in cls.lineage for name in each.frame.cells)
    return any(isinstance(each, Function) and "abstractmethod" in each.decorators for each in members)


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
