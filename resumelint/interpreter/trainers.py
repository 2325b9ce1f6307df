"""The effects of trainers that run the loop, save and resume on the user's behalf."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from resumelint.interpreter import (
    calls,
    containers,
    expressions,
    iteration,
    kept_arguments,
    managers,
    objects,
    storage,
)
from resumelint.interpreter.hooks import Hooks, loop_of
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.slots import model_of, modelled_parts, setting
from resumelint.trace.events import Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.truth import equal, truth
from resumelint.trace.values import (
    Arguments,
    DictValue,
    ListValue,
    Loaded,
    Value,
    constant,
)

_MANAGED = frozenset({"managed", "atomic"})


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
    if "parallel" in getattr(model_of(call.receiver or Value()), "use", ()):
        given |= {slot: setting(call.vm, call.receiver, slot) for slot in ("parallel", "devices", "shards")}
    call.vm.emit(Kind.FIT, call.receiver, path, given=given, traits=traits)


def _resumes(vm: Machine, path: Value) -> Guard:
    return vm.logic.without(truth(vm, path), equal(vm, path, vm.none))


@dataclass
class _Fit:
    """What a trainer puts into its checkpoints."""

    trainer: Value | None
    hooks: Hooks
    owners: list[Value]
    """The objects that have hooks: the module, the data module, the loader and the callbacks."""
    held: list[Value]

    def save(self, vm: Machine, files: list[tuple[Guard, Value, Value]]) -> None:
        """Write one checkpoint to each file, given as its condition, its path and whether it is for weights only."""
        with vm.under(vm.logic.any(guard for guard, _, _ in files)):
            if not vm.guard:
                return
            names = self.hooks.loop.names
            keys = zip(("model_arguments", "data_arguments"), self.owners, strict=False)
            content = kept_arguments.kept_by(vm, {names[word]: owner for word, owner in keys if word in names})
            self.hooks.run("save", self.owners, checkpoint=content)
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
    """The trainer's loop is played out, so that the rules see it as they see any other."""
    vm, place, module = call.vm, call.vm.place, call.get("model")
    callbacks = modelled_parts(setting(vm, call.receiver, "callbacks"))
    savers = [each for each in callbacks if each.model and "saver" in each.model.traits]
    owners = [module, call.get("datamodule"), call.get("loader"), *callbacks]
    hooks = Hooks(call, module, callbacks)
    saves = hooks.loop.saves
    for _, each in (option for owner in owners[:2] for option in vm.options(owner)):
        hooks.introduce(each, "trainer", call.receiver)
    hooks.run("setup", owners[:3])
    optimisation = modelled_parts(hooks.run("optimizers", [module]))
    keepers = [each for owner in owners[1:] for _, each in vm.options(owner) if managers.keeps_state(each)]
    held = list(dict.fromkeys([module, *optimisation * ("optimizers" in saves), *keepers * ("helpers" in saves)]))
    path = _resume_path(call)
    _begin_fit(call, path, module, savers)
    resumes, loaded = _resumes(vm, path), Value()
    with vm.under(resumes):
        if vm.guard:
            loaded = _restore_all(call, held, path)
            hooks.run("load", owners, checkpoint=loaded)
    hooks.run("start", owners)
    is_early = _starts_loader_early(vm, call.receiver, hooks.loop.names.get("step_count"))
    if is_early:
        vm.emit(Kind.NOTE, call.receiver, name="loader-started-early")
    # The loader is asked for only now, so it may be built from what was just restored.
    loader = hooks.run("loader", owners[:3])
    loader = call.get("loader") if loader is vm.none else loader
    several = list(loader.parts()) if isinstance(loader, DictValue | ListValue) else []
    for _, each in (option for part in several or [loader] for option in vm.options(part)):
        if "loaders" in saves and "stateful" in getattr(model_of(each), "traits", ()) and each not in held:
            with vm.under(NEVER if is_early else resumes):
                if vm.guard:
                    storage.restore_live(vm, each, vm.term("item", loaded, vm.const(len(held))))
            vm.place = place
            held.append(each)

    fit = _Fit(call.receiver, hooks, owners, held)
    _fits(vm, call.receiver).append(fit)
    writers: list[Value] = [*savers] or [vm.none]
    files = {saver: _file_of(vm, saver, len(savers) > 1) for saver in writers}

    def batch(item: Value) -> None:
        hooks.run("batch_start", owners, batch=item, index=vm.term("managed", item))
        vm.emit(Kind.BACKWARD, value=hooks.run("step", [module], batch=item))
        for each in optimisation:
            vm.emit(Kind.STEP, each, args=Arguments(), traits=_MANAGED)
        hooks.run("batch_end", owners, batch=item)
        if _validates_mid_epoch(vm, call.receiver, hooks):
            hooks.run("validation_end", owners)
        fit.save(vm, [(_saves_mid_epoch(vm, saver, call.receiver, hooks), *file) for saver, file in files.items()])

    hooks.run("train_start", owners)
    epochs = iteration.begin_loop(vm, place)
    hooks.run("epoch_start", owners)
    loader = iteration.view(vm, "zip", tuple(several)) if several else loader
    iteration.run_over(vm, loader if loader is not vm.none else Value(), place, batch)
    if hooks.has("validate", module) and not _validates_mid_epoch(vm, call.receiver, hooks):
        hooks.run("validation_end", owners)
    hooks.run("epoch_end", owners)
    by_hand = any(event.kind is Kind.SAVE and "managed" in event.traits for event in vm.record.events[epochs.start :])
    if not by_hand or constant(setting(vm, call.receiver, "saves")) is not False:
        fit.save(vm, [(ALWAYS, *file) for file in files.values()])
    iteration.end_loop(vm, epochs)
    hooks.run("train_end", owners)
    return vm.none


def _starts_loader_early(vm: Machine, trainer: Value | None, step_count: str | None) -> bool:
    """Counting the steps of a run that ends by epochs starts the loader, and its saved position is never applied."""
    if step_count is None or all(constant(term.args[1]) != step_count for term in vm.terms["attr"]):
        return False
    slots = ("max_epochs", "max_steps", "max_time", "reload_dataloaders_every_n_epochs")
    epochs, steps, time, reloads = (constant(setting(vm, trainer, slot), True) for slot in slots)
    is_endless = epochs == -1 or (epochs is None and (steps not in (None, -1) or time is not None))
    return not is_endless and not reloads


def _validates_mid_epoch(vm: Machine, trainer: Value | None, hooks: Hooks) -> bool:
    interval = constant(setting(vm, trainer, "validate_every"))
    return isinstance(interval, int | float | str) and repr(interval) != "1.0" and hooks.has("validate", hooks.module)


def _saves_mid_epoch(vm: Machine, saver: Value | None, trainer: Value | None, hooks: Hooks) -> Guard:
    """It saves by steps or by the clock; or else after each validation, unless told to wait for the epoch's end."""
    triggers = [setting(vm, saver, slot) for slot in ("every_steps", "every_time")]
    waits = constant(setting(vm, saver, "at_epoch_end"), True) or constant(setting(vm, trainer, "saves")) is False
    if all(each is vm.none for each in triggers) and not waits and _validates_mid_epoch(vm, trainer, hooks):
        return ALWAYS
    return vm.logic.any(truth(vm, trigger) for trigger in triggers)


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
    """A trainer that looks after the data order and the generators too."""
    vm, trainer, path = call.vm, call.receiver, _resume_path(call)
    module, options = setting(vm, trainer, "model"), setting(vm, trainer, "options")
    if module is vm.none:
        place, module = vm.place, calls.call(vm, setting(vm, trainer, "model_init"), Arguments())
        vm.place = place
    _begin_fit(call, path, module, [options])
    given = modelled_parts(setting(vm, trainer, "optimizers")) if "optimizers" in loop_of(call).saves else []
    held = [module, *(each for each in given if storage.has_state(vm, each))]
    managers.hand_over(vm, Kind.PREPARE, trainer, module, "model")
    with vm.under(_resumes(vm, path) if constant(path, True) else NEVER):
        if vm.guard:
            _restore_all(call, held, path)
    steps = iteration.begin_loop(vm, vm.place)
    vm.emit(Kind.BACKWARD, value=vm.none, traits=_MANAGED | {"whole"})
    content = containers.merged(vm)
    _add_states(vm, held, content)
    file, weights_only = _file_of(vm, options)
    if "folder" in call.model.use and options is not vm.none and model_of(options) is None:  # a parser made them
        file = expressions.concat(vm, [objects.get_attribute(vm, options, call.model.use["folder"]), vm.const("/*")])
    _write(vm, trainer, content, file, weights_only)
    iteration.end_loop(vm, steps)
    return Value()


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "save_fit": _save_fit,
    "fit": _fit,
    "fit_managed": _fit_managed,
}
