"""Finding the point in a resume at which one more entry is read back, and putting the code there."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._anchors import Anchor, anchors, common_block, guarded
from resumelint.repairs._carrying import carry
from resumelint.repairs._passing import Courier, Spot, plain_name
from resumelint.repairs._reach import Reference
from resumelint.repairs._store import Keys, Store, item_code, key_code
from resumelint.repairs._stored import Stored
from resumelint.trace.events import Event

Putter = Callable[[str, str, cst.CSTNode], str]
"""Given the code for the object and for what was stored, and where it will stand: the code that puts it back."""


@dataclass
class Restore:
    """How one entry is put back."""

    keys: Keys
    put: Putter
    courier: Courier | None = None
    after: Event | None = None
    """The last event that has to come first, such as building the object."""
    test: str = "in"
    """How an entry that is not there shows: it is not `in` the checkpoint, is `none`, is `empty`, or `never`."""
    last: bool = False


def add_restore(editor: Editor, store: Store, restore: Restore) -> Reference:
    """Read the entry back on a resume. Gives the reference through which it is restored."""
    candidates = anchors(editor, store, restore.last)
    courier, after = restore.courier, restore.after
    in_time = [anchor for anchor in candidates if after is None or after.time <= anchor.event.time]
    distances = [(courier.distance(anchor.spot) if courier else 0, anchor) for anchor in in_time]
    near = [(distance, anchor) for distance, anchor in distances if distance is not None]
    if not near:
        return _restore_later(editor, store, restore, candidates)
    anchor = min(near, key=lambda pair: pair[0])[1]
    target = courier.bring(anchor.spot) if courier else Reference("")
    checkpoint = anchor.mapping(editor, store)
    code = restore.put(target.code, item_code(checkpoint, restore.keys), anchor.statement)
    anchor.insert(editor, guarded(code, target.test, _has_entry(checkpoint, restore)))
    return target


def _has_entry(checkpoint: str, restore: Restore) -> str:
    mapping, key = item_code(checkpoint, restore.keys[:-1]), key_code(restore.keys[-1])
    tests = {"in": f"{key} in {mapping}", "none": f"{mapping}.get({key}) is not None", "empty": f"{mapping}.get({key})"}
    return tests.get(restore.test, "")


def _restore_later(editor: Editor, store: Store, restore: Restore, candidates: list[Anchor]) -> Reference:
    """Keep the entry in a variable until the object exists, since the checkpoint is only there on a resume."""
    run = store.run
    for anchor in candidates:
        frame = anchor.spot.place.frame
        ready = Spot.of(restore.after).within(frame) if restore.after else None
        training = Spot(run.loop.place, run.loop.start, run.loop.guard).within(frame)
        if ready is None or training is None or isinstance(anchor.statement, cst.Return):
            continue
        target = restore.courier.find(training) if restore.courier else Reference("")
        view = editor.view(anchor.statement)
        built, loop = (editor.statement(spot.place.location) for spot in (ready, training))
        block = common_block(view, anchor.statement, built, loop)
        first, second = view.statement_in(block, anchor.statement), view.statement_in(block, built)
        if target is None or second is view.statement_in(block, loop):
            continue
        name = editor.fresh_name(_state_name(restore), first)
        if first is not anchor.statement:
            editor.insert_before(first, f"{name} = None")
        mapping = item_code(anchor.mapping(editor, store), restore.keys[:-1])
        anchor.insert(editor, f"{name} = {mapping}.get({key_code(restore.keys[-1])})")
        test = name if restore.test == "empty" else f"{name} is not None"
        editor.insert_after(second, guarded(restore.put(target.code, name, second), target.test, test))
        return target
    return _restore_elsewhere(editor, store, restore)


def _restore_elsewhere(editor: Editor, store: Store, restore: Restore) -> Reference:
    """Carry the entry from the function that reads the checkpoint to the one that makes the object."""
    run = store.run
    for ready in Spot.of(restore.after).outward() if restore.after else ():
        training = Spot(run.loop.place, run.loop.start, run.loop.guard).within(ready.place.frame)
        target = restore.courier.find(training) if restore.courier and training else Reference("")
        if training is None or target is None:
            continue
        view = editor.view(ready.place.location)
        built, loop = (editor.statement(spot.place.location) for spot in (ready, training))
        block = common_block(view, built, loop)
        if (last := view.statement_in(block, built)) is view.statement_in(block, loop):
            break
        name = carry(editor, Stored(store, restore.keys, annotation="object"), _state_name(restore), "None", ready)
        test = name if restore.test == "empty" else f"{name} is not None"
        editor.insert_after(last, guarded(restore.put(target.code, name, last), target.test, test))
        return target
    raise NoFixError("at no point before training are both the loaded checkpoint and the finished object at hand")


def _state_name(restore: Restore) -> str:
    return re.sub("_state(_dict)?$", "", plain_name(str(restore.keys[-1])).lower()) + "_state"
