"""The repairs for a checkpoint that is a tree of values. Those that write `state_dict` calls are not for it."""

from __future__ import annotations

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import _tree_entries, _tree_progress
from resumelint.repairs._syntax import assigned_to, called, plain_name, plus
from resumelint.repairs._tree_sites import entries_of, is_part, passed, the_load, the_saves, unwrapped, variable_of
from resumelint.run.counters import Counter
from resumelint.run.discards import Dropped
from resumelint.run.lags import Lag
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.values import Lineage

_KEPT = ("optimizer_not_saved", "ema_not_saved", "generator_not_saved", "saved_not_restored")


def repair(rule: str, run: Run, hazard: Hazard, editor: Editor) -> Fix:
    try:
        return _repair(rule, run, hazard, editor)
    except NoFixError as error:
        raise NoFixError(str(error), instead=error.instead or _by_hand(hazard)) from None


def _by_hand(hazard: Hazard) -> str:
    name = hazard.fields.get("name", "")
    if isinstance(hazard.detail, Lag):
        return f"{plus('saved_number', -hazard.detail.turns)}  # as the start of the loop"
    if isinstance(hazard.detail, Dropped):
        return f"{name} = {hazard.place.callee}(...)"
    is_rebound = isinstance(hazard.subject, Counter) or isinstance(getattr(hazard.subject, "value", None), Lineage)
    return f'{name} = restored["{plain_name(name)}"]  # and in the saved tree and the target' if is_rebound else ""


def _repair(rule: str, run: Run, hazard: Hazard, editor: Editor) -> Fix:
    subject, detail = hazard.subject, hazard.detail
    loader = next((each for each in run.loaders if subject in (each, each.state)), None)
    if isinstance(detail, Dropped):
        return _take_result(run, detail, editor)
    if rule == "loader_not_saved" and loader:
        return _tree_entries.keep_position(run, loader, editor)
    if rule in _KEPT and isinstance(subject, State) and hazard.variant != "branch" and not loader:
        is_copied = is_part(subject) and subject.saved
        return (_tree_entries.take_whole if is_copied else _tree_entries.keep)(run, subject, editor)
    if isinstance(subject, Counter) and isinstance(detail, Lag):
        return _tree_progress.shift_start(run, subject, detail, editor)
    if isinstance(subject, Counter) and rule == "counter_not_restored" and detail is None:
        return _tree_progress.start_from_number(run, subject, editor)
    raise NoFixError("no edit is sure for a checkpoint that is a tree of values")


def _take_result(run: Run, dropped: Dropped, editor: Editor) -> Fix:
    """Assign the new tree to the variable that served as its target."""
    load, names = the_load(run), {variable_of(each) for each in dropped.lost}
    target = passed(editor, load, "target")
    name = editor.code(unwrapped(target)) if target else ""
    is_rebound = all(isinstance(each.value, Lineage) for each in dropped.lost)
    if names != {name} or not is_rebound or load.place.node is not dropped.call.place.node:
        raise NoFixError(
            "it is not known where each part of the result belongs", instead=f"restored = {load.place.code}"
        )
    if isinstance(target, cst.Call):
        editor.doubt(f"the result has to be of the same make as `{name}`")
    editor.assign_result(load.place.location, name)
    return editor.fix(f"Assign the result to `{name}`")


def give_target(run: Run, editor: Editor) -> Fix:
    """In the form that the call takes."""
    load = the_load(run)
    call, target = editor.find(load.place.location, cst.Call), passed(editor, load, "target")
    name, saves = _fresh_tree(run, editor, call), the_saves(run)
    data = passed(editor, saves[0], "data") if len(saves) == 1 else None
    if isinstance(target, cst.Name) and target.value == "None":
        editor.replace(target, name)
    elif isinstance(target, cst.Call) and not target.args:
        editor.add_argument(target, name)
    elif target is None and isinstance(data, cst.Call) and called(data) == "StandardSave":
        editor.add_argument(call, f"{editor.code(data.func).removesuffix('Save')}Restore({name})", "args")
    elif target is None and called(call) == "msgpack_restore" and len(call.args) == 1:
        module = editor.name_for("flax.serialization", call)
        editor.replace(call, f"{module}.from_bytes({name}, {editor.code(call.args[0].value)})")
    else:
        raise NoFixError("it is not known how this call takes a target")
    return editor.fix("Give the restore the fresh state as its target")


def _fresh_tree(run: Run, editor: Editor, call: cst.Call) -> str:
    """The variable that takes the result, if it holds state; or else a dict like the one that is saved."""
    load, holder = the_load(run), assigned_to(editor, call)
    homes = {each.value.home for each in run.states.values() if isinstance(each.value, Lineage)}
    early = ((home, write) for home in homes for write in home.writes if write.time < load.time)
    fresh = {home.name for home, write in early if run.timeline.follows(load.guard, write.guard)}
    if holder and editor.code(holder) in fresh:
        return editor.code(holder)
    trees = [entries_of(run, editor, save.value) for save in the_saves(run)]
    mapping, entries = trees[0]
    if len(trees) == 1 and isinstance(mapping, cst.Dict) and set(map(editor.code, entries.values())) <= fresh:
        return editor.code(mapping)
    raise NoFixError("no fresh state is at hand to serve as the target")
