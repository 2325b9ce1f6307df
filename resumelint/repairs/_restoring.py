"""Finding the point in a resume at which one more entry is read back, and putting the code there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.repairs._anchors import Anchor, anchors
from resumelint.repairs._naming import Reference
from resumelint.repairs._other_uses import new_groups
from resumelint.repairs._passing import Courier
from resumelint.repairs._returning import carry
from resumelint.repairs._sites import Spot, side_by_side, statement_at
from resumelint.repairs._store import Absence, Store, Stored
from resumelint.repairs._syntax import Keys, guarded, item_code, key_code, plain_name
from resumelint.run.run import Run
from resumelint.run.states import contents
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Object, Value, descendants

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
    absence: Absence = Absence.NO_KEY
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
    anchor.insert(editor, guarded(code, target.test, restore.absence.test(checkpoint, restore.keys)))
    return target


def _restore_later(editor: Editor, store: Store, restore: Restore, candidates: list[Anchor]) -> Reference:
    """Keep the entry in a variable until the object exists, since the checkpoint is only there on a resume."""
    steps = list(Spot.of(restore.after).outward()) if restore.after else []
    for anchor in (each for each in candidates if not isinstance(each.statement, cst.Return)):
        ready = next((spot for spot in steps if spot.place.frame is anchor.spot.place.frame), None)
        if ready and (found := _before_training(editor, store, restore, ready, anchor.statement)):
            target, (first, built, loop) = found
            if built is loop:
                continue
            name = editor.fresh_name(_state_name(restore), first)
            if first is not anchor.statement:
                editor.insert_before(first, f"{name} = None")
            mapping = item_code(anchor.mapping(editor, store), restore.keys[:-1])
            anchor.insert(editor, f"{name} = {mapping}.get({key_code(restore.keys[-1])})")
            return _put_after(editor, built, restore, target, name)
    # The checkpoint is read in another function than the one that makes the object.
    for ready in steps:
        if found := _before_training(editor, store, restore, ready):
            target, (built, loop) = found
            if built is loop:
                break
            name = carry(editor, Stored(store, restore.keys, annotation="object"), _state_name(restore), "None", ready)
            return _put_after(editor, built, restore, target, name)
    raise NoFixError("at no point before training are both the loaded checkpoint and the finished object at hand")


def _before_training(
    editor: Editor, store: Store, restore: Restore, ready: Spot, *others: Statement
) -> tuple[Reference, list[Statement]] | None:
    """Where one function finishes the object and then trains: its name there, and those statements side by side."""
    training = Spot.before(store.run.loop).within(ready.place.frame)
    target = restore.courier.find(training) if restore.courier and training else Reference("")
    if training is None or target is None:
        return None
    return target, side_by_side(editor, *others, *(statement_at(editor, spot.place) for spot in (ready, training)))


def _put_after(editor: Editor, statement: Statement, restore: Restore, target: Reference, name: str) -> Reference:
    test = name if restore.absence is Absence.EMPTY else f"{name} is not None"
    editor.insert_after(statement, guarded(restore.put(target.code, name, statement), target.test, test))
    return target


def _state_name(restore: Restore) -> str:
    return plain_name(str(restore.keys[-1])).lower().removesuffix("_state_dict").removesuffix("_state") + "_state"


def readiness(run: Run, value: Value) -> Event | None:
    """The last step in making the object: building it, preparing it, or what else would spoil its restored state."""
    if not isinstance(value, Object):
        return None
    steps = run.timeline.about(value, Kind.PREPARE)
    if run.roles.of.get(value) == "optimizer":
        steps += [event for event in _upsets(run, value) if run.timeline.possible(event.guard, run.resuming)]
    return max([value.built, *filter(run.before, steps)], key=lambda event: event.time)


def _upsets(run: Run, optimizer: Value) -> Iterator[Event]:
    """What works the rate out anew, and so would decay a restored one twice; what adds weights, or moves them."""
    yield from new_groups(run, optimizer)
    yield from (move for move in run.timeline.notes("moved") if move.subject and run.roles.is_trained(move.subject))
    for scheduler in run.with_role("scheduler"):
        if isinstance(value := scheduler.value, Object) and any(optimizer in contents(arg) for arg in value.args):
            yield from run.timeline.about(value, Kind.STEP)
            if scheduler.has("sets-rate") and scheduler.argument("last_epoch") is None:
                yield value.built
    for store in run.timeline.events(Kind.STORE):
        if store.name == "lr" and store.value and optimizer in descendants(store.value):
            yield store
