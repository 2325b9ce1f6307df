"""RSM308: build the scheduler before the optimizer is loaded; or else put the scheduler's restored rate back."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import Object, constant
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._reach import expression_for
from resumelint.repairs._sites import apart, caused_by, in_first_run
from resumelint.rule import Hazard

_CYCLE_MOMENTUM = ("OneCycleLR", "CyclicLR")


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    scheduler, (optimizer, load) = hazard.subject, hazard.detail
    assert isinstance(scheduler, Thing)
    try:
        _build_first(run, editor, scheduler, load)
    except NoFixError:
        _set_rate_again(run, editor, scheduler, optimizer)
        return editor.fix("Give the optimizer the scheduler's restored rate", "safe")
    return editor.fix("Build the scheduler before the optimizer is loaded", "safe")


def _build_first(run: Run, editor: Editor, scheduler: Thing, load: Event) -> None:
    assert isinstance(scheduler.value, Object)
    pair = apart(editor, load.place, scheduler.value.built.place)
    moved = caused_by(run, editor, pair.frame, [pair.second], Kind.BUILD, Kind.RESTORE, Kind.BACKWARD)
    builds_only = all(event.kind is Kind.BUILD and run.roles.of.get(event.subject) == "scheduler" for event in moved)  # type: ignore[arg-type]
    if not builds_only or any(run.progress(arg) for event in moved for arg in getattr(event.subject, "args", ())):
        raise NoFixError("the statement does more than build the scheduler")
    passed = [pair.first, *pair.between]
    setting_up = caused_by(run, editor, pair.frame, passed, Kind.BUILD, Kind.PREPARE, Kind.STORE, Kind.CALL)
    stores = [event for event in setting_up if event.kind is Kind.STORE and event.name == "lr"]
    if stores or any(event.subject in run.things for event in in_first_run(run, setting_up, load)):
        raise NoFixError("what comes between sets training up")
    editor.move(pair.second, before=pair.first)


def _set_rate_again(run: Run, editor: Editor, scheduler: Thing, optimizer: Thing) -> None:
    assert scheduler.built is not None
    cycles = any(name in scheduler.built.callee for name in _CYCLE_MOMENTUM)
    if getattr(scheduler.value, "cls", None) or (
        cycles and constant(scheduler.argument("cycle_momentum")) is not False
    ):
        raise NoFixError("building this scheduler may overwrite more than the rate")
    restore = scheduler.restores[-1]
    call = editor.find(restore.place.location, cst.Call)
    shared = sum(event.place.node is restore.place.node for event in run.scene.events(Kind.RESTORE)) > 1
    if shared or not isinstance(call.func, cst.Attribute) or call.func.attr.value != "load_state_dict":
        raise NoFixError("the scheduler has no load of its own")
    name = editor.code(call.func.value)
    owner = expression_for(run, optimizer.value, restore.place, restore.time, restore.guard) or f"{name}.optimizer"
    group, rate = editor.fresh_name("group", call), editor.fresh_name("lr", call)
    editor.insert_after(
        call, f'for {group}, {rate} in zip({owner}.param_groups, {name}.get_last_lr()):\n    {group}["lr"] = {rate}'
    )
