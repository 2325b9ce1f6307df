"""What a library's objects were built with, by the slots of their models."""

from __future__ import annotations

from resumelint.interpreter import objects
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import ClassModel
from resumelint.trace.values import (
    Const,
    Object,
    Value,
    descendants,
)


def setting(vm: Machine, made: Value | None, slot: str) -> Value:
    """The argument that a library object, or the options object it was given, has in a slot of its model."""

    def one(option: Value) -> Value:
        if not isinstance(option, Object) or option.model is None:
            return vm.none if isinstance(option, Const) else vm.term("attr", option, vm.const(slot))
        use = option.model.use
        name = use.get(slot, slot)
        if name in option.given or (option.attrs and name in option.attrs):
            return objects.get_attribute(vm, option, name)
        if "options" in use and use["options"] in option.given:
            return setting(vm, option.given[use["options"]], name)
        defaults = objects.get_attribute(vm, option, use["options"]) if "options" in use else vm.none
        if name in (defaults.attrs or ()):
            return objects.get_attribute(vm, defaults, name)
        return vm.term("item", option.given["**"], vm.const(name)) if "**" in option.given else vm.none

    return vm.each(made or vm.none, one)


def model_of(value: Value) -> ClassModel | None:
    return value.model if isinstance(value, Object) else None


def modelled_parts(value: Value) -> list[Object]:
    return [part for part in descendants(value) if isinstance(part, Object) and part.model]
