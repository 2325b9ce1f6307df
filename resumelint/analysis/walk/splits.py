"""The parts of a dataset that has been split, each of which is a dataset in its own right."""

from __future__ import annotations

from resumelint.analysis.models import ClassModel
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Arguments, Const, Object, Value
from resumelint.analysis.walk import objects
from resumelint.analysis.walk.machine import Machine


def part_of(vm: Machine, whole: Value, key: Value) -> Value | None:
    """`whole[key]`, if that is a dataset. Asked for no split, a library gives a dict of them."""
    if not isinstance(whole, Object) or whole.model is None:
        return None
    model = vm.models.classes.get(whole.model.use.get("split", ""))
    if model is None and "stream" in whole.model.traits:
        model = whole.model
    if model is None or (whole.model.role == "dataset" and not _names_split(whole, key)):
        return None
    found: Value = vm.shared(("split", whole, key), lambda: _build(vm, whole, model))
    return found


def _names_split(dataset: Object, key: Value) -> bool:
    """A number picks a row of a table. A stream has no rows to pick."""
    if isinstance(key, Const):
        return isinstance(key.value, str)
    return dataset.model is not None and "stream" in dataset.model.traits


def _build(vm: Machine, whole: Object, model: ClassModel) -> Object:
    """It counts as made with the whole, and has been through what the whole has."""
    outer, (vm.guard, vm.loops) = (vm.guard, vm.loops, vm.place), (whole.built.guard, whole.built.loops)
    part = objects.build(vm, model, Arguments())
    for done in [each for each in vm.events[whole.built.time :] if each.kind is Kind.NOTE and each.subject is whole]:
        vm.guard, vm.loops, vm.place = done.guard, done.loops, done.place
        vm.emit(Kind.NOTE, part, name=done.name, given=done.given, args=done.args, traits=done.traits)
    vm.guard, vm.loops, vm.place = outer
    return part
