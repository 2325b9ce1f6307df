"""RSM401: save the counter if need be, and start from it on a resume."""

from functools import partial
from typing import cast

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._anchors import asks_for_a_key
from resumelint.repairs._counters import already_stored, assign_on_resume, assignable, finish, newly_stored, resume_cell
from resumelint.repairs._epochs import is_cut_short, starts_at_zero
from resumelint.repairs._gates import awaited_key, save_awaited_state
from resumelint.repairs._naming import cell_expression, cell_reference, code_for, paths, reference_to
from resumelint.repairs._other_uses import may_run_empty, require_any_start
from resumelint.repairs._returning import carry
from resumelint.repairs._saving import Site
from resumelint.repairs._shadows import reach_start
from resumelint.repairs._sites import Spot, range_start, statement_at
from resumelint.repairs._store import Stored
from resumelint.repairs._syntax import item_code, mentions, plain_name, plus
from resumelint.run.arithmetic import Sum, sums
from resumelint.run.checkpoints import Origin
from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.run.units import Unit, Units
from resumelint.trace.events import Entry, Event
from resumelint.trace.values import Term, constant, is_term


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    counter = hazard.subject
    assert isinstance(counter, Counter)
    if hazard.variant == "stale":
        _refresh_entry(run, counter, hazard.detail[1], editor)
        return editor.fix(f"Bring `{counter.name}` up to date before it is saved")
    if hazard.variant in ("offset", "partly"):
        (_add_whole_epochs if hazard.variant == "offset" else _restore_always)(run, counter, editor)
        return editor.fix(f"Resume `{counter.name}` from the progress")
    # A range that starts from another counter is put right with that one.
    counter = next(
        (each for each in run.counters if each.role == "counter" and each.cell in counter.start_cells), counter
    )
    writes = [write for cell in counter.start_cells for write in cell.writes if run.before(write)]
    if (gate := awaited_key(run, writes)) and (fix := save_awaited_state(*gate, editor)):
        return fix
    if not run.managed:
        loop = statement_at(editor, run.loop.place)
        require_any_start(editor, loop, counter.name)
        if counter.loop is run.loop:
            may_run_empty(editor, loop)
    if hazard.variant == "local" and reach_start(run, cast(Counter, hazard.subject), hazard.detail, editor):
        return editor.fix(f"Let the restored `{hazard.fields['variable']}` reach the loop")
    stored = _stored(run, counter, editor)
    if not stored.is_awaited and any(not run.timeline.possible(w.guard) and asks_for_a_key(run, w) for w in writes):
        raise NoFixError(f"the script has a restore of `{counter.name}`, which waits for a key that no save writes")
    if counter.cell:
        resume_cell(editor, stored, counter.cell)
    else:
        _start_range(run, counter, stored, editor)
    return finish(editor, counter, stored)


def _add_whole_epochs(run: Run, counter: Counter, editor: Editor) -> None:
    """The script adds the skipped batches to a count of batches. Start that at the epochs that are done."""
    loop = run.loop
    loader = next((each for each in run.loaders if each.epoch_loop is loop and counter.loop in each.spans), None)
    if loader is None or counter.cell is None or constant(counter.initial) != 0 or is_cut_short(run, loader):
        raise NoFixError(f"the script restores `{counter.name}` in a way of its own")
    here = Spot.before(loop)
    target, data = assignable(run, counter.cell, here), code_for(run, loader.state.value, here)
    first, is_sized = range_start(loop), any(map(loader.is_length, run.timeline.terms("len")))
    is_from_zero = loop.turn and run.restores_into(loop.turn.first) and starts_at_zero(run, loop.turn.first)
    counts_batches = Units(run, loader).of_counter(counter) is Unit.BATCHES
    if not (target and data and first and is_sized and is_from_zero and counts_batches):
        raise NoFixError("the number of batches in the earlier epochs is not at hand")
    editor.insert_before(loop.place.head, f"{target} = {first} * len({data})")


def _restore_always(run: Run, counter: Counter, editor: Editor) -> None:
    """Take the assignment out of an `if` that compares two settings, where it stands last."""
    earlier = filter(run.before, counter.cell.writes if counter.cell else ())
    writes = [each for each in earlier if run.progress(each.value)]
    if len(writes) != 1 or not is_term(writes[0].value, "*"):
        raise NoFixError(f"the script restores `{counter.name}` in a way of its own")
    statement = editor.statement(writes[0].place.location)
    view = editor.view(statement)
    siblings, test = view.siblings(statement), view.parent(view.block(statement))
    condition = test.test if isinstance(test, cst.If) and not test.orelse and view.statement(test) is test else None
    cap = siblings[0] if siblings[1:] == [statement] else None
    # The `if` only puts a cap on one factor, which it compares and which so has a value either way.
    if not (condition and isinstance(cap, cst.Assign) and mentions(view, view.code(cap.targets[0].target), condition)):
        raise NoFixError(f"the script restores `{counter.name}` in a way of its own")
    editor.delete(statement)
    editor.insert_after(test, view.code(statement))


def _stored(run: Run, counter: Counter, editor: Editor) -> Stored:
    if found := already_stored(run, counter, lambda save, entry: _shift(run, counter, save, entry)):
        return found
    find = partial(cell_reference, run, counter.cell) if counter.cell else partial(reference_to, run, counter.symbol)
    name = counter.name if counter.cell else f"next_{_word(counter)}"
    # A sum of other numbers than 1 may be numpy's, which `torch.load` refuses.
    is_plain = all(1 in map(constant, change.value.parts()) for change in counter.changes if change.value)

    def take(code: str, site: Site) -> str:
        return plus(code if is_plain else f"int({code})", _owed(run, counter, site.save))

    return newly_stored(run, editor, counter, name, find, take)


def _word(counter: Counter) -> str:
    return "turn" if counter.name == "_" else plain_name(counter.name)


def _is_counted(counter: Counter, save: Event) -> bool:
    return any(change.time < save.time for change in counter.changes)


def _owed(run: Run, counter: Counter, save: Event) -> int:
    """1 if the turn is over at the save and the counter has yet to advance; -1 if it has, and the turn is not over."""
    loop = counter.loop
    if save.interrupts:
        return 0
    if loop not in save.loops:
        return 0 if counter.cell else 1
    is_unfinished = any(run.trains_in(inner) for inner in save.loops[save.loops.index(loop) + 1 :])
    if is_unfinished and _is_counted(counter, save):
        return -1
    is_trained = any(update.time < save.time for update in run.updates) and not is_unfinished
    return int(is_trained and not _is_counted(counter, save))


def _shift(run: Run, counter: Counter, save: Event, entry: Entry) -> int | None:
    """What has to be added to the entry to give the number that the resumed run starts from."""
    totals = [total for _, total in sums(run.timeline, entry.value, entry.guard)]
    if not totals or any(total.single not in counter.symbols for total in totals):
        return None
    if counter.loop not in save.loops:
        is_plain = not is_term(entry.value, "+", "-") or any(entry.value is each.value for each in counter.changes)
        return 0 if is_plain else None
    return _is_counted(counter, save) + _owed(run, counter, save) - max(total.offset for total in totals)


def _refresh_entry(run: Run, counter: Counter, entry: Entry, editor: Editor) -> None:
    saves = [save for save in run.resume_saves if any(each.container is entry.container for each in save.entries)]
    for save in {save.place.node: save for save in saves}.values():
        value = cell_expression(run, counter.cell, save) if counter.cell else code_for(run, counter.symbol, save)
        mapping = code_for(run, entry.container, save)
        if value is None or not mapping or not _is_read_as_it_is(run, counter):
            raise NoFixError("the counter and the dict are not both at hand at the save")
        code = f"{item_code(mapping, entry.keys[-1:])} = {plus(value, _owed(run, counter, save))}"
        editor.insert_before(save.place.location, code)


def _is_read_as_it_is(run: Run, counter: Counter) -> bool:
    starts = sums(run.timeline, counter.initial, run.resuming)
    return all(total.offset == 0 for _, total in starts if total.terms)


def _start_range(run: Run, counter: Counter, stored: Stored, editor: Editor) -> None:
    """Assign the variable that the range starts from; if it starts from a constant, bring one in."""
    place = counter.loop.place
    loop = editor.find(place.location, cst.For)
    view = editor.view(loop)
    ranges = [call for call in view.walk(loop.iter, cst.Call) if view.code(call.func) in ("range", "trange")]
    if len(ranges) != 1 or not 0 < len(args := [arg for arg in ranges[0].args if not arg.keyword]) < 3:
        raise NoFixError("the range is not written out in the loop")
    if any(arg.star for arg in args):
        raise NoFixError("the range's arguments are not known")
    start = args[0].value if len(args) == 2 else None
    if isinstance(start, cst.Name | cst.Attribute):
        _assign_start(run, counter, stored, view.code(start), editor)
        return
    if not (start is None or isinstance(start, cst.Integer)) or run.managed:
        raise NoFixError("the range starts from a number of its own")
    here = Spot.before(counter.loop)
    if stored.store.fills(stored.keys):
        raise NoFixError("the range starts from a constant, and the library loads the number into a dict")
    name = _unused_start(run, counter, stored, here)
    name = name or carry(editor, stored, f"start_{_word(counter)}", str(constant(counter.initial)), here)
    if start is None:
        editor.replace(ranges[0], _with_start(view.code(ranges[0]), name))
    else:
        editor.replace(start, name)


def _unused_start(run: Run, counter: Counter, stored: Stored, here: Spot) -> str:
    """A variable into which the resume puts the right number already, if there is one."""
    fresh = Sum(frozenset(), cast(int, constant(counter.initial)))

    def is_restored(total: Sum) -> bool:
        origin = run.checkpoints.origin(total.single) if total.single else None
        return origin == Origin(stored.store.root, stored.keys) and total.offset == stored.shift

    for code, _, options in paths(run, here):
        totals = [pair for guard, value in options for pair in sums(run.timeline, value, guard)]
        restored = run.logic.any(guard for guard, total in totals if is_restored(total))
        unset = run.logic.any(guard for guard, total in totals if total == fresh)
        is_whole = run.timeline.follows(here.guard, run.logic.either(restored, unset))
        if code != "_" and restored and is_whole and run.timeline.follows(run.resuming, restored):
            return code
    return ""


def _with_start(call: str, start: str) -> str:
    function, _, arguments = call.partition("(")
    return f"{function}({start}, {arguments.lstrip()}"


def _assign_start(run: Run, counter: Counter, stored: Stored, code: str, editor: Editor) -> None:
    loop = counter.loop
    here = Spot.before(loop)
    for cell in counter.start_cells:
        if cell_expression(run, cell, here) == code:
            resume_cell(editor, stored, cell)
            return
    # A start such as `args.start_epoch`, which the script never assigns.
    start = counter.initial
    if not isinstance(start, Term) or start.op != "attr" or getattr(start.args[0], "cls", None):
        raise NoFixError("the start of the range is no variable")

    def find(spot: Spot) -> str | None:
        owner = code_for(run, start.args[0], spot)
        return f"{owner}.{constant(start.args[1])}" if owner and owner.isidentifier() else None

    assign_on_resume(editor, stored, find, None)
