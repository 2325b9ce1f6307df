"""RSM308: build the scheduler before the optimizer is loaded; or else put the scheduler's restored rate back."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._naming import name_of
from resumelint.repairs._sites import apart, caused_by, in_first_run, load_receiver
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Object, constant

_CYCLE_MOMENTUM = ("OneCycleLR", "CyclicLR")


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    scheduler, (optimizer, load) = state_of(hazard), hazard.detail
    try:
        _build_first(run, editor, scheduler, load)
    except NoFixError:
        _set_rate_again(run, editor, scheduler, optimizer)
        return editor.fix("Give the optimizer the scheduler's restored rate")
    return editor.fix("Build the scheduler before the optimizer is loaded")


def _build_first(run: Run, editor: Editor, scheduler: State, load: Event) -> None:
    assert isinstance(scheduler.value, Object)
    pair = apart(editor, load.place, scheduler.value.built.place)
    moved = caused_by(run, editor, pair.frame, [pair.second], Kind.BUILD, Kind.RESTORE, Kind.BACKWARD)
    schedulers = {state.value for state in run.with_role("scheduler")}
    builds_only = all(event.kind is Kind.BUILD and event.subject in schedulers for event in moved)
    if not builds_only or any(run.progress(arg) for event in moved for arg in getattr(event.subject, "args", ())):
        raise NoFixError("the statement does more than build the scheduler")
    passed = [pair.first, *pair.between]
    setting_up = caused_by(run, editor, pair.frame, passed, Kind.BUILD, Kind.PREPARE, Kind.STORE, Kind.CALL)
    sets_rate = any(event.kind is Kind.STORE and event.name == "lr" for event in setting_up)
    always = in_first_run(run, setting_up, load)
    if sets_rate or any(event.subject in run.states or event.kind is Kind.STORE for event in always):
        raise NoFixError("what comes between sets training up")
    editor.move(pair.second, before=pair.first)


def _set_rate_again(run: Run, editor: Editor, scheduler: State, optimizer: State) -> None:
    assert scheduler.built is not None
    names = scheduler.built.callee, scheduler.model.name if scheduler.model else ""
    cycles = any(name.endswith(_CYCLE_MOMENTUM) for name in names)
    sets_momentum = cycles and constant(scheduler.argument("cycle_momentum")) is not False
    if sets_momentum or getattr(scheduler.value, "cls", None):
        raise NoFixError(
            f"`{scheduler.name}` cannot be built earlier, and building it may overwrite more than the rate"
        )
    restore = scheduler.restores[-1]
    call, name = restore.place.location, load_receiver(run, editor, restore)
    if name is None:
        raise NoFixError(f"`{scheduler.name}` cannot be built earlier, and has no load of its own")
    owner = name_of(run, optimizer.value, restore) or f"{name}.optimizer"
    group, rate = editor.fresh_name("group", call), editor.fresh_name("lr", call)
    editor.insert_after(
        call, f'for {group}, {rate} in zip({owner}.param_groups, {name}.get_last_lr()):\n    {group}["lr"] = {rate}'
    )
