"""The effects of libraries whose calls return the new state and leave their arguments alone."""

from __future__ import annotations

from collections.abc import Callable

from resumelint.interpreter import calls, containers, effects, objects, trees
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.rebinding import Advance
from resumelint.libraries.models import ClassModel
from resumelint.trace.events import Kind
from resumelint.trace.truth import truth
from resumelint.trace.values import (
    Arguments,
    Carried,
    Class,
    Const,
    External,
    Object,
    Partial,
    Term,
    Value,
    View,
    constant,
    is_term,
)


def method(vm: Machine, receiver: Value, name: str, args: Arguments) -> Value | None:
    """A method that the class of its object does not tell. None where the call is something else."""
    if isinstance(receiver, View) and (source := iterated(vm, receiver)) is not receiver:
        model = source.model.methods.get(name) if isinstance(source, Object) and source.model else None
        return effects.apply(vm, model, source, args, name) if model else None
    if not vm.record.rebinding.parts or objects.own_member(receiver, name):
        return None
    if name == "replace" and trees.is_record(receiver):
        return trees.replaced(vm, receiver, args)
    model = vm.models.told_by_gradients.get(name)
    is_unknown = isinstance(receiver, Term | Carried) or getattr(receiver, "opaque", type(receiver) is Value)
    if model and is_unknown and len(list(args)) >= len(model.params) and _is_gradient(vm, next(iter(args))):
        return effects.apply(vm, model, receiver, args, name)
    return None


def iterated(vm: Machine, iterator: Value) -> Value:
    """The loader, if it is one whose iterators hold the position."""
    sources = vm.options(iterator.sources[0]) if isinstance(iterator, View) and iterator.kind == "iter" else []
    found = (each for _, each in sources if isinstance(each, Object) and each.model)
    return next((each for each in found if each.model and "position-in-iterator" in each.model.traits), iterator)


def _is_gradient(vm: Machine, value: Value) -> bool:
    found = trees.within(value, lambda each: isinstance(each, Carried) or each in vm.record.rebinding.parts)
    return not vm.record.rebinding.gradients.isdisjoint(found)


def _part(vm: Machine, op: str, *args: Value) -> Term:
    part = Term(op, args)
    part.tracked = True
    vm.record.rebinding.parts.add(part)
    return part


def _mark(vm: Machine, weights: Value) -> None:
    for _, each in vm.options(weights):
        if not isinstance(each, Const):
            vm.record.rebinding.parts.add(each)
            each.tracked = True


def _made(vm: Machine, *args: Value) -> Value:
    made = _part(vm, "made", *args)
    vm.record.rebinding.made[made] = vm.emit(Kind.NOTE, value=made, name="made")
    return made


def _advance(vm: Machine, kind: str, old: Value, new: Value) -> Advance:
    advance = Advance(vm.emit(Kind.NOTE, value=new, name="advanced"), vm.models.classes[kind], old, new)
    vm.record.rebinding.advances.append(advance)
    return advance


def _make(call: Invocation) -> Value:
    _mark(call.vm, call.get("weights"))
    return _made(call.vm, *call.args)


def _next(call: Invocation) -> Value:
    vm, old = call.vm, call.find("subject") or Value()
    new = _part(vm, "next", old, *call.args)
    _advance(vm, call.model.of[0], old, new).rule = call.receiver
    return containers.tuple_of(vm, _part(vm, "updates", *call.args), new) if call.has("comes-second") else new


def _gradient(call: Invocation) -> Value:
    """Gives a function. Calling that comes here again, with what was differentiated as the first argument."""
    vm, first = call.vm, call.subject
    if not is_term(first, "differentiated"):
        wanted = Term("differentiated", (first, call.get("extra"), call.get("position")))
        return Partial(External(call.name), Arguments([wanted]))
    function, extra, position = first.parts()
    args, place = Arguments(call.args.positional[1:], call.args.keywords, call.args.spread), vm.place
    with vm.mode("differentiated"):
        result = calls.call(vm, function, args)
    has_extra, vm.place = bool(constant(extra)), place
    loss = vm.term("any", containers.get_item(vm, result, vm.const(0)) if has_extra else result, *args)
    vm.emit(Kind.BACKWARD, None, loss)
    gradients = Term("gradients", (loss,))
    vm.record.rebinding.gradients.add(gradients)
    for each in containers.positions(vm, position) or [position]:
        if isinstance(index := constant(each) or 0, int) and 0 <= index < len(args.positional):
            _advance(vm, call.model.of[0], args.positional[index], gradients)
    if call.has("with-value"):
        return containers.tuple_of(vm, result, gradients)
    return containers.tuple_of(vm, gradients, containers.get_item(vm, result, vm.const(1))) if has_extra else gradients


def _call(call: Invocation) -> Value:
    """A function that is called over and over, as by a scan, is walked once."""
    given = call.given
    return calls.call(call.vm, call.get("function"), Arguments([given.get(name) or Value() for name in call.model.of]))


def _either(call: Invocation) -> Value:
    vm, args, options = call.vm, Arguments(call.args.positional[3:]), []
    args.positional += filter(None, [call.find("operand")])
    holds, place = truth(vm, call.get("test")), vm.place
    for condition, slot in ((holds, "yes"), (vm.logic.negate(holds), "no")):
        with vm.under(condition):
            vm.place = place
            options += [(condition, calls.call(vm, call.get(slot), args))] if vm.guard else []
    return vm.choice(options)


def _map(call: Invocation) -> Value:
    """A function of one tree moves or casts it, so the result stands for the same state. Several trees are blended."""
    vm = call.vm

    def blend(first: Value, others: list[Value], depth: int) -> Value:
        parts = trees.children(vm, first) if depth < trees.MAX_DEPTH and trees.holds_state(vm, first) else {}
        for key, own in parts.items():
            if not trees.is_static(vm, first, key, own):
                rest = [trees.child(vm, each, key, first) for each in others]
                parts[key] = vm.each(own, lambda option, rest=rest: blend(option, rest, depth + 1))  # type: ignore[misc]
        if parts:
            return trees.rebuilt(vm, first, parts)
        operands = (first, *others)
        new = (
            _part(vm, "blend", *operands)
            if any(map(vm.record.rebinding.is_part, operands))
            else Term("blend", operands)
        )
        for each in operands if vm.loops else ():
            towards = vm.term("any", *(other for other in operands if other is not each))
            _advance(vm, call.model.of[0], each, new).towards = towards
        return new

    first, *others = call.args.positional[1:] or [call.result()]
    return vm.each(first, lambda option: blend(option, others, 0)) if others else first


def _field(model: ClassModel, slot: str) -> str:
    return model.use.get(slot, slot)


def _create(call: Invocation) -> Value:
    """A record of weights, with a new state for their optimizer and a count of 0."""
    vm, cls = call.vm, call.receiver.cls if isinstance(call.receiver, Object) else call.receiver
    model = cls.model if isinstance(cls, Class) and cls.model else vm.models.classes[call.model.of[0]]
    given = dict(call.args.keywords)
    weights = given.get(_field(model, "weights"), Value())
    _mark(vm, weights)
    given = {_field(model, "count"): vm.const(0), **given, _field(model, "memory"): _made(vm, weights)}
    args = Arguments([], given, call.args.spread)
    made = objects.instantiate(vm, cls, args) if isinstance(cls, Class) else objects.build(vm, model, args)
    made.tracked = True
    return made


def _update(call: Invocation) -> Value:
    """One step of the optimizer in such a record. Of a record that is out of sight, the whole is one piece."""
    vm, record = call.vm, call.subject
    of_memory, of_weights = call.model.of
    parts = trees.children(vm, record)
    if not parts or not isinstance(record, Object) or record.model is None:
        new = _part(vm, "next", record, *call.args)
        _advance(vm, of_memory, record, new)
        return new
    count, weights, memory, rule = (_field(record.model, slot) for slot in ("count", "weights", "memory", "rule"))
    changes = {name: value for name, value in call.args.keywords.items() if name not in call.model.params}
    changes[count] = vm.term("+", parts.get(count, Value()), vm.const(1))
    for name, kind in ((memory, of_memory), (weights, of_weights)):
        old = parts.get(name, Value())
        changes[name] = _part(vm, "next", old, call.get("gradients"))
        advance = _advance(vm, kind, old, changes[name])
        advance.rule, advance.count = parts.get(rule), parts.get(count)
    return trees.replaced(vm, record, Arguments([], changes))


def _partition(call: Invocation) -> Value:
    """The arrays stand for the whole. The rest is structure."""
    return containers.tuple_of(call.vm, call.subject, Term("structure", ()))


def _combine(call: Invocation) -> Value:
    vm = call.vm
    halves = [
        each for each in call.args if not is_term(each.initial if isinstance(each, Carried) else each, "structure")
    ]
    return halves[0] if len(halves) == 1 else _part(vm, "blend", *halves)


def _unflatten(call: Invocation) -> Value:
    return _part(call.vm, "blend", call.get("data"))


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "make": _make,
    "forward": lambda call: call.vm.term("call", call.subject, *call.args),
    "advance": _next,
    "gradient": _gradient,
    "call": _call,
    "either": _either,
    "map_tree": _map,
    "create_tree": _create,
    "step_tree": _update,
    "partition": _partition,
    "combine": _combine,
    "unflatten": _unflatten,
}
