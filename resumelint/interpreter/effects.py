"""What modelled calls do. A library model names one of these effects for each call."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from resumelint.interpreter import (
    assembly,
    assignments,
    background,
    calls,
    compiled,
    containers,
    engines,
    expressions,
    functional,
    iteration,
    kept_arguments,
    managers,
    named_objects,
    objects,
    storage,
    trainers,
    tree_storage,
    variables,
)
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import CallModel, ClassModel
from resumelint.trace.events import Kind
from resumelint.trace.truth import truth
from resumelint.trace.values import (
    Arguments,
    Const,
    DictValue,
    Function,
    ListValue,
    Object,
    Partial,
    Snapshot,
    Term,
    Value,
    View,
    constant,
    is_term,
)

ALSO_FOR_OWN_METHODS = frozenset({"capture", "restore", "step", "use", "set_epoch", "initialise"})
_COMPARISONS = {"lt": "LessThan", "gt": "GreaterThan", "le": "LessThanEqual", "ge": "GreaterThanEqual"}
Effect = Callable[[Invocation], Value]


def apply(vm: Machine, model: CallModel, receiver: Value | None, args: Arguments, name: str) -> Value:
    call, effect = Invocation(vm, model, receiver, args, name), table()[model.effect]
    return background.start(call, effect) if call.has("background") else effect(call)


def _mark(kind: Kind) -> Effect:
    """An effect that is nothing but an event about its subject."""

    def effect(call: Invocation) -> Value:
        vm = call.vm
        for guard, subject in vm.options(call.subject):
            if isinstance(subject, Const):
                continue
            with vm.under(guard):
                vm.emit(kind, subject, call.find("epoch"), name=call.name, args=call.args)
            if kind in (Kind.STEP, Kind.USE, Kind.SET_EPOCH):
                subject.tracked = subject.has_role = True
                call.name_receiver(subject)
        if call.has("passes-on"):
            return next(iter(call.args), vm.none)
        result = call.result()
        result.tracked = kind is Kind.USE
        return result

    return effect


def _step(call: Invocation) -> Value:
    receiver = call.receiver
    if isinstance(receiver, Object) and receiver.model and receiver.model.role == "scaler":
        return scaled_update(call.vm, receiver, call.args)
    return _mark(Kind.STEP)(call)


def scaled_update(vm: Machine, scaler: Object, args: Arguments) -> Value:
    """A scaler steps the optimizer, which is its last argument by position."""
    vm.emit(Kind.USE, scaler, name="step", args=args)
    optimizer = args.keywords.get("optimizer") or (args.positional[-1] if args.positional else vm.none)
    return calls.call_method(vm, optimizer, "step", Arguments())


def _backward(call: Invocation) -> Value:
    call.vm.emit(Kind.BACKWARD, call.receiver, call.vm.term("any", call.subject, *call.args))
    return call.vm.none


def _same_each(call: Invocation) -> Value:
    given = [call.given[name] for name in call.model.params if name in call.given]
    return given[0] if len(given) == 1 else containers.tuple_of(call.vm, *given)


def _opened(call: Invocation) -> Value:
    """A path opens itself, and a file system opens the path that it is given."""
    if not call.args.positional or is_term(call.subject, "path", "/"):
        return call.subject
    first = call.args.positional[0]
    texts = (constant(option) for _, option in call.vm.options(first))
    return call.subject if any(isinstance(text, str) and set(text) <= set("rwxabt+") for text in texts) else first


def _same(call: Invocation) -> Value:
    if call.has("opens-file"):
        return _opened(call)
    if call.has("wraps"):
        for _, network in call.vm.options(call.subject):
            network.has_role = not isinstance(network, Const)
            call.vm.emit(Kind.NOTE, network, name="wrapped")
    if call.has("thaws"):
        call.vm.emit(Kind.NOTE, call.subject, call.find("mode") or call.vm.const(True), name="requires_grad")
    if call.has("moves"):
        call.vm.emit(Kind.NOTE, call.subject, name="moved", given=call.given, traits=call.model.traits)
    if call.has("copies-state"):
        call.vm.emit(Kind.NOTE, call.subject, name="copies-state")
    if call.has("fetches"):
        call.vm.emit(Kind.NOTE, call.subject, name="fetched")
    if call.model.of or call.has("keeps-names"):
        attribute = call.vm.const("".join(call.model.of[:1]))
        call.vm.emit(Kind.NOTE, call.subject, attribute, name="prefixed", traits=call.model.traits, model=call.model)
    return call.subject


def _mode(call: Invocation) -> Value:
    call.vm.emit(Kind.NOTE, call.subject, call.find("mode") or call.vm.const(not call.has("evaluates")), name="mode")
    return call.subject


def _value(call: Invocation) -> Value:
    if call.has("drains") and isinstance(source := next(iter(call.args), None), View):
        iteration.run_over(call.vm, source, call.vm.place, lambda _item: None)
    result = call.result()
    return call.vm.term("refused", result, call.vm.const(call.name)) if call.has("refused") else result


def _show(call: Invocation) -> Value:
    call.vm.emit(Kind.SHOW, call.receiver, args=call.args, name=call.name)
    return call.result()


def _note(call: Invocation) -> Value:
    subject = call.receiver if call.model.use.get("subject") == "self" else None
    call.vm.emit(Kind.NOTE, subject, name=call.model.of[0], given=call.given, args=call.args, traits=call.model.traits)
    return call.result()


def _seed(call: Invocation) -> Value:
    for _, generator in call.subjects():
        call.vm.emit(Kind.SEED, generator, call.find("seed") or Value())
    return call.receiver or call.vm.none


def _draw(call: Invocation) -> Value:
    vm, [(_, default)] = call.vm, call.subjects()
    fills = call.has("fills")
    result = Term(
        "draw", (*call.args, call.subject) if call.receiver and call.model.of and not fills else (*call.args,)
    )
    if fills:
        containers.absorb(call.subject, result)
    for guard, generator in vm.options(call.args.keywords.get("generator", vm.none)):
        with vm.under(guard):
            source = default if isinstance(generator, Const) else generator
            vm.emit(Kind.DRAW, source, result, name=call.name, traits=call.model.traits, given=call.given)
    return result


def _deepcopy(call: Invocation) -> Value:
    vm = call.vm

    def one(original: Value) -> Value:
        if isinstance(original, DictValue) and not original.state_of:
            return containers.merged(vm, original)
        if assignments.is_weight(original):
            return vm.term("method", original, vm.const("clone"))
        if not isinstance(original, Object) and type(original) is not Value:
            return original
        event = vm.emit(Kind.BUILD)
        model, cls = getattr(original, "model", None), getattr(original, "cls", None)
        event.subject = copy = Object(event, Arguments(), model, cls, copy_of=original)
        copy.given, copy.tracked = getattr(original, "given", {}), original.tracked
        for name, cell in (original.attrs or {}).items():
            objects.attribute_cell(copy, name).options = list(cell.options)
        return copy

    if call.subject.tracked:
        vm.emit(Kind.NOTE, value=call.subject, name="copied")
    return vm.each(call.subject, one)


def _no_grad(call: Invocation) -> Value:
    mode = call.find("mode")
    return call.result() if mode and constant(mode, True) else call.vm.term("no_grad")


def _skip(call: Invocation) -> Value:
    vm, args = call.vm, call.args.positional
    if not call.has("slice"):
        return iteration.view(vm, "skip", (call.subject,), call.find("amount") or vm.const(0), eager=False)
    if len(args) < 3:
        return iteration.view(vm, "iter", (call.subject,), stop=args[1] if args[1:] else None)
    return iteration.view(vm, "skip", (args[0],), args[1])


def _lazy(call: Invocation) -> Value:
    source = call.find("subject") or next(iter(call.args.positional), None)
    if call.has("opens") and isinstance(source, Object) and source.model and source.model.role == "loader":
        iteration.take(call.vm, iteration.iterator(call.vm, source))
    return iteration.view(call.vm, "lazy", (source,), eager=False) if source else call.result()


def _build(call: Invocation) -> Value:
    """Make an instance of the class that `of` names; of the second one there, if the slot `test` is false."""
    vm, options = call.vm, []
    holds = truth(vm, call.get("test")) if len(call.model.of) > 1 else vm.guard
    args = Arguments()
    if "spreads-options" in call.model.traits:
        args = Arguments(keywords=call.args.keywords, spread=[*call.args.positional[:1], *call.args.spread])
    for condition, name in zip((holds, vm.logic.negate(holds)), call.model.of, strict=False):
        model = vm.models.find(name)
        with vm.under(condition):
            if vm.guard and isinstance(model, ClassModel):
                options.append((condition, objects.build(vm, model, args)))
    return vm.choice(options)


def _transform(call: Invocation) -> Value:
    """A dataset made from another. It counts as the same one, with a note of what was done to it."""
    vm, source = call.vm, call.subject
    if isinstance(source, ListValue) and source.items:
        source = source.items[0][1]
    for guard, dataset in vm.options(source):
        with vm.under(guard):
            vm.emit(Kind.NOTE, dataset, name="transform", given=call.given, args=call.args, traits=call.model.traits)
    return source


def _launch(call: Invocation) -> Value:
    vm, function = call.vm, call.find("function")
    if function is None:
        return vm.none
    if call.has("self-first") and call.receiver:
        keywords = {name: value for name, value in call.args.keywords.items() if value is not function}
        calls.call(vm, function, Arguments([call.receiver, *call.args.positional[1:]], keywords))
        return call.receiver
    if call.has("rest-follows"):
        return calls.call(vm, function, Arguments(call.args.positional[1:], call.args.keywords, call.args.spread))
    given = call.find("args") or containers.tuple_of(vm, *filter(None, [call.find("argument")]))
    items = containers.positions(vm, given)
    args = Arguments(items or [], spread=[] if items is not None else [given])
    if isinstance(keywords_given := call.find("kwargs"), DictValue):
        args.keywords = calls.keyword_arguments(vm, keywords_given).keywords
    if call.has("rank-first"):
        vm.emit(Kind.NOTE, name="several-processes")
        args.positional.insert(0, vm.rank)
    calls.call(vm, function, args)
    return Value()


def _handler(call: Invocation) -> Value:
    """The function may run at any moment from now on. It is walked last, when all that it can see exists."""
    vm, function, place, guard = call.vm, call.get("function"), call.vm.place, call.vm.guard
    first_loop = len(vm.record.loops)

    def walk() -> None:
        vm.place, vm.frame, vm.guard, vm.interrupts = place, place.frame, guard, tuple(vm.record.loops[first_loop:])
        calls.call(vm, function, Arguments([Value(), Value()]))

    if isinstance(function, Function | Partial):
        vm.handlers.append(walk)
    return vm.none


def _join(call: Invocation) -> Value:
    vm = call.vm
    parts = [*filter(None, [call.receiver]), *call.args.positional] or [vm.const(".")]
    path = expressions.concat(vm, [piece for part in parts for piece in (vm.const("/"), part)][1:])
    return vm.term("path", path) if call.has("refused") else path


def _partial(call: Invocation) -> Value:
    args = call.args
    bound = Partial(call.subject, Arguments(args.positional[1:], args.keywords, args.spread))
    bound.tracked = any(arg.tracked for arg in args)
    return bound


def _operator(call: Invocation) -> Value:
    if len(call.args.positional) != 2:
        return Value()
    return expressions.compare(call.vm, _COMPARISONS[call.name.rpartition(".")[2]], *call.args.positional)


def _gather(call: Invocation) -> Value:
    vm = call.vm
    for _, target in vm.options(call.get("into")):
        containers.absorb(target, vm.term("gathered", call.get("data")))
        target.tracked |= call.get("data").tracked
    return vm.none


def mark_as_state(vm: Machine, result: Value, state: Snapshot) -> Value:
    """What an object's own `state_dict` returns is that object's state, whatever else it is."""

    def one(option: Value) -> Value:
        if isinstance(option, DictValue) and option.state_of is None:
            option.state_of, option.tracked = state, True
            return option
        wrapper = containers.merged(vm, option)
        wrapper.state_of, wrapper.tracked = state, True
        return wrapper

    return vm.each(result, one)


@cache
def table() -> dict[str, Effect]:
    return {
        "same": _same,
        "mode": _mode,
        "same_each": _same_each,
        "value": _value,
        "show": _show,
        "note": _note,
        "gather": _gather,
        "seed": _seed,
        "draw": _draw,
        "rank": lambda call: call.vm.rank,
        "set_epoch": _mark(Kind.SET_EPOCH),
        "step": _step,
        "backward": _backward,
        "use": _mark(Kind.USE),
        "mutate": _mark(Kind.MUTATE),
        "initialise": _mark(Kind.INITIALISE),
        "deepcopy": _deepcopy,
        "no_grad": _no_grad,
        "fork_rng": lambda call: call.vm.term("fork_rng"),
        "transform": _transform,
        "skip": _skip,
        "lazy": _lazy,
        "cycle": lambda call: iteration.view(call.vm, "cycle", (call.subject,)),
        "count": lambda call: iteration.view(call.vm, "range", (), next(iter(call.args), call.vm.const(0))),
        "chain": lambda call: iteration.view(call.vm, "chain", tuple(call.args), eager=False),
        "launch": _launch,
        "wait": background.wait,
        "handler": _handler,
        "join": _join,
        "partial": _partial,
        "fields": lambda call: call.vm.each(call.subject, lambda each: objects.attributes_as_dict(call.vm, each)),
        "operator": _operator,
        "build": _build,
        **assembly.EFFECTS,
        **compiled.EFFECTS,
        **kept_arguments.EFFECTS,
        **managers.EFFECTS,
        **functional.EFFECTS,
        **engines.EFFECTS,
        **named_objects.EFFECTS,
        **variables.EFFECTS,
        **storage.EFFECTS,
        **tree_storage.EFFECTS,
        **trainers.EFFECTS,
    }
