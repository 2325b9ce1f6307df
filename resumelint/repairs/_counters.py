"""Saving a counter or a best score, and assigning it on a resume."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import libcst as cst

from resumelint.analysis.facts.counters import Counter
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Entry, Event, Frame, Kind
from resumelint.analysis.values import Cell, Const, DictValue
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.repairs._passing import Courier, Finder, Spot, cell_finder, plain_name
from resumelint.repairs._reach import Reference, expression_for
from resumelint.repairs._restoring import Anchor, anchors, common_block, guarded
from resumelint.repairs._saving import Taker, add_to_saves
from resumelint.repairs._store import Keys, Store, item_code, key_code, stores


@dataclass
class Stored:
    """Where a checkpoint holds a number."""

    store: Store
    keys: Keys
    shift: int = 0
    """What has to be added to it."""
    is_sure: bool = False
    """Every checkpoint has it, older ones too."""
    may_be_none: bool = False
    is_awaited: bool = False
    """The resume reads it already."""

    def value(self, checkpoint: str) -> str:
        return plus(item_code(checkpoint, self.keys), self.shift)

    def assignment(self, target: str, checkpoint: str) -> str:
        mapping, key = item_code(checkpoint, self.keys[:-1]), key_code(self.keys[-1])
        if self.is_sure:
            return f"{target} = {self.value(checkpoint)}"
        if not self.shift and not self.may_be_none:
            return f"{target} = {mapping}.get({key}, {target})"
        test = f"{mapping}.get({key}) is not None" if self.may_be_none else f"{key} in {mapping}"
        return guarded(f"{target} = {self.value(checkpoint)}", test)


def plus(code: str, number: int) -> str:
    return f"{code} {'+' if number > 0 else '-'} {abs(number)}" if number else code


def already_stored(counter: Counter, shift: Callable[[Event, Entry], int | None]) -> Stored | None:
    """An entry that gives the number, by the same sum in every save that the loop makes."""
    for store in stores(counter.run):
        by_keys: dict[Keys, set[int | None]] = {}
        for save, entry in counter.saves:
            if save in store.saves and entry.keys and counter.run.inside(save):
                by_keys.setdefault(entry.keys, set()).add(shift(save, entry))
        own = [entry for _, entry in counter.saves]
        for save in filter(counter.run.inside, store.saves):
            for entry in save.entries:
                if entry.keys in by_keys and entry not in own:
                    by_keys[entry.keys].add(None)  # such as "best" in place of a number
        for keys, shifts in by_keys.items():
            if len(shifts) == 1 and (only := shifts.pop()) is not None and isinstance(keys[-1], str):
                return Stored(store, keys, only, store.always_holds(keys))
    return None


def newly_stored(editor: Editor, counter: Counter, name: str, find: Finder, take: Taker) -> Stored:
    run = counter.run
    store = next((each for each in stores(run) if not each.is_live and any(map(run.inside, each.saves))), None)
    if store is None:
        raise NoFixError("the checkpoint is no dict that could take another entry")
    awaited = _awaited_keys(counter, store)
    keys = awaited or (store.free_key(plain_name(name)),)
    references = add_to_saves(editor, store, keys, Courier(editor, find), take)
    return Stored(store, keys, may_be_none=any(each.optional for each in references), is_awaited=bool(awaited))


def _awaited_keys(counter: Counter, store: Store) -> Keys:
    """The key that the resume would take it from, if only a save wrote it."""
    run = counter.run
    for write in (write for cell in counter.start_cells for write in cell.writes if run.before(write) and write.value):
        for _, value in run.scene.vm.options(write.value or Const(None), write.guard):
            origin = run.checkpoints.origin(value)
            if origin and origin.root is store.root and origin.keys and run.checkpoints.lacks(origin):
                return origin.keys
    return ()


def assignable(run: Run, cell: Cell) -> Finder:
    """Finds the cell where an assignment would write it, and not make a new local variable."""

    def find(spot: Spot) -> Reference | None:
        frame = spot.place.frame
        is_foreign = isinstance(cell.owner, Frame) and frame.shared.get(cell.name, frame) is not cell.owner
        return None if is_foreign else cell_finder(run, cell)(spot)

    return find


def assign_on_resume(editor: Editor, stored: Stored, find: Finder, first: Event | None) -> None:
    """Assign the stored number to what `find` names. `first` is the assignment that gives it its first value."""
    store = stored.store
    if stored.is_awaited:
        return
    if store.is_live:
        _read_from_template(editor, stored, find, first)
        return
    candidates = anchors(editor, store, last=True)
    for anchor in candidates:
        if target := find(anchor.spot):
            _put_first(editor, first, anchor.spot, anchor.statement)
            anchor.insert(editor, stored.assignment(target.code, anchor.mapping(editor, store)))
            return
    for anchor in candidates:
        call = next((spot for spot in list(anchor.spot.outward())[1:2] if find(spot)), None)
        if call and (target := find(call)):
            _put_first(editor, first, call, editor.statement(call.place.location))
            _hand_back(editor, stored, anchor, call, target.code)
            return
    raise NoFixError("the variable is out of reach where the checkpoint is read")


def _put_first(editor: Editor, first: Event | None, resume: Spot, statement: cst.CSTNode) -> None:
    """A first value that is assigned after the resume would undo it, so it moves up."""
    if first is None or first.time < resume.time:
        return
    if first.place.frame is not resume.place.frame:
        raise NoFixError("the first value is assigned in another function, after the resume")
    view, initial = editor.view(statement), editor.statement(first.place.location)
    if not isinstance(first.value, Const) and not _is_literal(view.code(initial)):
        raise NoFixError("the first value may depend on what the resume does")
    block = common_block(view, initial, view.statement(statement))
    if view.block(initial) is not block:
        raise NoFixError("the first value is assigned on a condition")
    editor.move(initial, before=statement)


def _is_literal(assignment: str) -> bool:
    value = assignment.rpartition("=")[2].strip().lstrip("-").lower()
    return value.endswith((".inf", 'inf")', "inf')")) or value[:1].isdigit()


def _read_from_template(editor: Editor, stored: Stored, find: Finder, first: Event | None) -> None:
    """The library has put the number into the dict that it was given."""
    run, load = stored.store.run, stored.store.load
    assert load is not None
    template = next((entry.container for entry in load.entries if entry.keys == stored.keys), None)
    spot = Spot.of(load)
    mapping = expression_for(run, template, load.place, load.time, load.guard) if template else None
    target = find(spot)
    if not isinstance(template, DictValue) or mapping is None or target is None or len(stored.keys) > 1:
        raise NoFixError("the dict that is filled lacks the entry")
    statement = editor.statement(load.place.location)
    _put_first(editor, first, spot, statement)
    editor.insert_after(statement, f"{target.code} = {stored.value(mapping)}")


def _hand_back(editor: Editor, stored: Stored, anchor: Anchor, call: Spot, target: str) -> None:
    """Get the number out of the helper that reads the checkpoint."""
    run, frame = stored.store.run, anchor.spot.place.frame
    statement = editor.statement(call.place.location)
    node = editor.find(call.place.location, cst.Call)
    results = [value for guard, result in frame.returns for value in run.scene.values(result, guard)]
    origins = [run.checkpoints.origin(value) for value in results]
    is_dropped = isinstance(statement, cst.Expr) and statement.value is node
    if is_dropped and origins and all(origin and origin.keys == stored.keys for origin in origins):
        editor.assign_result(node, target)
        if stored.shift:
            editor.embed(node, plus("$", stored.shift))
        return
    function = _private_helper(editor, frame, call)
    name = editor.fresh_name(plain_name(target), function.body)
    editor.add_parameter(function, name, {node: target}, default=None)
    anchor.insert(editor, stored.assignment(name, anchor.mapping(editor, stored.store)))
    editor.append_result(function, name, {node: target})


def _private_helper(editor: Editor, frame: Frame, call: Spot) -> cst.FunctionDef:
    """The function, if this call is its only use: another caller would not expect a further result."""
    function = frame.function
    if function is None or function.owner or function.decorators or frame.file is not call.place.frame.file:
        raise NoFixError("the helper may have other callers")
    node = editor.find(function.piece.location(function.node), cst.FunctionDef)
    if len(editor.view(node).names.uses_of(function.name)) != 2:
        raise NoFixError("the helper has other callers")
    return node


def first_assignment(run: Run, cell: Cell | None) -> Event | None:
    """The last assignment before the loop."""
    writes = [write for write in cell.writes if run.before(write) and write.kind is Kind.ASSIGN] if cell else []
    return next((write for write in reversed(writes) if run.scene.possible(write.guard, run.resuming)), None)
