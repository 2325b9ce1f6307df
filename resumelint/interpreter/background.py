"""Calls that return while their work goes on, and the calls that wait for it.

The work is walked at once, as that of any call. A note then says that it may not be over.
"""

from __future__ import annotations

from collections.abc import Callable

from resumelint.interpreter import effects, objects, slots, trees
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import ClassModel
from resumelint.trace.events import Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import Arguments, Object, Value


def start(call: Invocation, work: Callable[[Invocation], Value]) -> Value:
    """Work that saves nothing is of no interest. Other work gives its handle, if the model names a class for one."""
    vm, place = call.vm, call.vm.place
    since, saves = len(vm.record.events), len(vm.record.of_kind[Kind.SAVE])
    result = work(call)
    if len(vm.record.of_kind[Kind.SAVE]) == saves:
        return result
    vm.place = place
    kind = vm.models.find(call.model.of[0]) if call.model.of else None
    handle = objects.build(vm, kind, Arguments()) if isinstance(kind, ClassModel) else None
    given = {"since": vm.const(since), "background": _switch(call), "daemon": call.get("daemon")}
    traits = call.model.traits
    vm.emit(Kind.NOTE, call.receiver, handle, name="background", given=given, traits=traits, model=call.model)
    return handle or result


def _switch(call: Invocation) -> Value:
    """What the call, or else its object, has in the slot `background`. None leaves it on."""
    if call.args.spread and "background" in call.model.use:
        return call.find("background") or Value()
    if _has_blocking_writer(call):
        return call.vm.const(False)
    has_slot = isinstance(call.receiver, Object) and call.receiver.model and "background" in call.receiver.model.use
    return call.find("background") or slots.setting(call.vm, call.receiver if has_slot else None, "background")


def _has_blocking_writer(call: Invocation) -> bool:
    """The object leaves the writing to others in its slot `writer`, none of which is known to use the background."""
    manager = call.receiver
    given = manager.given.get(manager.parameter("writer")) if isinstance(manager, Object) else None
    writers = [each for each in trees.leaves(call.vm, given) if each is not call.vm.none] if given else []
    methods = (each.model.methods.get(call.name) for each in writers if isinstance(each, Object) and each.model)
    return bool(writers) and not any(method and "background" in method.traits for method in methods)


def wait(call: Invocation) -> Value:
    call.vm.emit(Kind.NOTE, value=call.subject, name="wait")
    return call.result()


def may_wait(vm: Machine, receiver: Value, name: str) -> None:
    """A method of what an earlier turn of the loop has left, whose class is not known yet."""
    if name in vm.models.waiting_methods:
        vm.emit(Kind.NOTE, value=receiver, name="wait")


def leave(vm: Machine, manager: Value, entered: Guard) -> None:
    """A `with` block ends, in whichever way. A library's object does what its model says of `__exit__`."""
    after = vm.guard
    for guard, each in vm.options(manager, entered):
        if isinstance(each, Object) and each.model and (model := each.model.methods.get("__exit__")):
            vm.guard = guard
            effects.apply(vm, model, each, Arguments(), "__exit__")
    vm.guard = after
