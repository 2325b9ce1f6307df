"""The effects of a library whose model holds its optimizer and trains itself, with callbacks that save it."""

from __future__ import annotations

import re
from collections.abc import Callable

from resumelint.interpreter import calls, containers, expressions, iteration, objects, results, storage
from resumelint.interpreter.hooks import Hooks
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.slots import model_of, setting
from resumelint.libraries.models import CallModel, ClassModel
from resumelint.trace.events import Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import (
    Arguments,
    Const,
    ListValue,
    Object,
    Option,
    Term,
    Turn,
    Value,
    is_term,
)

_MANAGED = frozenset({"managed", "atomic"})
_FIELD = re.compile(r"\{(\w+)")


def told_by(vm: Machine, instance: Value, method: str) -> ClassModel | None:
    """The class that a method gives away, on an object of unknown origin in a file that uses the class's library."""
    model = vm.models.told_by_method.get(method)
    is_unknown = instance.opaque if isinstance(instance, Object) else type(instance) is Value
    if model is None or not (is_unknown or is_term(instance, "attr")):
        return None
    file, library = vm.summary(vm.frame.file), model.name.partition(".")[0]
    names = (*(each.path for each in file.imports), *(name.split(".")[1:] for name in file.whole.uses))
    if not any(library in map(vm.models.canonical, parts) for parts in names):
        return None
    vm.record.annotated[instance] = model
    return model


def shared_fit(vm: Machine, models: Value, method: str) -> CallModel | None:
    """The call that trains, if it is that. A new model and a loaded one then go into one loop, not one each."""
    if method not in vm.models.compiled_fits:
        return None
    options = [each for _, each in vm.options(models)]
    classes = (model_of(each) or vm.record.annotated.get(each) for each in options)
    found = (cls.methods[method] for cls in classes if cls and "compiled" in cls.traits and method in cls.methods)
    is_plain = not any(objects.own_member(each, method) or type(each) is results.NoState for each in options)
    return next(found, None) if is_plain else None


def _compile(call: Invocation) -> Value:
    call.vm.emit(Kind.NOTE, call.subject, call.find("optimizer") or Value(), name="compiled", given=call.given)
    return call.vm.none


def _load_compiled(call: Invocation) -> Value:
    vm = call.vm
    model = objects.build(vm, vm.models.classes[call.model.of[0]], Arguments())
    loaded = storage.load_by(call, call.find("path"), frozenset({"weights", "compiled"}))
    vm.emit(Kind.RESTORE, model, loaded)
    return model


def _listed(vm: Machine, value: Value) -> list[Option]:
    """The objects in a list of callbacks, each with the condition that it is there."""
    found: list[Option] = []
    for guard, option in vm.options(value):
        for condition, item in option.items if isinstance(option, ListValue) else ():
            with vm.under(vm.logic.both(guard, condition)):
                found += _listed(vm, item) if vm.guard else []
        if isinstance(option, Object):
            found.append((guard, option))
    return found


def _having(callbacks: list[Option], trait: str) -> list[Option]:
    return [(guard, each) for guard, each in callbacks if trait in getattr(model_of(each), "traits", ())]


def _filled(vm: Machine, template: Value, finished: Value) -> Value:
    """A saver's path, with the count of finished epochs for `{epoch}`, and a score for any other field."""

    def one(part: Value) -> Value:
        if isinstance(part, Const) and isinstance(part.value, str) and (names := _FIELD.findall(part.value)):
            fields = {name: finished if name == "epoch" else vm.term("score", finished) for name in names}
            return expressions.fill(vm, part.value.replace("{{", "{").replace("}}", "}"), [], fields)
        if isinstance(part, Term) and part.op in ("concat", "path", "/", "+", "setting"):
            return vm.term(part.op, *(vm.each(each, one) for each in part.args))
        return part

    return vm.each(template, one)


def _fit_compiled(call: Invocation) -> Value:
    """The loop is played out, so that the user's callbacks and the files are seen as in any other."""
    vm, place, model = call.vm, call.vm.place, call.subject
    callbacks = _listed(vm, call.get("callbacks"))
    savers, backups = _having(callbacks, "saver"), _having(callbacks, "backup")
    start = call.find("start") or (Value() if call.args.spread else vm.const(0))
    given = {"model": model, "start": start, "stop": call.get("stop"), "callbacks": ListValue(callbacks)}
    given["savers"] = containers.tuple_of(vm, *(saver for _, saver in savers))
    vm.emit(Kind.FIT, model, given=given, traits=frozenset({"compiled"}), model=call.model, args=call.args)
    hooks = Hooks(call, model, [each for _, each in callbacks])

    def run(moment: str, **known: Value) -> None:
        for guard, callback in callbacks:
            with vm.under(guard):
                hooks.run(moment, [callback], **known)

    def save(guard: Guard, saver: Value, path: Value, subject: Value) -> None:
        with vm.under(guard):
            storage.save(vm, subject, storage.capture(vm, model), path, _MANAGED).given = {"saver": saver}

    for callback in hooks.callbacks:
        hooks.introduce(callback, "model", model)
    for guard, backup in backups:
        with vm.under(guard):
            storage.restore(vm, model, storage.load(vm, backup, setting(vm, backup, "folder"), _MANAGED))
    run("train_start")
    epochs = iteration.begin_loop(vm, place)
    epoch = epochs.turn = Turn(epochs, Value() if backups else start)
    epochs.limit = given["stop"]
    for _, schedule in _having(callbacks, "rate-by-epoch"):
        if (function := setting(vm, schedule, "schedule")) is not vm.none:
            rate = calls.call(vm, function, Arguments([epoch], spread=[Value()]))
            vm.place = place
            vm.emit(Kind.NOTE, schedule, rate, name="rate")
    run("epoch_start", epoch=epoch)
    batches = iteration.begin_loop(vm, place)
    index = Turn(batches, vm.const(0))
    run("batch_start", index=index)
    vm.emit(Kind.BACKWARD, value=vm.term("call", model), traits=_MANAGED | {"whole", "compiled"})
    run("batch_end", index=index)
    iteration.end_loop(vm, batches)
    run("epoch_end", epoch=epoch)
    for guard, saver in savers:
        # A subclass with a hook of its own may number its files in any way.
        number = vm.term("score", epoch) if hooks.has("epoch_end", saver) else vm.term("+", epoch, vm.const(1))
        save(guard, saver, _filled(vm, setting(vm, saver, "file"), number), model)
    for guard, backup in backups:
        save(guard, backup, setting(vm, backup, "folder"), backup)
    iteration.end_loop(vm, epochs)
    run("train_end")
    return Value()


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "compile": _compile,
    "load_compiled": _load_compiled,
    "fit_compiled": _fit_compiled,
}
