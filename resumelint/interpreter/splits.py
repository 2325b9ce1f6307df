"""The parts of a dataset that has been split, each of which is a dataset in its own right."""

from __future__ import annotations

from resumelint.interpreter import objects
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import ClassModel
from resumelint.trace.events import Kind
from resumelint.trace.values import Arguments, Object, Value, constant


def part_of(vm: Machine, whole: Value, key: Value) -> Value | None:
    """`whole[key]`, if that is a dataset. Asked for no split, a library gives a dict of them."""
    if not isinstance(whole, Object) or whole.model is None:
        return None
    model = vm.models.classes.get(whole.model.use.get("split", ""))
    if "stream" in whole.model.traits:
        model = model or whole.model
    elif whole.model.role == "dataset" and not isinstance(constant(key), str):
        return None  # a row of a table
    if model is None:
        return None
    found: Value = vm.shared(("split", whole, key), lambda: _build(vm, whole, model))
    return found


def _build(vm: Machine, whole: Object, model: ClassModel) -> Object:
    """It counts as made with the whole, and has been through what the whole has."""
    outer, (vm.guard, vm.loops) = (vm.guard, vm.loops, vm.place), (whole.built.guard, whole.built.loops)
    part = objects.build(vm, model, Arguments())
    for done in [
        each for each in vm.record.events[whole.built.time :] if each.kind is Kind.NOTE and each.subject is whole
    ]:
        vm.guard, vm.loops, vm.place = done.guard, done.loops, done.place
        vm.emit(Kind.NOTE, part, name=done.name, given=done.given, args=done.args, traits=done.traits)
    vm.guard, vm.loops, vm.place = outer
    return part
