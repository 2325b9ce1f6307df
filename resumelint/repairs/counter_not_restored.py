"""RSM401: save the counter if need be, and start from it on a resume."""

from __future__ import annotations

from typing import cast

import libcst as cst

from resumelint.checks.rule import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import _counters
from resumelint.repairs._anchors import waits_for_a_key
from resumelint.repairs._carrying import carry
from resumelint.repairs._epochs import is_cut_short, starts_at_zero
from resumelint.repairs._passing import Finder, Spot, cell_finder, cell_reader, plain_name, range_start, value_finder
from resumelint.repairs._reach import Reference, expression_for, paths
from resumelint.repairs._saving import Site
from resumelint.repairs._sites import statement_at
from resumelint.repairs._store import item_code
from resumelint.repairs._stored import Stored, plus
from resumelint.repairs._turns import may_run_empty, require_any_start
from resumelint.run.arithmetic import Sum, sums
from resumelint.run.checkpoints import Origin
from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.run.units import BATCHES, Units
from resumelint.trace.events import Entry, Event
from resumelint.trace.values import Term, constant, is_term


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    counter = hazard.subject
    assert isinstance(counter, Counter)
    if hazard.variant == "stale":
        _refresh_entry(counter, hazard.detail[1], editor)
        return editor.fix(f"Bring `{counter.name}` up to date before it is saved", "safe")
    if hazard.variant in ("offset", "partly"):
        (_add_whole_epochs if hazard.variant == "offset" else _restore_always)(counter, editor)
        return editor.fix(f"Resume `{counter.name}` from the progress", "safe")
    # A range that starts from another counter is put right with that one.
    counter = next(
        (each for each in run.counters if each.role == "counter" and each.cell in counter.start_cells), counter
    )
    if not run.managed:
        loop = statement_at(editor, run.loop.place)
        require_any_start(editor, loop, counter.name)
        if counter.loop is run.loop:
            may_run_empty(editor, loop)
    stored = _stored(counter, editor)
    if not stored.is_awaited and waits_for_a_key(run, (write for cell in counter.start_cells for write in cell.writes)):
        raise NoFixError(f"the script has a restore of `{counter.name}`, which waits for a key that no save writes")
    if counter.cell:
        _counters.resume_cell(editor, stored, counter.cell)
    else:
        _start_range(counter, stored, editor)
    return _counters.finish(editor, counter, stored)


def _add_whole_epochs(counter: Counter, editor: Editor) -> None:
    """The script adds the skipped batches to a count of batches. Start that at the epochs that are done."""
    run, loop = counter.run, counter.run.loop
    loader = next(
        (loader for loader in run.loaders if loader.epoch_loop is loop and counter.loop in loader.spans), None
    )
    if loader is None or counter.cell is None or constant(counter.initial) != 0 or is_cut_short(run, loader):
        raise NoFixError(f"the script restores `{counter.name}` in a way of its own")
    here = Spot(loop.place, loop.start, loop.guard)
    target, loader_state = _counters.assignable(run, counter.cell)(here), value_finder(run, loader.state.value)(here)
    first, is_sized = range_start(loop), any(map(loader.is_length, run.timeline.terms("len")))
    is_from_zero = loop.turn and run.restores_into(loop.turn.first) and starts_at_zero(run, loop.turn.first)
    if (
        not (target and loader_state and first and is_sized and is_from_zero)
        or Units(run, loader).of_counter(counter) != BATCHES
    ):
        raise NoFixError("the number of batches in the earlier epochs is not at hand")
    editor.insert_before(loop.place.head, f"{target.code} = {first} * len({loader_state.code})")


def _restore_always(counter: Counter, editor: Editor) -> None:
    """Take the assignment out of an `if` that compares two settings, where it stands last."""
    run = counter.run
    writes = [
        each for each in (counter.cell.writes if counter.cell else ()) if run.before(each) and run.progress(each.value)
    ]
    if len(writes) != 1 or not is_term(writes[0].value, "*"):
        raise NoFixError(f"the script restores `{counter.name}` in a way of its own")
    statement = editor.statement(writes[0].place.location)
    view = editor.view(statement)
    siblings, test = view.siblings(statement), view.parent(view.block(statement))
    is_last = (
        isinstance(test, cst.If) and not test.orelse and view.statement(test) is test and siblings[-1] is statement
    )
    targets = [view.code(each.targets[0].target) for each in siblings[:-1] if isinstance(each, cst.Assign)]
    # The `if` only puts a cap on one factor, which it compares and which so has a value either way.
    if not is_last or len(siblings) != 2 or not targets or targets[0] not in view.code(test).partition(":\n")[0]:
        raise NoFixError(f"the script restores `{counter.name}` in a way of its own")
    editor.delete(statement)
    editor.insert_after(test, view.code(statement))


def _stored(counter: Counter, editor: Editor) -> Stored:
    run = counter.run
    if found := _counters.already_stored(counter, lambda save, entry: _shift(counter, save, entry)):
        return found
    find = cell_reader(run, counter.cell) if counter.cell else value_finder(run, counter.symbol)
    name = counter.name if counter.cell else f"next_{_word(counter)}"
    # A sum of other numbers than 1 may be numpy's, which `torch.load` refuses.
    is_plain = all(1 in map(constant, change.value.parts()) for change in counter.changes if change.value)

    def take(code: str, site: Site) -> str:
        return plus(code if is_plain else f"int({code})", _owed(counter, site.save))

    return _counters.newly_stored(editor, counter, name, find, take)


def _word(counter: Counter) -> str:
    return "turn" if counter.name == "_" else plain_name(counter.name)


def _is_counted(counter: Counter, save: Event) -> bool:
    return any(change.time < save.time for change in counter.changes)


def _owed(counter: Counter, save: Event) -> int:
    """1 if the turn is over at the save and the counter has yet to advance; -1 if it has, and the turn is not over."""
    run, loop = counter.run, counter.loop
    if save.interrupts:
        return 0
    if loop not in save.loops:
        return 0 if counter.cell else 1
    is_unfinished = any(run.trains_in(inner) for inner in save.loops[save.loops.index(loop) + 1 :])
    if is_unfinished and _is_counted(counter, save):
        return -1
    is_trained = any(update.time < save.time for update in run.updates) and not is_unfinished
    return int(is_trained and not _is_counted(counter, save))


def _shift(counter: Counter, save: Event, entry: Entry) -> int | None:
    """What has to be added to the entry to give the number that the resumed run starts from."""
    totals = [total for _, total in sums(counter.run.timeline, entry.value, entry.guard)]
    if not totals or any(total.single not in counter.symbols for total in totals):
        return None
    if counter.loop not in save.loops:
        is_plain = not is_term(entry.value, "+", "-") or any(entry.value is each.value for each in counter.changes)
        return 0 if is_plain else None
    return _is_counted(counter, save) + _owed(counter, save) - max(total.offset for total in totals)


def _refresh_entry(counter: Counter, entry: Entry, editor: Editor) -> None:
    run = counter.run
    saves = [save for save in run.resume_saves if any(each.container is entry.container for each in save.entries)]
    for save in {save.place.node: save for save in saves}.values():
        find = cell_finder(run, counter.cell) if counter.cell else value_finder(run, counter.symbol)
        value = find(Spot.of(save))
        mapping = entry.container and expression_for(run, entry.container, save.place, save.time, save.guard)
        if value is None or not mapping or not _is_read_as_it_is(counter):
            raise NoFixError("the counter and the dict are not both at hand at the save")
        code = f"{item_code(mapping, entry.keys[-1:])} = {plus(value.code, _owed(counter, save))}"
        editor.insert_before(save.place.location, code)


def _is_read_as_it_is(counter: Counter) -> bool:
    starts = sums(counter.run.timeline, counter.initial, counter.run.resuming)
    return all(total.offset == 0 for _, total in starts if total.terms)


def _start_range(counter: Counter, stored: Stored, editor: Editor) -> None:
    """Assign the variable that the range starts from; if it starts from a constant, bring one in."""
    run, place = counter.run, counter.loop.place
    loop = editor.find(place.location, cst.For)
    view = editor.view(loop)
    ranges = [call for call in view.walk(loop.iter, cst.Call) if view.code(call.func) in ("range", "trange")]
    if len(ranges) != 1 or not 0 < len(args := [arg for arg in ranges[0].args if not arg.keyword]) < 3:
        raise NoFixError("the range is not written out in the loop")
    if any(arg.star for arg in args):
        raise NoFixError("the range's arguments are not known")
    start = args[0].value if len(args) == 2 else None
    if isinstance(start, cst.Name | cst.Attribute):
        _assign_start(counter, stored, view.code(start), editor)
        return
    if not (start is None or isinstance(start, cst.Integer)) or run.managed:
        raise NoFixError("the range starts from a number of its own")
    here = Spot(place, counter.loop.start, counter.loop.guard)
    if stored.is_in_template:
        name = _counters.from_template(stored, here, counter.initial)
    elif not (name := _unused_start(counter, stored, here, editor)):
        name = carry(editor, stored, f"start_{_word(counter)}", str(constant(counter.initial)), here)
    if start is None:
        editor.replace(ranges[0], _with_start(view.code(ranges[0]), name))
    else:
        editor.replace(start, name)


def _unused_start(counter: Counter, stored: Stored, here: Spot, editor: Editor) -> str:
    """A variable into which the resume puts the right number already, if there is one."""
    run, fresh = counter.run, Sum(frozenset(), cast(int, constant(counter.initial)))

    def is_restored(total: Sum) -> bool:
        origin = run.checkpoints.origin(total.single) if total.single else None
        return origin == Origin(stored.store.root, stored.keys) and total.offset == stored.shift

    for code, cell, options in paths(run, here.place, here.time, here.guard):
        totals = [pair for guard, value in options for pair in sums(run.timeline, value, guard)]
        restored = run.logic.any(guard for guard, total in totals if is_restored(total))
        unset = run.logic.any(guard for guard, total in totals if total == fresh)
        is_whole = run.timeline.follows(here.guard, run.logic.either(restored, unset))
        if not (restored and is_whole and run.timeline.follows(run.resuming, restored)):
            continue
        if code != "_":
            return code
        if len(writes := [write for write in cell.writes if run.before(write)]) == 1:
            name = editor.fresh_name(f"start_{_word(counter)}", here.place.head)
            editor.replace(writes[0].place.location, name)
            return name
    return ""


def _with_start(call: str, start: str) -> str:
    function, _, arguments = call.partition("(")
    return f"{function}({start}, {arguments.lstrip()}"


def _assign_start(counter: Counter, stored: Stored, code: str, editor: Editor) -> None:
    run, loop = counter.run, counter.loop
    here = Spot(loop.place, loop.start, loop.guard)
    for cell in counter.start_cells:
        if (found := cell_finder(run, cell)(here)) and found.code == code:
            _counters.resume_cell(editor, stored, cell)
            return
    _counters.assign_on_resume(editor, stored, _setting_finder(counter), None)


def _setting_finder(counter: Counter) -> Finder:
    """For a start such as `args.start_epoch`, which the script never assigns."""
    start = counter.initial
    if not isinstance(start, Term) or start.op != "attr" or getattr(start.args[0], "cls", None):
        raise NoFixError("the start of the range is no variable")

    def find(spot: Spot) -> Reference | None:
        owner = value_finder(counter.run, start.args[0])(spot)
        return Reference(f"{owner.code}.{constant(start.args[1])}") if owner and owner.code.isidentifier() else None

    return find
