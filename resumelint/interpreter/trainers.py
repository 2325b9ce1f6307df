"""The effects of libraries that keep track of objects, or run the loop, on the user's behalf."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from resumelint.interpreter import calls, cells, containers, expressions, iteration, objects, storage
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import ClassModel
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.truth import equal, truth
from resumelint.trace.values import (
    Arguments,
    Const,
    DictValue,
    External,
    ListValue,
    Loaded,
    Object,
    Value,
    constant,
    descendants,
)

_GLOBAL_RNGS = ("torch", "cuda", "numpy", "random")
_MANAGED = frozenset({"managed", "atomic"})
_NO_MODULES = ("ema", "generator", "scaler", "sampler", "dataset", "custom")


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


def _hand_over(
    vm: Machine, kind: Kind, manager: Value | None, value: Value, role: str = "", picky: bool = False
) -> None:
    for guard, option in vm.options(value):
        with vm.under(guard):
            if isinstance(option, ListValue):
                for _, item in option.items:
                    _hand_over(vm, kind, manager, item, role, picky)
            elif not isinstance(option, Const) and not (picky and _is_none_of_torchs(option)):
                option.tracked = option.has_role = True
                given = {slot: setting(vm, manager, slot) for slot in ("stateful", "seedable", "accumulation")}
                vm.emit(kind, option, manager, name=role, given=given)


def _is_none_of_torchs(value: Value) -> bool:
    """It is sure to be no module, optimizer, loader or scheduler of torch's, however much it acts like one."""
    if not isinstance(value, Object) or (value.cls and value.cls.foreign):
        return False
    if value.model:
        return value.model.role in _NO_MODULES and "module" not in value.model.traits
    if value.cls is None or value.cls.member("forward"):
        return False
    return _keeps_state(value) or not value.cls.lineage[-1].node.bases


def _prepare(call: Invocation) -> Value:
    if call.has("engine"):
        return _engine(call)
    vm = call.vm
    given = [call.subject] if "subject" in call.model.use else [*call.args.positional]
    given += [each for each in (call.get("also"),) if each is not vm.none]
    for value in (*given, *call.args.spread):
        _hand_over(vm, Kind.PREPARE, call.receiver, value, "".join(call.model.of[:1]), call.has("only-torch-classes"))
    if call.args.spread:
        return call.args.spread[0]
    return given[0] if len(given) == 1 else containers.tuple_of(vm, *given)


def _engine(call: Invocation) -> Value:
    """DeepSpeed's `initialize`, whose engine owns the model, the optimizer and the scheduler."""
    vm, model = call.vm, call.vm.models.find(call.model.of[0])
    assert isinstance(model, ClassModel)
    engine = objects.build(vm, model, Arguments())
    parts = [call.given.get(name) or Value() for name in ("model", "optimizer", "lr_scheduler")]
    for part, role in zip(parts, ("model", "optimizer", "scheduler"), strict=True):
        _hand_over(vm, Kind.PREPARE, engine, part, role)
    for name, part in zip(("module", "optimizer", "lr_scheduler"), parts, strict=True):
        objects.attribute_cell(engine, name).options = [(ALWAYS, part)]
    engine.given = call.given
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
        _hand_over(call.vm, Kind.REGISTER, call.receiver, value)
    return call.vm.none


def register_arguments(vm: Machine, manager: Object) -> None:
    """A manager that saves what it is built with, but for the parameters in its slot `ignore`."""
    ignored = manager.parameter("ignore").split()
    for name, value in manager.given.items():
        if name == "**":
            vm.unseen(manager, Arguments(list(manager.given.values())))
        elif name not in ignored:
            _hand_over(vm, Kind.REGISTER, manager, value)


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


def _load_registered(call: Invocation) -> Value:
    vm, place, path = call.vm, call.vm.place, call.find("path")
    _run_hooks(call, "load-hook", Value(), path or Value())
    left_out = _left_out(call)
    traits = {"registry", *(f"leaves-{role}" for role, guard in left_out.items() if vm.logic.implies(vm.guard, guard))}
    loaded = storage.load_by(call, path, frozenset(traits))
    for index, (event, held, for_loaders) in enumerate(_taken_over(vm, call.receiver)):
        role = event.name or getattr(_model(event.subject or Value()), "role", "")
        with vm.under(vm.logic.without(held, left_out.get(role, NEVER))):
            if vm.guard and event.subject:
                storage.restore_live(vm, event.subject, vm.term("item", loaded, vm.const(index)), for_loaders)
        vm.place = place
    for library in _GLOBAL_RNGS if call.has("rng") else ():
        storage.restore(vm, vm.rng(library), vm.term("item", loaded, vm.const(library)))
    return containers.tuple_of(vm, Value(), loaded) if call.has("returns-extra") else loaded


def _hook(vm: Machine, owners: list[Value], name: str, *args: Value) -> Value:
    """Call a method on each of the user's objects that has it. A callback also gets the trainer and the module."""
    place = vm.place
    result: Value = vm.none
    for owner in owners:
        for guard, option in vm.options(owner):
            if objects.own_member(option, name):
                model = _model(option)
                is_callback = model is not None and ("Callback" in model.name or "saver" in model.traits)
                with vm.under(guard):
                    extra = [objects.get_attribute(vm, owners[0], "trainer"), owners[0]] if is_callback else []
                    result = calls.call_method(vm, option, name, Arguments([*extra, *args]))
                vm.place = place
    return result


def _parts(value: Value) -> list[Object]:
    return [part for part in descendants(value) if isinstance(part, Object) and part.model]


def _resume_path(call: Invocation) -> Value:
    """What `fit` is given, or else what the trainer itself was given."""
    names = (*getattr(call.receiver, "given", ()), *(getattr(call.receiver, "attrs", None) or ()))
    own = [name for name in call.model.use.get("trainer_path", "").split() if name in names]
    default = setting(call.vm, call.receiver, own[0]) if own else call.vm.none
    return call.find("path") or (Value() if call.args.spread else default)


def _begin_fit(call: Invocation, path: Value, module: Value, savers: Sequence[Value]) -> None:
    """Its traits tell whether the call names a path, and whether the trainer's own `**options` may hold one."""
    is_open = "trainer_path" in call.model.use and "**" in getattr(call.receiver, "given", ())
    traits = frozenset(name for name, holds in (("given-path", call.find("path")), ("open-path", is_open)) if holds)
    given = {"model": module, "savers": containers.tuple_of(call.vm, *savers)}
    if "parallel" in getattr(_model(call.receiver or Value()), "use", ()):
        given |= {slot: setting(call.vm, call.receiver, slot) for slot in ("parallel", "devices", "shards")}
    call.vm.emit(Kind.FIT, call.receiver, path, given=given, traits=traits)


def _resumes(vm: Machine, path: Value) -> Guard:
    return vm.logic.without(truth(vm, path), equal(vm, path, vm.none))


@dataclass
class _Fit:
    """What a trainer puts into its checkpoints."""

    trainer: Value | None
    owners: list[Value]
    """The objects that have hooks: the module, the data module, the loader and the callbacks."""
    held: list[Value]

    def save(self, vm: Machine, files: list[tuple[Guard, Value, Value]]) -> None:
        """Write one checkpoint to each file, given as its condition, its path and whether it is for weights only."""
        with vm.under(vm.logic.any(guard for guard, _, _ in files)):
            if not vm.guard:
                return
            content = _hyperparameters(vm, self.owners[:2])
            _hook(vm, self.owners, "on_save_checkpoint", content)
            _add_states(vm, self.held, content)
            for guard, path, weights_only in files:
                with vm.under(guard):
                    if vm.guard:
                        _write(vm, self.trainer, content, path, weights_only)


def _write(vm: Machine, trainer: Value | None, content: Value, path: Value, weights_only: Value) -> None:
    """A file of weights only is marked, not emptied, so that it gives one finding and not one for each loss."""
    storage.save(
        vm, trainer, content, path, _MANAGED | ({"weights-alone"} if constant(weights_only) is True else set())
    )


def _fits(vm: Machine, trainer: Value | None) -> list[_Fit]:
    found: list[_Fit] = vm.shared(("fits", trainer), list)
    return found


def _save_fit(call: Invocation) -> Value:
    """Lightning's `Trainer.save_checkpoint`."""
    for fit in _fits(call.vm, call.receiver)[-1:]:
        fit.save(call.vm, [(ALWAYS, call.get("path"), call.get("weights_only"))])
    return call.vm.none


def _file_of(vm: Machine, saver: Value | None, among_several: bool = False) -> tuple[Value, Value]:
    """The paths that a saver writes, and whether it keeps weights only. Several may share a folder."""
    folder, name = setting(vm, saver, "folder"), constant(setting(vm, saver, "file_name"))
    is_named = among_several and isinstance(name, str) and not constant(setting(vm, saver, "also_last"), True)
    pattern = vm.const(f"/{str(name).partition('{')[0] if is_named else ''}*")
    path = expressions.concat(vm, [Value() if folder is vm.none else folder, pattern])
    return path, setting(vm, saver, "weights_only")


def _fit(call: Invocation) -> Value:
    """Lightning's `Trainer.fit`: its loop is played out, so that the rules see it as they see any other."""
    vm, place, module = call.vm, call.vm.place, call.get("model")
    callbacks = _parts(setting(vm, call.receiver, "callbacks"))
    savers = [each for each in callbacks if each.model and "saver" in each.model.traits]
    owners = [module, call.get("datamodule"), call.get("loader"), *callbacks]
    for _, each in (option for owner in owners[:2] for option in vm.options(owner)):
        if isinstance(each, Object) and call.receiver:
            objects.attribute_cell(each, "trainer").options = [(ALWAYS, call.receiver)]
    _hook(vm, owners[:3], "setup", vm.const("fit"))
    optimisation = _parts(_hook(vm, [module], "configure_optimizers"))
    keepers = [each for owner in owners[1:] for _, each in vm.options(owner) if _keeps_state(each)]
    held = list(dict.fromkeys([module, *optimisation, *keepers]))
    path = _resume_path(call)
    _begin_fit(call, path, module, savers)
    resumes, loaded = _resumes(vm, path), Value()
    with vm.under(resumes):
        if vm.guard:
            loaded = _restore_all(call, held, path)
            _hook(vm, owners, "on_load_checkpoint", loaded)
    _hook(vm, owners, "on_fit_start")
    is_early = _starts_loader_early(vm, call.receiver)
    if is_early:
        vm.emit(Kind.NOTE, call.receiver, name="loader-started-early")
    # The loader is asked for only now, so it may be built from what was just restored.
    loader = _hook(vm, owners[:3], "train_dataloader")
    loader = call.get("loader") if loader is vm.none else loader
    several = list(loader.parts()) if isinstance(loader, DictValue | ListValue) else []
    for _, each in (option for part in several or [loader] for option in vm.options(part)):
        if "stateful" in getattr(_model(each), "traits", ()) and each not in held:
            with vm.under(NEVER if is_early else resumes):
                if vm.guard:
                    storage.restore_live(vm, each, vm.term("item", loaded, vm.const(len(held))))
            vm.place = place
            held.append(each)

    fit = _Fit(call.receiver, owners, held)
    _fits(vm, call.receiver).append(fit)
    writers: list[Value] = [*savers] or [vm.none]
    files = {saver: _file_of(vm, saver, len(savers) > 1) for saver in writers}

    def batch(item: Value) -> None:
        _hook(vm, owners, "on_train_batch_start", item, vm.term("managed", item))
        vm.emit(Kind.BACKWARD, value=_hook(vm, [module], "training_step", item, Value()))
        for each in optimisation:
            vm.emit(Kind.STEP, each, args=Arguments(), traits=_MANAGED)
        _hook(vm, owners, "on_train_batch_end", Value(), item, Value())
        if _validates_mid_epoch(vm, call.receiver, module):
            _hook(vm, owners, "on_validation_end")
        fit.save(vm, [(_saves_mid_epoch(vm, saver, call.receiver, module), *file) for saver, file in files.items()])

    _hook(vm, owners, "on_train_start")
    epochs = iteration.begin_loop(vm, place)
    loader = iteration.view(vm, "zip", tuple(several)) if several else loader
    iteration.run_over(vm, loader if loader is not vm.none else Value(), place, batch)
    if objects.own_member(module, "validation_step") and not _validates_mid_epoch(vm, call.receiver, module):
        _hook(vm, owners, "on_validation_end")
    _hook(vm, owners, "on_train_epoch_end")
    by_hand = any(event.kind is Kind.SAVE and "managed" in event.traits for event in vm.record.events[epochs.start :])
    if not by_hand or constant(setting(vm, call.receiver, "saves")) is not False:
        fit.save(vm, [(ALWAYS, *file) for file in files.values()])
    iteration.end_loop(vm, epochs)
    return vm.none


def _keep_arguments(call: Invocation) -> Value:
    """Lightning's `save_hyperparameters`: the constructor's arguments go into every checkpoint."""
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
    return vm.each(settings, lambda each: objects.attributes_as_dict(vm, each) if _model(each) else each)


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


def _hyperparameters(vm: Machine, owners: list[Value]) -> DictValue:
    """A checkpoint that so far holds only the arguments that these objects have kept."""
    content, place = containers.merged(vm), vm.place
    for owner, key in zip(owners, ("hyper_parameters", "datamodule_hyper_parameters"), strict=True):
        options = [each for _, each in vm.options(owner)]
        for note in [
            event for event in vm.record.events if event.name == "hyperparameters" and event.subject in options
        ]:
            with vm.under(note.guard):
                vm.place = note.place
                containers.set_item(vm, content, vm.const(key), note.value or Value())
    vm.place = place
    return content


def _starts_loader_early(vm: Machine, trainer: Value | None) -> bool:
    """Counting the steps of a run that ends by epochs starts the loader, and its saved position is never applied."""
    if all(constant(term.args[1]) != "estimated_stepping_batches" for term in vm.terms["attr"]):
        return False
    slots = ("max_epochs", "max_steps", "max_time", "reload_dataloaders_every_n_epochs")
    epochs, steps, time, reloads = (constant(setting(vm, trainer, slot), True) for slot in slots)
    is_endless = epochs == -1 or (epochs is None and (steps not in (None, -1) or time is not None))
    return not is_endless and not reloads


def _validates_mid_epoch(vm: Machine, trainer: Value | None, module: Value) -> bool:
    interval = constant(setting(vm, trainer, "validate_every"))
    return (
        isinstance(interval, int | float | str)
        and repr(interval) != "1.0"
        and objects.own_member(module, "validation_step") is not None
    )


def _saves_mid_epoch(vm: Machine, saver: Value | None, trainer: Value | None, module: Value) -> Guard:
    """It saves by steps or by the clock; or else after each validation, unless told to wait for the epoch's end."""
    triggers = [setting(vm, saver, slot) for slot in ("every_steps", "every_time")]
    waits = constant(setting(vm, saver, "at_epoch_end"), True) or constant(setting(vm, trainer, "saves")) is False
    if all(each is vm.none for each in triggers) and not waits and _validates_mid_epoch(vm, trainer, module):
        return ALWAYS
    return vm.logic.any(truth(vm, trigger) for trigger in triggers)


def _model(value: Value) -> ClassModel | None:
    return value.model if isinstance(value, Object) else None


def _keeps_state(value: Value) -> bool:
    return objects.own_member(value, "state_dict") is not None


def _restore_all(call: Invocation, held: list[Value], path: Value) -> Loaded:
    vm, place, loaded = call.vm, call.vm.place, storage.load_by(call, path, _MANAGED)
    for index, each in enumerate(held):
        storage.restore_live(vm, each, vm.term("item", loaded, vm.const(index)))
        vm.place = place
    return loaded


def _add_states(vm: Machine, held: list[Value], content: Value) -> None:
    place = vm.place
    for index, each in enumerate(held):
        containers.set_item(vm, content, vm.const(index), calls.call_method(vm, each, "state_dict", Arguments()))
        vm.place = place


def _fit_managed(call: Invocation) -> Value:
    """transformers' `Trainer.train`, which looks after the data order and the generators too."""
    vm, trainer, path = call.vm, call.receiver, _resume_path(call)
    module, options = setting(vm, trainer, "model"), setting(vm, trainer, "options")
    if module is vm.none:
        place, module = vm.place, calls.call(vm, setting(vm, trainer, "model_init"), Arguments())
        vm.place = place
    _begin_fit(call, path, module, [options])
    held = [module, *(each for each in _parts(setting(vm, trainer, "optimizers")) if storage.has_state(vm, each))]
    _hand_over(vm, Kind.PREPARE, trainer, module, "model")
    with vm.under(_resumes(vm, path) if constant(path, True) else NEVER):
        if vm.guard:
            _restore_all(call, held, path)
    steps = iteration.begin_loop(vm, vm.place)
    vm.emit(Kind.BACKWARD, value=vm.none, traits=_MANAGED | {"whole"})
    content = containers.merged(vm)
    _add_states(vm, held, content)
    file, weights_only = _file_of(vm, options)
    if "folder" in call.model.use and options is not vm.none and _model(options) is None:  # a parser made them
        file = expressions.concat(vm, [objects.get_attribute(vm, options, call.model.use["folder"]), vm.const("/*")])
    _write(vm, trainer, content, file, weights_only)
    iteration.end_loop(vm, steps)
    return Value()


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "prepare": _prepare,
    "register": _register,
    "step_prepared": _step_prepared,
    "add_hook": _add_hook,
    "save_registered": _save_registered,
    "load_registered": _load_registered,
    "keep_arguments": _keep_arguments,
    "release": _release,
    "save_fit": _save_fit,
    "fit": _fit,
    "fit_managed": _fit_managed,
}
