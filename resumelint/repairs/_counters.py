"""Saving a counter or a best score, and assigning it on a resume."""

import re
from collections.abc import Callable
from functools import partial

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.expressions import plain_number
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs._anchors import Anchor, anchors
from resumelint.repairs._arguments import passed_for
from resumelint.repairs._naming import Finder, cell_expression, code_for
from resumelint.repairs._passing import Courier
from resumelint.repairs._returning import carry, hand_back
from resumelint.repairs._saving import Taker, add_to_saves
from resumelint.repairs._side_files import side_store
from resumelint.repairs._sites import Spot, side_by_side, statement_at
from resumelint.repairs._store import Absence, Store, Stored, stores
from resumelint.repairs._syntax import (
    Keys,
    assigned_to,
    definition,
    hoist,
    item_code,
    last_statement,
    plain_name,
    plus,
    value_assigned,
)
from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.trace.events import Entry, Event, Frame, Kind
from resumelint.trace.values import Cell, Const, DictValue, Object, Term, constant

Target = Callable[[Spot], str | None]
"""Gives the code that can be assigned to at a spot."""


def already_stored(run: Run, counter: Counter, shift: Callable[[Event, Entry], int | None]) -> Stored | None:
    """An entry that gives the number, by the same sum in every save that the loop makes."""
    for store in stores(run):
        by_keys: dict[Keys, set[int | None]] = {}
        for save, entry in counter.saves:
            if save in store.saves and entry.keys and run.inside(save):
                by_keys.setdefault(entry.keys, set()).add(shift(save, entry))
        own = [entry for _, entry in counter.saves]
        for save in filter(run.inside, store.saves):
            for entry in save.entries:
                if entry.keys in by_keys and entry not in own:
                    by_keys[entry.keys].add(None)  # such as "best" in place of a number
        for keys, shifts in by_keys.items():
            if len(shifts) == 1 and (only := shifts.pop()) is not None and isinstance(keys[-1], str):
                is_sure = store.absence_of(keys) is Absence.NEVER
                return Stored(store, keys, only, Absence.NEVER if is_sure else Absence.NO_KEY)
    return None


def newly_stored(run: Run, editor: Editor, counter: Counter, name: str, find: Finder, take: Taker) -> Stored:
    usable = (each for each in stores(run) if each.takes_values)
    store = next((each for each in usable if any(map(run.inside, each.saves))), None) or side_store(run, editor)
    awaited, added = awaited_entry(run, counter, store)
    keys = awaited or (store.free_key(editor, plain_name(name)),)
    references = add_to_saves(editor, store, keys, Courier(editor, find), lambda *at: plus(take(*at), -added))
    return Stored(store, keys, absence=Absence.after_saving(references), is_awaited=bool(awaited))


def finish(editor: Editor, counter: Counter, stored: Stored) -> Fix:
    stored.store.doubt_if_delegated(editor)
    return editor.fix(f"Resume `{counter.name}` from the checkpoint")


def awaited_entry(run: Run, counter: Counter, store: Store) -> tuple[Keys, int]:
    """The key that the resume would take it from, if only a save wrote it; and what the resume would add."""
    for write in (write for cell in counter.start_cells for write in cell.writes if run.before(write)):
        number, added = write.value or Const(None), 0
        if isinstance(number, Term) and number.op == "+" and constant(number.args[1]) == 1 and counter.role != "best":
            number, added = number.args[0], 1
        for _, value in run.timeline.branches(number, write.guard):
            origin = run.checkpoints.origin(value)
            if origin and origin.root is store.root and origin.keys and run.checkpoints.lacks(origin):
                return origin.keys, added
    return (), 0


def assignable(run: Run, cell: Cell, spot: Spot) -> str | None:
    """Code for the cell where an assignment would write it, and not make a new local variable."""
    frame = spot.place.frame
    is_foreign = isinstance(cell.owner, Frame) and frame.shared.get(cell.name, frame) is not cell.owner
    return None if is_foreign else cell_expression(run, cell, spot)


def resume_cell(editor: Editor, stored: Stored, cell: Cell) -> None:
    """Give a variable the stored number on a resume. For a parameter, that is the variable which its caller passes."""
    run = stored.store.run
    while isinstance(frame := cell.owner, Frame) and sum(map(run.before, cell.writes)) == 1:
        given = passed_for(frame, cell.name)
        passed = given.frame.cells.get(given.node.value) if given and isinstance(given.node, cst.Name) else None
        if passed is None or any(anchor.spot.within(frame) for anchor in anchors(editor, stored.store)):
            break
        cell = passed
    assign_on_resume(editor, stored, partial(assignable, run, cell), _first_assignment(run, cell))


def assign_on_resume(editor: Editor, stored: Stored, find: Target, first: Event | None) -> None:
    """Assign the stored number to what `find` names. `first` is the assignment that gives it its first value."""
    store = stored.store
    if stored.is_awaited:
        return
    if store.fills(stored.keys) or not store.takes_values:
        _read_from_template(editor, stored, find, first)
        return
    candidates = anchors(editor, store, last=True)
    for anchor in candidates:
        if (target := find(anchor.spot)) and _can_come_first(first, anchor.spot):
            _put_first(editor, first, anchor.spot, anchor.statement)
            anchor.assign(editor, stored, target)
            return
    if first and any(_mends_result(editor, stored, anchor, first) for anchor in candidates):
        return
    if first and any(_sets_on_new_object(editor, stored, anchor, first) for anchor in candidates):
        return
    for anchor in candidates:
        for call in list(anchor.spot.outward())[1:]:
            if (target := find(call)) and _can_come_first(first, call):
                _put_first(editor, first, call, editor.statement(call.place.location))
                hand_back(editor, stored, anchor, call, target, _first_value(editor, first)[1] or "None")
                return
    node, initial = _first_value(editor, first)
    if first is None or node is None or not initial:
        raise NoFixError("the variable is out of reach where the checkpoint is read")
    editor.replace(node, carry(editor, stored, f"initial_{plain_name(first.place.code)}", initial, Spot.of(first)))


def _can_come_first(first: Event | None, resume: Spot) -> bool:
    return first is None or first.time < resume.time or first.place.frame is resume.place.frame


def _mends_result(editor: Editor, stored: Stored, anchor: Anchor, first: Event) -> bool:
    """Where the helper that reads the checkpoint returns the first value, make it return the stored one."""
    result, frame = _returned_for(editor, anchor, first), anchor.spot.place.frame
    if isinstance(result, cst.Name) and result.value in frame.cells:
        resume_cell(editor, stored, frame.cells[result.value])
        return True
    if result is None or not anchor.checkpoint or not plain_number(result):
        return False
    if editor.view(result).block(result) is not editor.view(result).block(anchor.statement):
        return False
    editor.replace(result, stored.value_or(anchor.checkpoint, editor.code(result)))
    return True


def _sets_on_new_object(editor: Editor, stored: Stored, anchor: Anchor, first: Event) -> bool:
    """Assign the field of a record that the resume builds, as in `return Progress(epoch=ckpt["epoch"])`."""
    owner = first.cell.owner if first.cell else None
    if first.cell is None or not isinstance(owner, Object | DictValue) or not anchor.checkpoint:
        return False
    made = Spot.of(owner.built) if isinstance(owner, Object) else Spot(owner.place, first.time, first.guard)
    is_resumed = stored.store.run.timeline.follows(made.guard, anchor.spot.guard)
    if made.place.frame is not anchor.spot.place.frame or not is_resumed:
        return False
    node = editor.find(made.place.location, cst.BaseExpression)
    statement, target = editor.statement(node), assigned_to(editor, node)
    if target is None and not isinstance(editor.view(node).parent(node), cst.Return):
        return False
    kind = owner.cls.node.name.value if isinstance(owner, Object) and owner.cls else "state"
    name = editor.code(target) if target else hoist(editor, node, re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind).lower())
    field = f"{name}.{first.cell.name}" if isinstance(owner, Object) else item_code(name, (first.cell.name,))
    Anchor(anchor.event, made, statement, anchor.checkpoint).insert(editor, stored.assignment(field, anchor.checkpoint))
    return True


def _put_first(editor: Editor, first: Event | None, resume: Spot, statement: Statement) -> None:
    """A first value that is assigned after the resume would undo it, so it moves up."""
    if first is None or first.time < resume.time:
        return
    if first.place.frame is not resume.place.frame:
        raise NoFixError("the first value is assigned in another function, after the resume")
    initial = editor.statement(first.place.location)
    if not isinstance(first.value, Const) and not _first_value(editor, first)[1]:
        raise NoFixError("the first value may depend on what the resume does")
    if side_by_side(editor, initial, statement)[0] is not initial:
        raise NoFixError("the first value is assigned on a condition")
    editor.move(initial, before=statement)


def _first_value(editor: Editor, first: Event | None) -> tuple[cst.BaseExpression | None, str]:
    """The expression that is assigned; and if it is a plain number, code for it that needs no import."""
    if first is None or not isinstance(first.place.statement, cst.Assign | cst.AnnAssign):
        return None, ""
    target = editor.find(first.place.location, cst.BaseExpression)
    value = value_assigned(editor.view(target), target)
    is_shared = len(getattr(first.place.statement, "targets", ())) > 1
    return None if is_shared else value, plain_number(value) if value else ""


def _read_from_template(editor: Editor, stored: Stored, find: Target, first: Event | None) -> None:
    """The library has put the number into the dict that it was given."""
    run, load = stored.store.run, stored.store.load
    assert load is not None
    template = next((entry.container for entry in load.entries if entry.keys == stored.keys), None)
    spot, mapping = Spot.of(load), code_for(run, template, load)
    if mapping is None or len(stored.keys) > 1:
        raise NoFixError("the dict that is filled lacks the entry")
    if (target := find(spot)) is None:
        raise NoFixError("the variable is out of reach where the checkpoint is read")
    statement = editor.statement(load.place.location)
    _put_first(editor, first, spot, statement)
    editor.insert_after(statement, f"{target} = {stored.value(mapping)}")


def _first_assignment(run: Run, cell: Cell) -> Event | None:
    """The last assignment before the loop."""
    writes = [write for write in cell.writes if run.before(write) and write.kind is Kind.ASSIGN]
    return next((write for write in reversed(writes) if run.timeline.possible(write.guard, run.resuming)), None)


def _returned_for(editor: Editor, anchor: Anchor, write: Event) -> cst.BaseExpression | None:
    """Where an assignment takes its value from the helper that reads the checkpoint: that part of the last `return`."""
    frame = anchor.spot.place.frame
    if frame.caller is None or frame.caller.statement is not write.place.statement:
        return None
    statement, last = statement_at(editor, frame.caller), last_statement(editor, definition(editor, frame.function))
    if not isinstance(statement, cst.Assign) or not isinstance(last, cst.Return) or len(statement.targets) != 1:
        return None
    if statement.value is not editor.find(frame.caller.location, cst.Call):
        return None
    targets, results = statement.targets[0].target, last.value
    if not isinstance(targets, cst.Tuple):
        return results
    if not isinstance(results, cst.Tuple) or len(results.elements) != len(targets.elements):
        return None
    pairs = zip(targets.elements, results.elements, strict=True)
    return next((result.value for target, result in pairs if editor.code(target.value) == write.place.code), None)
