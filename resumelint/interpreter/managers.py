"""The effects of libraries that keep track of objects, and save and restore them on the user's behalf."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from resumelint.interpreter import calls, containers, objects, storage
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.slots import model_of, setting
from resumelint.libraries.models import ClassModel
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.truth import truth
from resumelint.trace.values import (
    Arguments,
    Const,
    External,
    ListValue,
    Object,
    Reach,
    Value,
    owners,
)

_GLOBAL_RNGS = ("torch", "cuda", "numpy", "random")
_MAY_LOAD = (Kind.RESTORE, Kind.CALL, Kind.MUTATE, Kind.STORE, Kind.USE)
_NO_MODULES = ("ema", "generator", "scaler", "sampler", "dataset", "custom")


def hand_over(
    vm: Machine, kind: Kind, manager: Value | None, value: Value, role: str = "", picky: bool = False
) -> None:
    for guard, option in vm.options(value):
        with vm.under(guard):
            if isinstance(option, ListValue):
                for _, item in option.items:
                    hand_over(vm, kind, manager, item, role, picky)
            elif not isinstance(option, Const) and not (picky and _is_none_of_torchs(option)):
                option.tracked = option.has_role = True
                given = {slot: setting(vm, manager, slot) for slot in ("stateful", "seedable", "accumulation")}
                vm.emit(kind, option, manager, name=role, given=given)


def keeps_state(value: Value) -> bool:
    return objects.own_member(value, "state_dict") is not None


def _is_none_of_torchs(value: Value) -> bool:
    """It is sure to be no module, optimizer, loader or scheduler of torch's, however much it acts like one."""
    if not isinstance(value, Object) or (value.cls and value.cls.foreign):
        return False
    if value.model:
        return value.model.role in _NO_MODULES and "module" not in value.model.traits
    if value.cls is None or value.cls.member("forward"):
        return False
    return keeps_state(value) or not value.cls.lineage[-1].node.bases


def _prepare(call: Invocation) -> Value:
    if call.has("engine"):
        return _engine(call)
    vm = call.vm
    given = [call.subject] if "subject" in call.model.use else [*call.args.positional]
    given += [each for each in (call.get("also"),) if each is not vm.none]
    for value in (*given, *call.args.spread):
        hand_over(vm, Kind.PREPARE, call.receiver, value, "".join(call.model.of[:1]), call.has("only-torch-classes"))
    if call.args.spread and not given:
        return call.args.spread[0]
    if call.args.spread:  # one item stands for all that follow
        return containers.tuple_of(vm, *given, vm.term("element", call.args.spread[0]))
    return given[0] if len(given) == 1 else containers.tuple_of(vm, *given)


def _engine(call: Invocation) -> Value:
    """DeepSpeed's `initialize`, whose engine owns the model, the optimizer and the scheduler."""
    vm, model = call.vm, call.vm.models.find(call.model.of[0])
    assert isinstance(model, ClassModel)
    engine = objects.build(vm, model, Arguments())
    given = {name: value for name, value in call.given.items() if value is not vm.none}
    parts = [given.get(name) or Value() for name in ("model", "optimizer", "lr_scheduler")]
    for part, role in zip(parts, ("model", "optimizer", "scheduler"), strict=True):
        hand_over(vm, Kind.PREPARE, engine, part, role)
    for name, part in zip(("module", "optimizer", "lr_scheduler"), parts, strict=True):
        objects.attribute_cell(engine, name).options = [(ALWAYS, part)]
    engine.given = given
    return containers.tuple_of(vm, engine, parts[1], Value(), parts[2])


def _step_prepared(call: Invocation) -> Value:
    """An engine steps its optimizer, and its scheduler if it was given one. It may fetch the batch itself."""
    vm, loss = call.vm, Value()
    if call.has("whole-batch"):
        batches = call.get("batches")
        batch = Value() if batches is vm.none else calls.call(vm, External("builtins.next"), Arguments([batches]))
        vm.emit(Kind.BACKWARD, call.receiver, loss := vm.term("any", batch))
    has_scheduler = "lr_scheduler" in getattr(call.receiver, "given", ())
    for event, held, _ in _taken_over(vm, call.receiver):
        if event.name == "optimizer" or (event.name == "scheduler" and has_scheduler):
            with vm.under(held):
                vm.emit(Kind.STEP, event.subject, args=Arguments())
    return loss


def _register(call: Invocation) -> Value:
    for value in call.args:
        hand_over(call.vm, Kind.REGISTER, call.receiver, value)
    return call.vm.none


def register_arguments(vm: Machine, manager: Object) -> None:
    """A manager that saves what it is built with, but for the parameters in its slot `ignore`."""
    ignored = manager.parameter("ignore").split()
    for name, value in manager.given.items():
        if name == "**":
            vm.unseen(manager, Arguments(list(manager.given.values())))
        elif name not in ignored:
            hand_over(vm, Kind.REGISTER, manager, value)


def _release(call: Invocation) -> Value:
    """The manager forgets what it has prepared. In a loop, that also holds for the saves of later turns."""
    vm = call.vm
    released = vm.emit(Kind.NOTE, call.receiver, name="released")
    prepared = [event for event, _, _ in _taken_over(vm, call.receiver) if event.kind is Kind.PREPARE]
    lost = {event.subject for event in prepared if not set(event.loops) & set(vm.loops)}
    for save in [event for event in vm.record.of_kind[Kind.SAVE] if event.subject is call.receiver]:
        if (
            "registry" in save.traits
            and set(save.loops) & set(vm.loops)
            and vm.logic.implies(save.guard, released.guard)
        ):
            gone = {entry.keys[:1] for entry in save.entries if getattr(entry.value, "owner", None) in lost}
            save.entries = tuple(entry for entry in save.entries if entry.keys[:1] not in gone)
    return Value()


def _add_hook(call: Invocation) -> Value:
    call.vm.emit(Kind.NOTE, call.receiver, next(iter(call.args), None), name=f"{call.model.of[0]}-hook")
    return Value()


def _taken_over(vm: Machine, manager: Value | None) -> list[tuple[Event, Guard, Guard]]:
    """What the manager was given so far: the condition that it still holds each, and that it keeps a loader's place."""
    releases = [event for event in vm.record.of_kind[Kind.NOTE] if event.name == "released"]
    found = []
    for event in sorted(vm.record.of_kind[Kind.REGISTER] + vm.record.of_kind[Kind.PREPARE], key=lambda each: each.time):
        if event.kind is Kind.REGISTER and event.value is manager:
            found.append((event, event.guard, ALWAYS))
        elif event.kind is Kind.PREPARE and event.value is manager:
            gone = vm.logic.any(each.guard for each in releases if each.subject is manager and each.time > event.time)
            found.append((event, vm.logic.without(event.guard, gone), truth(vm, (event.given or {})["stateful"])))
    return found


def _run_hooks(call: Invocation, name: str, *args: Value) -> None:
    vm, place = call.vm, call.vm.place
    for hook in [event for event in vm.record.of_kind[Kind.NOTE] if event.name == name]:
        if hook.subject is call.receiver and hook.value:
            with vm.under(hook.guard):
                if vm.guard:
                    calls.call(vm, hook.value, Arguments(list(args)))
    vm.place = place


def _save_registered(call: Invocation) -> Value:
    vm, place, path, data = call.vm, call.vm.place, call.find("path"), call.get("data")
    if call.has("for-manager"):
        call = replace(call, receiver=vm.narrow(setting(vm, call.receiver, "manager")))
    if call.has("saves-arguments"):
        data = containers.merged(vm, *call.args.spread)
        for name in (name for name in call.given if name != call.model.use.get("path")):
            containers.set_item(vm, data, vm.const(name), call.given[name])
    _run_hooks(call, "save-hook", Value(), Value(), path or Value())
    found: list[Entry] = [] if data is vm.none else list(storage.entries(vm, data))
    for index, (event, held, for_loaders) in enumerate(_taken_over(vm, call.receiver)):
        with vm.under(held):
            if vm.guard and event.subject:
                state = calls.call_method(vm, event.subject, "state_dict", Arguments())
                for entry in storage.entries(vm, state):
                    found.append(replace(entry, keys=(index, *entry.keys), for_loaders=for_loaders))
        vm.place = place
    for library in _GLOBAL_RNGS if call.has("rng") else ():
        found.append(Entry((library,), storage.capture(vm, vm.rng(library)), vm.guard, place))
    event = vm.emit(Kind.SAVE, call.receiver, data, path=path, entries=tuple(found), name=call.name)
    event.traits = call.model.traits | {"registry"}
    return path or Value()


def _left_out(call: Invocation) -> dict[str, Guard]:
    """For each role, the condition under which a manager's load is told to pass over it."""
    vm, yes = call.vm, call.vm.const(True)
    holds_one = call.has("may-hold-model-only") and len(_taken_over(vm, call.receiver)) < 2
    alone = ALWAYS if holds_one else truth(vm, call.get("model_only"))
    wanted = {role: truth(vm, call.find(f"with_{role}") or yes) for role in ("optimizer", "scheduler")}
    return {role: vm.logic.either(alone, vm.logic.negate(guard)) for role, guard in wanted.items()}


def _are_dropped(call: Invocation, networks: Value, hook: list[Event]) -> bool:
    """A hook empties its list of networks, so that the manager does not load them, and does nothing to them itself."""
    prepared = [each.subject for each, _, _ in _taken_over(call.vm, call.receiver) if each.kind is Kind.PREPARE]
    in_list = Reach(lambda value: networks in owners(value))
    is_held = Reach(lambda value: any(each is networks or each in prepared for each in owners(value)))
    pops = [each for each in hook if each.subject is networks and each.name == "pop" and not list(each.args or ())]
    if not any(in_list(loop.limit) for each in pops for loop in each.loops[-1:]):
        return False
    acts = [each for each in hook if each.kind in _MAY_LOAD and each not in pops]
    # An unseen object that is told the folder may hold the networks too.
    in_folder = Reach(lambda value: value is call.find("path"))
    told = (arg for each in acts if isinstance(each.subject, Object) for arg in each.args or ())
    touched = (value for each in acts for value in (each.subject, *(each.args or ())))
    return not any(map(is_held, touched)) and not any(map(in_folder, told))


def _load_registered(call: Invocation) -> Value:
    vm, place, path = call.vm, call.vm.place, call.find("path")
    networks, since = Value(), len(vm.record.events)
    _run_hooks(call, "load-hook", networks, path or Value())
    left_out = _left_out(call)
    are_dropped = _are_dropped(call, networks, vm.record.events[since:])
    traits = {"registry", *(f"leaves-{role}" for role, guard in left_out.items() if vm.logic.implies(vm.guard, guard))}
    loaded = storage.load_by(call, path, frozenset(traits))
    for index, (event, held, for_loaders) in enumerate(_taken_over(vm, call.receiver)):
        if are_dropped and event.kind is Kind.PREPARE and storage.is_model(vm, event.subject or Value()):
            continue
        role = event.name or getattr(model_of(event.subject or Value()), "role", "")
        with vm.under(vm.logic.without(held, left_out.get(role, NEVER))):
            if vm.guard and event.subject:
                storage.restore_live(vm, event.subject, vm.term("item", loaded, vm.const(index)), for_loaders)
        vm.place = place
    for library in _GLOBAL_RNGS if call.has("rng") else ():
        storage.restore(vm, vm.rng(library), vm.term("item", loaded, vm.const(library)))
    return containers.tuple_of(vm, Value(), loaded) if call.has("returns-extra") else loaded


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "prepare": _prepare,
    "register": _register,
    "step_prepared": _step_prepared,
    "add_hook": _add_hook,
    "save_registered": _save_registered,
    "load_registered": _load_registered,
    "release": _release,
}
