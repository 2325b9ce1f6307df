"""The effects that take, write, read and put back state."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from resumelint.interpreter import calls, containers, expressions, objects, results, trees
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.project.effects import Effect
from resumelint.trace.events import Entry, Event, Kind, Place
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import (
    UNKNOWN_KEY,
    Arguments,
    Class,
    Const,
    DictValue,
    External,
    ListValue,
    Loaded,
    Object,
    Snapshot,
    Term,
    Value,
    constant,
    descendants,
    is_term,
)

MAX_NESTING = 6
_EXTRA = "_extra_state"
_BESIDE_PROGRESS = Effect.RESTORE | Effect.LOAD | Effect.STEP


def capture(vm: Machine, subject: Value, traits: frozenset[str] = frozenset()) -> Value:
    def one(owner: Value) -> Value:
        if isinstance(owner, ListValue):
            return containers.new_list(vm, [(guard, capture(vm, item, traits)) for guard, item in owner.items])
        if isinstance(owner, Const):
            return owner
        owner.tracked = owner.has_role = True
        event = vm.emit(Kind.CAPTURE, owner, traits=traits)
        event.value = state = Snapshot(owner, event)
        for module in _with_extra_state(owner):
            containers.set_item(
                vm, state, vm.const(_EXTRA), calls.call_method(vm, module, "get_extra_state", Arguments())
            )
            vm.place = event.place
        return state

    return vm.each(subject, one)


def _with_extra_state(network: Value) -> list[Value]:
    """The modules in it that add values of their own to its state."""
    inner = [held for cell in (network.attrs or {}).values() for _, held in cell.options]
    return [each for each in (network, *inner) if objects.own_member(each, "set_extra_state")]


def restore(vm: Machine, subject: Value, data: Value) -> None:
    for guard, owner in vm.options(subject):
        with vm.under(guard):
            if isinstance(owner, ListValue):
                for _, item in owner.items:
                    restore(vm, item, data)
            elif not isinstance(owner, Const):
                owner.tracked = owner.has_role = True
                event = vm.emit(Kind.RESTORE, owner, vm.narrow(data))
                for module in _with_extra_state(owner):
                    extra = containers.get_item(vm, data, vm.const(_EXTRA), strict=False)
                    calls.call_method(vm, module, "set_extra_state", Arguments([extra]))
                    vm.place = event.place


def _capture(call: Invocation) -> Value:
    if call.receiver and not call.model.of:
        call.name_receiver(call.receiver)
    states = [capture(call.vm, subject, call.model.traits) for _, subject in call.subjects()]
    return states[0] if len(states) == 1 else containers.tuple_of(call.vm, *states)


def _restore(call: Invocation) -> Value:
    if "only_if" in call.model.use and isinstance(asked := call.get("only_if"), Const) and not asked.value:
        return call.result()
    for name, subject in call.subjects():
        own_slot = call.find(name) if name in call.model.use else None
        subject = call.vm.unseen(subject, name=call.name) if call.has("returns-state") else subject
        restore(call.vm, subject, own_slot or call.find("data") or next(iter(call.args), Value()))
    if call.receiver and not call.model.of:
        call.name_receiver(call.receiver)
    return _given_by(call, subject)


def _given_by(call: Invocation, restored: Value) -> Value:
    """What a call gives that has restored this."""
    if call.model.traits & {"builds", "returns-state", "passes-on"}:
        return restored
    return results.no_state(call.vm, restored, call.result()) if call.has("in-place") else call.result()


def has_state(vm: Machine, value: Value) -> bool:
    """A library that saves live objects would ask this one for its `state_dict`."""
    if isinstance(value, Object) and value.cls and value.cls.member("state_dict"):
        return True
    if isinstance(value, Object) and value.model:
        plain_loader = value.model.role == "loader" and "stateful" not in value.model.traits
        return value.model.role not in ("settings", "generator", "manager") and not plain_loader
    return (
        (isinstance(value, Object) and value.opaque and value.tracked) or value.has_role or value in vm.record.annotated
    )


def is_model(vm: Machine, value: Value) -> bool:
    model = getattr(value, "model", None) or vm.record.annotated.get(value)
    if model:
        return bool(model.role in ("model", "ema"))
    return any(event.subject is value and event.name == "parameters" for event in vm.record.of_kind[Kind.USE])


def _shares_tensors(vm: Machine, state: Snapshot) -> bool:
    """Its tensors are those of its owner, which a load into them therefore restores."""
    return "filled" in state.event.traits or is_model(vm, state.owner)


def _spelt_at(write: Place, key: object) -> Place:
    """Each keyword of `dict(...)`, or of a call that fills `**kwargs`, is a place of its own."""
    frame = write.frame
    is_parameter = frame.function is not None and write.statement is frame.function.node
    call = frame.caller if is_parameter and frame.caller else write
    keyword = call.argument(str(key))
    return write if keyword is call else keyword


def entries(vm: Machine, content: Value, live: bool = False) -> tuple[Entry, ...]:
    """The leaves of a checkpoint as it is now. With `live`, objects in it stand for their state."""

    def walk(value: Value, keys: tuple[object, ...], place: Place, container: DictValue | None) -> Iterator[Entry]:
        for guard, option in vm.options(value):
            with vm.under(guard):
                if len(keys) < MAX_NESTING and isinstance(option, DictValue):
                    yield from inside(option, keys, place, container)
                elif len(keys) < MAX_NESTING and isinstance(option, ListValue) and option.items and option.tracked:
                    for index, (_, item) in enumerate(option.items):
                        yield from walk(item, (*keys, index if option.exact else UNKNOWN_KEY), place, None)
                    for extra in option.absorbed:
                        yield Entry((*keys, UNKNOWN_KEY), extra, guard, place)
                elif len(keys) < MAX_NESTING and (fields := trees.saved_fields(vm, option)):
                    for name, item in fields.items():
                        yield from walk(item, (*keys, name), place, container if keys else None)
                elif live and has_state(vm, option):
                    yield from walk(calls.call_method(vm, option, "state_dict", Arguments()), keys, place, container)
                else:
                    yield Entry(keys, option, guard, place, container)
                    yield from added(option, keys)

    def added(state: Value, keys: tuple[object, ...]) -> Iterator[Entry]:
        """What was put into a dict that a library's `state_dict`, a file or unseen code gave."""
        is_unseen = isinstance(state, Object) and state.opaque  # its attributes may be its items
        is_dict = isinstance(state, Snapshot) or is_unseen or not keys
        for name, cell in list((state.attrs or {}).items()) if is_dict else ():
            is_item = name.startswith("[") or (is_unseen and any(type(v) is Snapshot for _, v in cell.options))
            for write in cell.writes if is_item and len(keys) < MAX_NESTING else ():
                with vm.under(write.guard):
                    yield from walk(write.value or Value(), (*keys, UNKNOWN_KEY), write.place, None)

    def inside(mapping: DictValue, keys: tuple[object, ...], place: Place, outer: DictValue | None) -> Iterator[Entry]:
        if mapping.state_of:
            yield Entry(keys, mapping.state_of, vm.guard, place, outer)
        if mapping.of_lists:  # it is pickled with its class, and has any key that is asked for
            yield Entry(keys, DictValue(mapping.place, of_lists=True), vm.guard, place, outer)
        for guard, key, item in containers.items(vm, mapping):
            with vm.under(guard):
                yield from walk(item, (*keys, key), _spelt_at(mapping.entries[key].writes[-1].place, key), mapping)
        for extra in mapping.absorbed:
            inner = extra.args[0] if isinstance(extra, Term) and extra.op in ("spliced", "keyed") else extra
            whole = is_term(extra, "spliced") or isinstance(extra, Snapshot)
            if whole and isinstance(inner, Snapshot):
                yield Entry(keys, inner, vm.guard, place, outer)
                yield from added(inner, keys)
            else:
                yield from walk(inner, (*keys, UNKNOWN_KEY), place, mapping)

    return tuple(walk(content, (), vm.place, None))


def save(vm: Machine, saver: Value | None, content: Value, path: Value | None, traits: frozenset[str]) -> Event:
    place = vm.place
    found = entries(vm, content, live="live" in traits)
    vm.place = place
    return vm.emit(Kind.SAVE, saver, content, path=path, entries=found, traits=traits)


def load(vm: Machine, loader: Value | None, path: Value | None, traits: frozenset[str] = frozenset()) -> Loaded:
    event = vm.emit(Kind.LOAD, loader, path=path, traits=traits)
    event.value = loaded = Loaded(event)
    return loaded


def _save(call: Invocation) -> Value:
    if call.name.startswith("yaml.") and not (call.find("path") or "stream" in call.args.keywords):
        return _serialise(call)  # given no file, it returns the text
    event = save(call.vm, call.receiver, call.get("data"), call.find("path"), call.model.traits)
    event.name, event.model = call.name, call.model
    return Value()


def _serialise(call: Invocation) -> Value:
    return Term("serialised", (call.get("data"), call.vm.const(call.name)))


def _write(call: Invocation) -> Value:
    """Writing what was serialised is a save. Any other text is shown, as in a log."""
    data = call.get("data")
    if isinstance(data, Term) and data.op == "serialised":
        save(call.vm, None, data.args[0], call.find("path"), call.model.traits).name = str(constant(data.args[1]))
    else:
        call.vm.emit(Kind.SHOW, call.receiver, args=call.args, name=call.name)
    return Value()


def load_by(call: Invocation, path: Value | None, traits: frozenset[str] = frozenset()) -> Loaded:
    """The load that this call makes, with the arguments that it passes on to the unpickler."""
    vm, given, args = call.vm, call.given, call.args
    loaded = load(vm, call.receiver, path, call.model.traits | traits)
    if options := call.find("options"):
        passed = containers.merged(vm, options)
        given = {**given, **{str(key): value for _, key, value in containers.items(vm, passed)}}
        args = replace(args, spread=[*args.spread, *passed.absorbed])
    loaded.event.model, loaded.event.given, loaded.event.args = call.model, given, args
    return loaded


def _load(call: Invocation) -> Value:
    loaded = load_by(call, call.find("path"))
    loaded.event.name = call.name
    if call.name.startswith(("json.", "yaml.")):
        # Most such files hold settings, and following a setting everywhere it goes would walk the whole project.
        function = call.vm.frame.function
        loaded.tracked = function is None or bool(function.summary.effects & _BESIDE_PROGRESS)
    return loaded


def restore_live(vm: Machine, target: Value, data: Value, for_loaders: Guard = ALWAYS) -> None:
    first = len(vm.record.events)
    calls.call_method(vm, target, "load_state_dict", Arguments([data]))
    for event in vm.record.events[first:]:
        event.for_loaders = for_loaders


def _load_into(call: Invocation) -> Value:
    """Fill a dict from a checkpoint: objects in it are restored, and other entries are replaced.

    Only a load by template reaches into a nested dict, or into the tensors of a state that has been taken.
    """
    vm, place, in_place = call.vm, call.vm.place, call.has("template")
    loaded = load_by(call, call.find("path"))
    loaded.event.entries = entries(vm, call.get("data"), live=in_place)
    taken: list[object] = []

    def fill(mapping: DictValue, source: Value, depth: int) -> None:
        for guard, key, value in containers.items(vm, mapping):
            taken.extend([key] if source is loaded and vm.logic.implies(vm.guard, guard) else [])
            item = vm.term("item", source, vm.const(key))
            for condition, option in vm.options(value, vm.logic.both(vm.guard, guard)):
                with vm.under(condition):
                    vm.place = place
                    if has_state(vm, option):
                        restore_live(vm, option, item)
                    elif isinstance(option, DictValue) and option.entries and in_place and depth < MAX_NESTING:
                        fill(option, item, depth + 1)
                    else:
                        if isinstance(option, DictValue) and not option.entries and not option.absorbed:
                            loaded.event.empty_keys += ((key,),)
                        if isinstance(option, Snapshot) and in_place and _shares_tensors(vm, option):
                            vm.emit(Kind.RESTORE, option.owner, item)
                        containers.set_item(vm, mapping, vm.const(key), item)
        for extra in mapping.absorbed:
            inner = extra.args[0] if isinstance(extra, Term) and extra.args else extra
            if has_state(vm, inner):
                restore_live(vm, inner, source)

    for guard, template in vm.options(call.get("data")):
        with vm.under(guard):
            if isinstance(template, DictValue):
                fill(template, loaded, 0)
            elif isinstance(template, Snapshot):
                restore(vm, template.owner, loaded)
            elif not isinstance(template, Const):
                vm.unseen(None, Arguments([template, loaded]), call.name)
    # What the call returns is the rest of the checkpoint.
    rest = containers.merged(vm, loaded)
    rest.withheld = frozenset(taken)
    return rest


def _save_weights(call: Invocation) -> Value:
    save(call.vm, None, capture(call.vm, call.subject), call.find("path"), call.model.traits).model = call.model
    return Value()


def _load_weights(call: Invocation) -> Value:
    vm, subject, path = call.vm, call.subject, call.find("path")
    if call.has("builds") or call.has("returns-state"):
        subject = subject if call.receiver or not call.has("builds") else External(call.name)
        if isinstance(subject, Class):
            own = subject.frame.file is vm.entry
            subject = (
                objects.instantiate(vm, subject, Arguments(spread=[Value()])) if own else objects.bare(vm, subject)
            )
        elif isinstance(subject, External) and (model := vm.models.classes.get(subject.name)):
            subject = objects.build(vm, model, Arguments())
        else:
            subject = vm.unseen(subject, Arguments(), call.name)
    loaded = load(vm, None, path, call.model.traits | {"weights"})
    if "trainable" in call.model.use:
        loaded.event.model, loaded.event.given, loaded.event.args = call.model, call.given, call.args
    for guard, network in vm.options(subject):
        with vm.under(guard):
            vm.emit(Kind.RESTORE, network, loaded)
    if call.has("builds"):
        containers.absorb(subject, vm.term("weights", loaded))
        subject.tracked = isinstance(subject, Object) and not subject.opaque
    return _given_by(call, subject)


def _move(kind: Kind) -> Callable[[Invocation], Value]:
    def effect(call: Invocation) -> Value:
        call.vm.emit(kind, call.subject, path=call.get("path"))
        return call.get("path")

    return effect


def _listing(call: Invocation) -> Value:
    vm, folder, pattern = call.vm, call.find("path"), call.find("pattern")
    parts = [folder, vm.const("/")] if folder else []
    found = Term("listing", (expressions.concat(vm, [*parts, pattern or vm.const("*")]),))
    if call.has("newest"):
        vm.emit(Kind.NOTE, value=found, name="newest-checkpoint")
    return found


def _kept_by(manager: Value | None) -> list[Object]:
    """The objects that an unseen manager was built with and whose own state methods are there for it to call."""
    if not isinstance(manager, Object) or not manager.opaque:
        return []
    given = descendants(
        ListValue([(ALWAYS, arg) for arg in manager.args]), lambda each: not isinstance(each, DictValue | ListValue)
    )
    methods = ("state_dict", "load_state_dict")
    return [
        each for each in given if isinstance(each, Object) and all(objects.own_member(each, name) for name in methods)
    ]


def _delegate_save(call: Invocation) -> Value:
    """`save` on an object that is not in sight. It writes what it is given, and perhaps what it was built from."""
    vm = call.vm
    result = vm.unseen(call.receiver, call.args, call.name)
    content: Value = next((arg for arg in call.args if isinstance(arg, DictValue) and arg.tracked), vm.none)
    if content is vm.none and (kept := _kept_by(call.receiver)):
        content = containers.tuple_of(vm, *(calls.call_method(vm, each, "state_dict", Arguments()) for each in kept))
        content.tracked, vm.place = True, result.built.place
    save(vm, call.receiver, content, None, frozenset({"delegated"})).args = call.args
    return result


def _delegate_load(call: Invocation) -> Value:
    vm = call.vm
    vm.unseen(call.receiver, call.args, call.name)
    loaded = load(vm, call.receiver, None, frozenset({"delegated"}))
    loaded.event.args = call.args
    for index, each in enumerate(_kept_by(call.receiver)):
        restore_live(vm, each, vm.term("item", loaded, vm.const(index)))
        vm.place = loaded.event.place
    # Unlike a file's content, the result may be None.
    return vm.term("delegated", loaded)


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "capture": _capture,
    "restore": _restore,
    "save": _save,
    "serialise": _serialise,
    "write": _write,
    "load": _load,
    "load_into": _load_into,
    "save_weights": _save_weights,
    "load_weights": _load_weights,
    "rename": _move(Kind.RENAME),
    "copy": _move(Kind.COPY),
    "remove": _move(Kind.REMOVE),
    "listing": _listing,
    "delegate_save": _delegate_save,
    "delegate_load": _delegate_load,
}
