"""The effects that write a tree and that give a new one back."""

from __future__ import annotations

from collections.abc import Callable

from resumelint.interpreter import containers, expressions, functional, slots, storage, trees
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Event, Kind
from resumelint.trace.truth import truth
from resumelint.trace.values import Arguments, Carried, Const, Loaded, Object, Term, Value, is_term


def _folder(call: Invocation) -> Value:
    return call.find("folder") or slots.setting(call.vm, call.receiver, "folder")


def _listing(call: Invocation) -> Value:
    return call.vm.term("listing", expressions.concat(call.vm, [_folder(call), call.vm.const("/*")]))


def _path(call: Invocation) -> Value | None:
    """With the trait `numbered`, the library names each checkpoint in its folder by a number."""
    if not call.has("numbered"):
        return call.find("path")
    number = call.get("number")
    if number is call.vm.none:
        return _listing(call)
    return expressions.concat(call.vm, [_folder(call), call.vm.const("/"), number])


def _newest_number(call: Invocation) -> Value:
    vm, listing = call.vm, _listing(call)
    exists = truth(vm, listing)
    return vm.choice([(exists, vm.term("int", listing)), (vm.logic.negate(exists), vm.none)])


def _save(call: Invocation) -> Value:
    if (also := slots.setting(call.vm, call.receiver, "also")).tracked:
        call.vm.unseen(None, Arguments([also]), call.name)
    event = storage.save(call.vm, call.receiver, call.find("data") or Value(), _path(call), call.model.traits)
    event.name, event.model = call.name, call.model
    return Value()


def _load(call: Invocation) -> Value:
    vm, target = call.vm, call.find("target") or (Value() if call.args.spread or call.find("lenient") else call.vm.none)
    exists = truth(vm, _listing(call)) if call.has("keeps-target") else vm.guard
    with vm.under(exists):
        restored = _fill(vm, target, _source(call), 0, not call.find("lenient")) if vm.guard else target
    return vm.choice([(exists, restored), (vm.logic.negate(exists), target)])


def _source(call: Invocation) -> Value:
    """What it reads: a file, the bytes of one, or a part of a checkpoint that is in memory already."""
    data, path = call.find("data"), _path(call)
    if data is not None:
        if any(isinstance(each, Loaded) for each in trees.within(data, lambda _: False)):
            return data
        file = data.args[0] if isinstance(data, Term) and data.op == "method" else getattr(data, "maker", None)
        path = file or data
    loaded = storage.load_by(call, path)
    loaded.event.name = call.name
    return loaded


def _fill(vm: Machine, target: Value, source: Value, depth: int, strict: bool) -> Value:
    """A tree like the target, with what the checkpoint holds for each part. For None, that comes as it is stored."""
    rebinding = vm.record.rebinding

    def one(like: Value) -> Value:
        if isinstance(like, Term) and like.op == "in-place":
            storage.restore(vm, like.args[0], source)
            return like.args[1]
        parts = trees.children(vm, like) if depth < trees.MAX_DEPTH and _has_several_kinds(vm, like) else {}
        for key, own in parts.items():
            if not trees.is_static(vm, like, key, own) and not (own is vm.none and trees.is_record(like)):
                with vm.mode("target"):
                    item = containers.get_item(vm, source, vm.const(key), strict=strict)
                parts[key] = _fill(vm, own, item, depth + 1, strict)
        if parts:
            return trees.rebuilt(vm, like, parts)
        for _, each in vm.options(source) if like is not vm.none else ():
            rebinding.typed.add(each)
            rebinding.parts.update([] if isinstance(like, Const) else [each])
        return source

    return vm.each(target, one)


def _has_several_kinds(vm: Machine, tree: Value) -> bool:
    """A tree of nothing but arrays is one piece."""
    return trees.holds_state(vm, tree) or any(
        isinstance(each, Const) or is_term(each, "in-place") for each in trees.leaves(vm, tree)
    )


def _position(call: Invocation) -> Value:
    return storage.capture(call.vm, call.vm.each(call.subject, lambda each: functional.iterated(call.vm, each)))


def _in_place(call: Invocation) -> Value:
    return Term("in-place", (call.vm.each(call.subject, lambda each: functional.iterated(call.vm, each)), call.subject))


def _split(call: Invocation) -> Value:
    """An object's structure, and its state: whole, or in one piece for each filter."""
    vm, subject = call.vm, call.subject
    if call.has("structure-only"):
        return Term("structure", (subject,))
    states = [storage.capture(vm, subject) for _ in call.args.positional[1:] or [subject]]
    vm.record.rebinding.parts.update(each for state in states for each in trees.leaves(vm, state))
    return states[0] if call.has("state-only") else containers.tuple_of(vm, Term("structure", (subject,)), *states)


def _merge(call: Invocation) -> Value:
    """The object that was split, which is restored if any of the state comes from a file."""
    vm, structure = call.vm, call.subject
    while isinstance(structure, Carried):
        structure = structure.initial
    if not isinstance(structure, Term) or structure.op != "structure" or not structure.args:
        return call.result() if vm.loops else vm.unseen(None, call.args, call.name)
    whole = structure.args[0]
    objects = [each for each in trees.leaves(vm, whole) if isinstance(each, Object)]
    for guard, state in (option for each in call.args.positional[1:] for option in vm.options(each)):
        found = trees.within(state, lambda each: is_term(each, "gradients", "made"))
        for read in [each.event for each in found if isinstance(each, Loaded)][:1]:
            if read.loops == vm.loops:
                with vm.under(guard):
                    storage.restore(vm, whole, state)
            else:  # a step that merges in every turn is given the restored state in the first
                vm.record.rebinding.backdated += [backdated(read, Kind.RESTORE, each, state) for each in objects]
    return whole


def backdated(at: Event, kind: Kind, subject: Value | None, value: Value | None = None) -> Event:
    return Event(kind, at.place, at.time, at.guard, at.loops, at.modes, at.interrupts, subject, value)


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "save_tree": _save,
    "load_tree": _load,
    "newest_number": _newest_number,
    "capture_position": _position,
    "in_place": _in_place,
    "split": _split,
    "merge": _merge,
}
