"""The arguments of a constructor that a trainer puts into its checkpoints."""

from __future__ import annotations

from collections.abc import Callable

from resumelint.interpreter import cells, containers, objects
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.slots import model_of
from resumelint.trace.events import Kind
from resumelint.trace.values import (
    DictValue,
    ListValue,
    Value,
    constant,
)


def _keep_arguments(call: Invocation) -> Value:
    """The constructor's arguments go into every checkpoint."""
    vm, named = call.vm, [constant(arg) for arg in call.args.positional]
    kept = containers.merged(vm, *(_fields(vm, arg) for arg in call.args.positional if constant(arg) is None))
    ignored = call.get("ignore")
    dropped = containers.positions(vm, ignored) if isinstance(ignored, ListValue) else [ignored]
    if dropped is not None and not call.args.spread and (ignored is vm.none or all(map(constant, dropped))):
        for name, value in _constructor_arguments(vm, call.receiver).items():
            if not named or name in named:
                containers.set_item(vm, kept, vm.const(name), value)
        for each in dropped:
            containers.delete_item(vm, kept, each)
        vm.emit(Kind.NOTE, call.receiver, kept, name="hyperparameters")
    return vm.none


def _fields(vm: Machine, settings: Value) -> Value:
    """A namespace is turned into a dict."""
    return vm.each(settings, lambda each: objects.attributes_as_dict(vm, each) if model_of(each) else each)


def _constructor_arguments(vm: Machine, instance: Value | None) -> dict[str, Value]:
    """What the parameters of the constructors that are now running on the object hold."""
    found: dict[str, Value] = {}
    for frame in (place.frame for place in vm.place.callers()):
        if frame.function and frame.function.name == "__init__" and frame.receiver is instance:
            params = frame.function.node.params
            for param in [*params.posonly_params, *params.params, *params.kwonly_params][1:]:
                found[param.name.value] = cells.read(vm, frame.cells[param.name.value])
            rest = cells.read(vm, frame.cells[params.star_kwarg.name.value]) if params.star_kwarg else None
            if isinstance(rest, DictValue):
                found.update((str(key), value) for _, key, value in containers.items(vm, rest))
    return found


def kept_by(vm: Machine, owners: dict[str, Value]) -> DictValue:
    """A checkpoint that so far holds only the arguments that these objects have kept, each under its key."""
    content, place = containers.merged(vm), vm.place
    for key, owner in owners.items():
        options = [each for _, each in vm.options(owner)]
        for note in [
            event for event in vm.record.events if event.name == "hyperparameters" and event.subject in options
        ]:
            with vm.under(note.guard):
                vm.place = note.place
                containers.set_item(vm, content, vm.const(key), note.value or Value())
    vm.place = place
    return content


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "keep_arguments": _keep_arguments,
}
