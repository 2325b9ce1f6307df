"""Saving and restoring one object's state: the whole fix of the rules about state that a resume loses."""

from dataclasses import replace

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._anchors import anchors, asks_for_a_key
from resumelint.repairs._libraries import add_to_template, hand_over
from resumelint.repairs._naming import guarded_reference
from resumelint.repairs._needs import Needs
from resumelint.repairs._other_uses import require_same_shape, require_same_wrapping, require_unsharded
from resumelint.repairs._passing import Courier
from resumelint.repairs._restoring import Putter, Restore, add_restore, readiness
from resumelint.repairs._saving import Site, Taker, add_to_saves
from resumelint.repairs._side_files import sibling_load, side_store, store_with_room
from resumelint.repairs._sites import Spot
from resumelint.repairs._state_methods import (
    add_state_methods,
    copying,
    holder_of_state,
    is_filled,
    part_of,
    passing_wrapper,
    require_alike,
    unwrap_scheduler,
)
from resumelint.repairs._store import Absence, Store, store_for_state, store_of, stores
from resumelint.repairs._syntax import Keys, compared, conjuncts, definition, guarded, plain_name
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import DictValue, ListValue, Loaded, Snapshot

_ROLE_WORDS = {"optimizer": "opt", "scheduler": "sched", "scaler": "scaler", "ema": "ema", "loader": "loader"}


def keep_state(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    """The fix for an object that the checkpoint lacks."""
    state = state_of(hazard)
    keep = _keep_tensors if isinstance(state.value, DictValue | ListValue) else save_and_restore
    keep(run, state, editor)
    return editor.fix(f"Save and restore `{state.name}`")


def _keep_tensors(run: Run, state: State, editor: Editor) -> None:
    """For an average that is a plain dict or list of tensors."""
    store = store_with_room(run, editor)
    if not store.takes_values or not is_filled(run, state.value):
        raise NoFixError(
            f"`{state.name}` may not have its tensors yet on a resume, or the checkpoint takes only objects"
        )

    def put(code: str, data: str, at: cst.CSTNode) -> str:
        return copying(state.value, code, data, lambda wanted: editor.fresh_name(wanted, at))

    made = next(event for event in run.timeline.events(Kind.ASSIGN) if event.value is state.value)
    ready = max([made, *filter(run.before, run.timeline.about(state.value, Kind.STORE))], key=lambda event: event.time)
    restore = Restore((plain_name(state.name),), put, Courier.of(run, editor, state.value), ready)
    keep_by_hand(run, state, editor, store, lambda code, _site: code, restore)


def save_and_restore(run: Run, state: State, editor: Editor) -> None:
    """For an object that has `state_dict`, or can be given one."""
    value = holder_of_state(run, editor, state)
    store = store_for_state(run)
    is_new = value is None
    if value is None:
        add_state_methods(run, state, editor)
        value = state.value
    else:
        unwrapped = unwrap_scheduler(run, state, editor)
        loads = store.readers if store else [root.event for root in run.loaded if isinstance(root, Loaded)]
        for each in _namesakes(run, state):
            Needs(run, editor).loadable_state(each, loads, unwrapped)
    courier = Courier.of(run, editor, value)
    if store is None or store.is_live:
        part_of(state, None)
        if hand_over(run, editor, store, value):
            return
    store = store or side_store(run, editor)
    if state.role in ("optimizer", "ema"):
        Needs(run, editor).tensors_kept(store.load)
    awaited, keys = awaited_restore(store, state)
    if not keys and _keep_group(run, state, editor, store):
        return
    if awaited and not awaited.place.callee.endswith(".load_state_dict"):
        raise NoFixError(f"`{awaited.place.callee}` restores it, and may expect more than `state_dict()` gives")
    if awaited and awaited.subject is not None and awaited.subject is not state.value:
        courier = Courier.of(run, editor, awaited.subject)  # the copy inside an average
    elif awaited and (wrapper := passing_wrapper(awaited)):
        courier = Courier.of(run, editor, wrapper)
    if state.role in ("optimizer", "ema"):
        require_unsharded(run, editor, state)
    if courier.fill_unused([Spot.of(save) for save in store.saves], "state_dict", lambda name: _fits(state, name)):
        return  # If the restore is missing too, that is the next finding.
    new = keys or (store.free_key(editor, _key_for(store, state)),)
    part = part_of(state, awaited.place.callee if awaited else None)
    saved = add_to_saves(editor, store, new, courier, lambda code, _site: f"{code}{part}.state_dict()", awaited)
    require_alike(run, editor, state, saved)
    if not keys:
        absence = Absence.EMPTY if state.role == "scaler" else Absence.after_saving(saved)
        _restore(editor, store, state, Restore(new, _loading(part), courier, readiness(run, value), absence))
    is_known = keys or state.model or state.defines("state_dict") or value is not state.value
    if not is_known and state.role != "optimizer":
        editor.doubt(
            f"the new `state_dict` holds only the attributes of `{state.name}` that training is seen to change"
            if is_new
            else f"the class of `{state.name}` is not in sight, and may have no `state_dict`"
        )


def restore_saved(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    """The fix for an object that the checkpoint holds already."""
    state = state_of(hazard)
    read = {*run.resume_saves, *(save for store in stores(run) for save in store.saves)}
    if not any(entry.keys and save in read for save, entry in state.saves):
        return _restore_from_own_file(run, state, editor) or keep_state(run, hazard, editor)
    for each in {saved_entry(run, each)[1].keys: each for each in (*_namesakes(run, state), state)}.values():
        _restore_entry(run, each, editor)
    return editor.fix(f"Restore `{state.name}`")


def _restore_entry(run: Run, state: State, editor: Editor) -> None:
    save, entry = saved_entry(run, state)
    store = store_of(run, save)
    assert isinstance(entry.value, Snapshot)
    owner, callee = entry.value.owner, entry.value.event.place.callee
    restores = (event for event in run.timeline.trace.events if event.kind is Kind.RESTORE and event.subject is owner)
    if any(run.before(event) and asks_for_a_key(run, event) for event in restores):
        raise NoFixError("the script does restore it, but only if the checkpoint has a key that no save writes")
    if store.is_live:
        add_to_template(run, editor, store, owner, entry.keys)
        return
    if not (callee.endswith(".state_dict") or "live" in save.traits):
        raise NoFixError(f"it is saved through `{callee}`, which `load_state_dict` may not undo")
    part = part_of(state, callee)
    if state.role in ("model", "ema") and not part and owner is state.value:
        require_same_wrapping(run, owner, entry.value.event.place)
    absence = Absence.EMPTY if state.role == "scaler" else store.absence_of(entry.keys)
    courier = Courier.of(run, editor, owner)
    _restore(editor, store, state, Restore(entry.keys, _loading(part), courier, readiness(run, owner), absence))


def _restore_from_own_file(run: Run, state: State, editor: Editor) -> Fix | None:
    """None if its file is not written along with one that the resume reads, as an export of the best model is not."""
    for save, entry in state.saves:
        snapshot = entry.value
        if entry.keys or not isinstance(snapshot, Snapshot) or not (found := sibling_load(run, editor, save)):
            continue
        (restore, code), ready = found, readiness(run, state.value)
        target = guarded_reference(run, state.value, restore)
        is_late = ready and ready.time > restore.time
        if target is None or is_late or snapshot.event.place.callee != f"{state.name}.state_dict":
            raise NoFixError(f"`{state.name}` is not at hand where the other files are read")
        editor.insert_after(restore.place.location, guarded(f"{target.code}.load_state_dict({code})", target.test))
        return editor.fix(f"Restore `{state.name}`")
    return None


def saved_entry(run: Run, state: State) -> tuple[Event, Entry]:
    """The entry that is the object's state and nothing else."""
    found = [
        (save, entry)
        for save, entry in state.saves
        if entry.keys and isinstance(entry.value, Snapshot) and entry.value.owner in state.members
    ]
    found = [pair for pair in found if pair[0] in run.resume_saves] or found
    if not found:
        raise NoFixError(f"the state of `{state.name}` is saved as part of something else, not as an entry of its own")
    return min(found, key=lambda pair: (not run.inside(pair[0]), len(pair[1].keys)))


def _loading(part: str) -> Putter:
    return lambda code, data, _at: f"{code}{part}.load_state_dict({data})"


def keep_by_hand(run: Run, state: State, editor: Editor, store: Store, take: Taker, restore: Restore) -> None:
    """Save and restore what has no `state_dict`. `restore.keys` is the key that it would like."""
    awaited, keys = awaited_restore(store, state)
    keys = keys or (store.free_key(editor, str(restore.keys[0])),)
    saved = add_to_saves(editor, store, keys, restore.courier, take, awaited)
    require_alike(run, editor, state, saved)
    if not awaited:
        add_restore(editor, store, replace(restore, keys=keys, absence=Absence.after_saving(saved)))


def awaited_restore(store: Store, state: State) -> tuple[Event | None, Keys]:
    """The restore that is there already, and the key that it would read if only a save wrote it."""
    run = store.run
    for event in run.timeline.trace.events:
        if event.kind is Kind.RESTORE and event.subject in state.members and run.before(event) and event.value:
            for _, value in run.timeline.branches(event.value, event.guard):
                origin = run.checkpoints.origin(value)
                if origin and origin.root in run.loaded and _is_free(store, origin.keys):
                    return event, origin.keys
    return None, ()


def _is_free(store: Store, keys: Keys) -> bool:
    written = {entry.keys[: len(keys)] for save in store.saves for entry in save.entries}
    return bool(keys) and all(isinstance(key, str) for key in keys) and keys not in written


def _restore(editor: Editor, store: Store, state: State, restore: Restore) -> None:
    if state.role in ("optimizer", "scheduler"):
        require_same_shape(store.run, state)
    found, courier, key = anchors(editor, store), restore.courier, restore.keys[-1]
    assert courier is not None
    spots = [anchor.spot for anchor in found]
    if courier.fill_unused(spots, "load_state_dict", lambda name: name == key or _fits(state, name)):
        return
    by_keyword = next(filter(None, (_restores_keywords(editor, store, anchor.event) for anchor in found)), None)
    if by_keyword and len(restore.keys) == 1 and str(key).isidentifier():
        courier.pass_as(str(key), by_keyword, courier.bring(by_keyword))
        return
    require_alike(store.run, editor, state, [add_restore(editor, store, restore)])


def _restores_keywords(editor: Editor, store: Store, restore: Event) -> Spot | None:
    """The call of a helper that restores each of its `**keywords` from the entry of that name, if there is one."""
    frame = restore.place.frame
    keywords = frame.function.node.params.star_kwarg if frame.function else None
    if restore.kind is not Kind.RESTORE or frame.function is None or keywords is None or not frame.caller:
        return None
    given = frame.cells[keywords.name.value].writes[0].value
    keys = [origin.keys[0] for origin in store.run.checkpoints.origins(restore.value) if origin.keys]
    if not isinstance(given, DictValue) or not any(key in given.entries for key in keys):
        return None
    function = definition(editor, frame.function)
    view = editor.view(function)
    for tests in (conjuncts(branch.test) for branch in view.walk(function, cst.If)):
        # `if name in checkpoint and value is not None`, so older checkpoints still load.
        if len(tests) == 2 and compared(view, tests[0], cst.In) and compared(view, tests[1], cst.IsNot, "None"):
            return Spot(frame.caller, frame.entered, restore.guard)
    return None


def _fits(state: State, parameter: str) -> bool:
    return parameter == plain_name(state.name) or _ROLE_WORDS.get(state.role, " ") in parameter.lower()


def _key_for(store: Store, state: State) -> str:
    name = plain_name(state.name) if state.value in store.run.timeline.trace.names else state.role
    keys = [entry.keys[0] for entry in store.saves[0].entries if entry.keys and isinstance(entry.value, Snapshot)]
    return f"{name}_state_dict" if keys and all(str(key).endswith("_state_dict") for key in keys) else name


def _namesakes(run: Run, state: State) -> list[State]:
    """It and the others that one finding stands for, since their messages read alike."""
    looks = state.name, state.saved, state.restored
    alike = (each for each in run.with_role(state.role) if (each.name, each.saved, each.restored) == looks)
    return [each for each in alike if run.timeline.possible(each.built_guard, state.built_guard)]


def _keep_group(run: Run, state: State, editor: Editor, store: Store) -> bool:
    """Give the container that holds just these objects one entry. Tells whether there is such a container."""
    states = _namesakes(run, state)
    if len(states) < 2 or not all(each.model or each.defines("state_dict") for each in states):
        return False
    for made in filter(run.before, run.timeline.events(Kind.ASSIGN)):
        group = made.value
        if isinstance(group, DictValue | ListValue) and set(group.parts()) == {each.value for each in states}:
            break
    else:
        return False
    is_dict = isinstance(group, DictValue)

    def take(code: str, _site: Site) -> str:
        if is_dict:
            return f"{{name: each.state_dict() for name, each in {code}.items()}}"
        return f"[each.state_dict() for each in {code}]"

    def put(code: str, data: str, at: cst.CSTNode) -> str:
        key, saved = editor.fresh_name("name" if is_dict else "index", at), editor.fresh_name("saved", at)
        pairs = f"{data}.items()" if is_dict else f"enumerate({data})"
        return f"for {key}, {saved} in {pairs}:\n    {code}[{key}].load_state_dict({saved})"

    keys, courier = (store.free_key(editor, plain_name(made.place.code)),), Courier.of(run, editor, group)
    absence = Absence.after_saving(add_to_saves(editor, store, keys, courier, take))
    ready = max([made, *(getattr(each.value, "built", made) for each in states)], key=lambda event: event.time)
    add_restore(editor, store, Restore(keys, put, courier, ready, absence))
    return True
