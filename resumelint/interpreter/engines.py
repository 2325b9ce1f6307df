"""A library's engine: it calls a function for each batch, and at each event the handlers that were attached to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import libcst as cst

from resumelint.interpreter import calls, cells, containers, expressions, iteration, named_objects, objects
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import CallModel
from resumelint.trace.events import Kind, Place
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.truth import truth
from resumelint.trace.values import (
    Arguments,
    Const,
    DictValue,
    External,
    Function,
    Object,
    Partial,
    Value,
    constant,
    is_term,
)

_OF_BATCHES = ("batch_start", "batch_end")


@dataclass(eq=False, repr=False)
class _Moment(Value):
    """An event, perhaps narrowed to each `every`-th time or by some other test."""

    name: str
    every: Value | None = None
    other: Value | None = None


@dataclass
class _Handler:
    moment: _Moment
    guard: Guard
    place: Place
    act: Callable[[], object]


@dataclass(eq=False, repr=False)
class _Decorator(Value):
    call: Invocation


def _handlers(vm: Machine, engine: Value) -> list[_Handler]:
    found: list[_Handler] = vm.shared(("handlers", engine), list)
    return found


def _slot(engine: Object, slot: str) -> Value | None:
    return engine.given.get(engine.parameter(slot))


def _count(vm: Machine, engine: Object, slot: str) -> Value:
    return cells.read(vm, objects.attribute_cell(engine, engine.parameter(slot)), changing=slot == "epoch")


def set_up(vm: Machine, engine: Object) -> None:
    for slot in ("epoch", "step"):
        cells.write(vm, objects.attribute_cell(engine, engine.parameter(slot)), vm.const(0))


def _event(call: Invocation) -> Value:
    others = [value for value in call.args if value is not call.find("every")]
    return _Moment(call.model.of[0], call.find("every"), call.vm.term("any", *others) if others else None)


def _moments(vm: Machine, event: Value) -> Iterator[tuple[Guard, _Moment | None]]:
    """None for an event that is not known."""
    for guard, each in vm.options(event):
        model = vm.models.find(each.name) if isinstance(each, External) else None
        if is_term(each, "BitOr"):
            yield from (
                (vm.logic.both(guard, inner), one) for part in each.parts() for inner, one in _moments(vm, part)
            )
        elif isinstance(model, CallModel) and model.effect == "event":
            yield guard, _Moment(model.of[0])
        else:
            yield guard, each if isinstance(each, _Moment) else None


def _attach(call: Invocation) -> Value:
    if call.has("decorator"):
        return _Decorator(call)
    _add(call, call.get("function"))
    return Value()


def _add(call: Invocation, handler: Value) -> None:
    vm, engine, params = call.vm, call.subject, call.model.params
    keywords = {name: value for name, value in call.args.keywords.items() if name not in params}
    extra = Arguments(call.args.positional[len(params) :], keywords, call.args.spread)
    for guard, moment in _moments(vm, call.get("event")):
        if moment is None:
            vm.unseen(None, Arguments([engine, handler, *getattr(handler, "args", ()), *extra]))
        else:
            _handlers(vm, engine).append(_Handler(moment, guard, vm.place, lambda: _call(vm, engine, handler, extra)))


def decorate(vm: Machine, function: Function, node: cst.FunctionDef) -> None:
    """Attach a function that stands under such a decorator as `@engine.on(event)`."""
    place = vm.place
    for written in (each.decorator for each in node.decorators):
        method = written.func if isinstance(written, cst.Call) else None
        if isinstance(method, cst.Attribute) and method.attr.value in vm.models.attaching_methods:
            for guard, made in vm.options(expressions.evaluate(vm, written)):
                with vm.under(guard):
                    if isinstance(made, _Decorator):
                        _add(made.call, function)
            vm.place = place


def _attach_usual(call: Invocation) -> Value:
    """Handlers that give a sampler its epoch, step a scheduler and save a dict of objects, for those that are given."""
    vm, sampler, scheduler, data = call.vm, call.get("sampler"), call.get("scheduler"), call.get("data")

    def attach(engine: Object) -> None:
        def tell_epoch() -> None:
            calls.call_method(vm, sampler, "set_epoch", Arguments([_count(vm, engine, "epoch")]))

        acts = [
            (_Moment("epoch_start"), tell_epoch),
            (_Moment("batch_end"), lambda: calls.call_method(vm, scheduler, "step", Arguments())),
            (_Moment("batch_end", call.find("every") or Value()), lambda: _save(vm, data, call)),
        ]
        _handlers(vm, engine).extend(_Handler(moment, vm.guard, vm.place, act) for moment, act in acts)

    for guard, engine in vm.options(call.subject):
        with vm.under(guard):
            if isinstance(engine, Object) and engine.model:
                attach(engine)
            else:
                vm.unseen(None, call.args, call.name)
    return vm.none


def _save(vm: Machine, data: Value, call: Invocation) -> None:
    path = expressions.concat(vm, [call.find("folder") or Value(), vm.const("/*")])
    named_objects.save(vm, data, path, call.model.traits)


def _takes_engine(handler: Value, extra: Arguments) -> bool:
    """The engine is left out for a function that has no room for it."""
    function = handler.function if isinstance(handler, Partial) else handler
    if not isinstance(function, Function) or isinstance(function.node.params.star_arg, cst.Param):
        return True
    bound = handler.args if isinstance(handler, Partial) else Arguments()
    params = [*function.node.params.posonly_params, *function.node.params.params][len(bound.positional) :]
    free = [each for each in params if each.name.value not in {*bound.keywords, *extra.keywords}]
    return len(free) > len(extra.positional)


def _call(vm: Machine, engine: Value, handler: Value, extra: Arguments) -> None:
    for guard, each in vm.options(handler):
        with vm.under(guard):
            is_scheduler = isinstance(each, Object) and each.model is not None and each.model.role == "scheduler"
            if is_scheduler and not objects.own_member(each, "__call__"):
                vm.emit(Kind.STEP, each, name="step", args=Arguments())
            else:
                first = [engine] if _takes_engine(each, extra) else []
                calls.call(vm, each, replace(extra, positional=[*first, *extra.positional]))


def _fire(vm: Machine, engine: Object, name: str) -> None:
    place = vm.place
    for handler in [each for each in _handlers(vm, engine) if each.moment.name == name]:
        vm.place = handler.place
        with vm.under(vm.logic.both(handler.guard, _passes(vm, engine, handler.moment))):
            if vm.guard:
                handler.act()
    vm.place = place


def _passes(vm: Machine, engine: Object, moment: _Moment) -> Guard:
    count, guard = _count(vm, engine, "step" if moment.name in _OF_BATCHES else "epoch"), ALWAYS
    if moment.every and constant(moment.every, 0) not in (1, None):
        guard = vm.logic.negate(truth(vm, vm.term("%", count, moment.every)))
    return vm.logic.both(guard, truth(vm, vm.term("%", count, moment.other))) if moment.other else guard


def _train(vm: Machine, engine: Object, batch: Value) -> None:
    """The user's function; or, for an engine that was built round an optimizer, the library's own step."""
    if function := _slot(engine, "function"):
        calls.call(vm, function, Arguments([engine, batch]))
    elif optimizer := _slot(engine, "optimizer"):
        model = _slot(engine, "model") or Value()
        calls.call_method(vm, model, "train", Arguments())
        calls.call_method(vm, optimizer, "zero_grad", Arguments())
        vm.emit(Kind.BACKWARD, value=vm.term("call", model, batch))
        for _, scaler in vm.options(_slot(engine, "scaler") or vm.none):
            if isinstance(scaler, Object) and scaler.model:
                vm.emit(Kind.USE, scaler, name="step", args=Arguments([optimizer]))
        calls.call_method(vm, optimizer, "step", Arguments())


def _finds_own_place(call: Invocation, engine: Object) -> bool:
    """It skips forward on a resume; or its epochs are not the passes of its data."""
    length = call.get("epoch_length")
    is_own_length = length is not call.vm.none and length is not call.vm.term("len", call.get("loader"))
    skips = engine.model is not None and "skips-forward" in engine.model.traits
    return is_own_length or skips or bool(constant(_slot(engine, "skips") or call.vm.none, True))


def _run(call: Invocation) -> Value:
    """Its loop is played out. The epoch is its one counter, from which the number of the step follows."""
    vm, engine, place, data = call.vm, call.receiver, call.vm.place, call.get("loader")
    if not isinstance(engine, Object) or engine in vm.stack:
        return vm.unseen(engine, call.args, call.name)
    epoch, step = (objects.attribute_cell(engine, engine.parameter(slot)) for slot in ("epoch", "step"))
    named = place.at(getattr(getattr(place.node, "func", None), "value", place.node))
    length = vm.term("len", data)
    if vm.loops != engine.built.loops:
        set_up(vm, engine)  # an engine that has finished starts over
    if _finds_own_place(call, engine):
        vm.unseen(None, Arguments([data]))
    if any(term.args == (engine, vm.const(engine.parameter("extra_keys"))) for term in vm.terms["attr"]):
        vm.unseen(None, Arguments([engine]))  # it is told to keep more of its attributes
    vm.stack.append(engine)
    _fire(vm, engine, "start")
    if len(epoch.writes) == 1 and len(step.writes) > 1:  # the script restores the step alone
        cells.write(vm, epoch, vm.term("//", cells.read(vm, step), length))

    def set_step(number: Value) -> None:
        step.options, step.loops = [(ALWAYS, number)], vm.loops

    def batch(item: Value) -> None:
        index = iteration.take(vm, iteration.view(vm, "range", (), vm.const(1)))
        set_step(vm.term("+", vm.term("*", done, length), index))
        _fire(vm, engine, "batch_start")
        _train(vm, engine, item)
        vm.place = place
        _fire(vm, engine, "batch_end")

    epochs = iteration.begin_loop(vm, place)
    done = _count(vm, engine, "epoch")
    epochs.limit = vm.term("<", done, call.find("epochs") or Value())
    vm.place = named
    cells.write(vm, epoch, vm.term("+", done, vm.const(1)))
    set_step(vm.term("*", done, length))
    _fire(vm, engine, "epoch_start")
    iteration.run_over(vm, Value() if isinstance(data, Const) else data, place, batch)
    _fire(vm, engine, "epoch_end")
    iteration.end_loop(vm, epochs)
    _fire(vm, engine, "end")
    vm.stack.remove(engine)
    vm.place = place
    vm.emit(Kind.NOTE, engine, name="engine-ran")
    return Value()


def _give_progress(call: Invocation) -> Value:
    """It tells the very step, so no arithmetic on the epoch can be wrong."""
    engine = call.subject
    return call.vm.term("max", _count(call.vm, engine, "epoch")) if isinstance(engine, Object) else call.result()


def _take_progress(call: Invocation) -> Value:
    vm, engine, data = call.vm, call.subject, call.get("data")
    if not isinstance(engine, Object):
        return vm.unseen(None, call.args, call.name)
    given = [value for _, _, value in containers.items(vm, data)] if isinstance(data, DictValue) else [data]
    for slot in ("epoch", "step"):
        cells.write(vm, objects.attribute_cell(engine, engine.parameter(slot)), vm.term("int", *given or [data]))
    return vm.none


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "event": _event,
    "attach": _attach,
    "attach_usual": _attach_usual,
    "run_engine": _run,
    "give_progress": _give_progress,
    "take_progress": _take_progress,
}
