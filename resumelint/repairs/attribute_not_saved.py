"""RSM312: save a running value if need be, and take it over on a resume."""

from functools import partial

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs import best_metric_reset
from resumelint.repairs._counters import finish, newly_stored, resume_cell
from resumelint.repairs._naming import cell_reference
from resumelint.repairs._saving import Site, save_after
from resumelint.repairs._state_methods import ARITHMETIC
from resumelint.repairs._store import Stored, serves_all_ranks, stores
from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.run.running import Lost
from resumelint.run.steering import Purpose
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Carried, Choice, Const, Object, Rank, Term, Turn, Value, constant, is_term, owners


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    lost = hazard.detail
    if isinstance(lost, Counter):
        lost = Lost(lost, Purpose.UPDATE, lost.changes, run.loop)
    counter = lost.counter
    if counter.role == "best":
        return best_metric_reset.repair(run, hazard, editor)
    if lost.within is not run.loop:
        raise NoFixError(f"each epoch sets `{counter.name}` anew, which would undo a restore")
    stored = _already_stored(run, lost)
    if stored is None:
        delayed: set[Statement] = set()
        find, take = partial(cell_reference, run, counter.cell), partial(_take, run, lost, editor, delayed)
        stored = newly_stored(run, editor, counter, counter.name, find, take)
    _weigh(run, lost, stored, editor)
    stored.annotation = "int" if type(constant(counter.initial)) is int else "float"
    resume_cell(editor, stored, counter.cell)
    return finish(editor, counter, stored)


def _pending(run: Run, lost: Lost, save: Event) -> list[Event]:
    """The changes that the turn of a save has yet to make, though a resume begins with the next turn."""
    is_trained = any(update.time < save.time for update in run.updates)
    later = [write for write in lost.writes if is_trained and save.loops and write.time > save.time]
    return [each for each in later if save.loops[-1] in each.loops and run.timeline.possible(each.guard, save.guard)]


def _already_stored(run: Run, lost: Lost) -> Stored | None:
    """An entry that holds the value in every save of the loop."""
    for store in stores(run):
        saves = list(filter(run.inside, store.saves))
        held = [[entry.keys for entry in save.entries if entry.keys and lost.is_held_by(entry)] for save in saves]
        for keys in held[0] if held and not any(_pending(run, lost, save) for save in saves) else ():
            if all(keys in each for each in held) and all(isinstance(key, str) for key in keys):
                return Stored(store, keys, absence=store.absence_of(keys))
    return None


def _take(run: Run, lost: Lost, editor: Editor, delayed: set[Statement], code: str, site: Site) -> str:
    for change in _pending(run, lost, site.save)[-1:]:
        save_after(run, editor, site, change, delayed, f"`{lost.counter.name}` changes")
    return code


def _weigh(run: Run, lost: Lost, stored: Stored, editor: Editor) -> None:
    """Doubt the fix unless the value is a Python number that all processes share."""
    counter = lost.counter
    values = [counter.initial, *(write.value for write in lost.writes)]
    if any(write.kind is Kind.MUTATE for write in lost.writes) or not all(_is_number(each, set()) for each in values):
        if not stored.store.holds_tensors:
            raise NoFixError(f"`{counter.name}` may be a tensor, which the checkpoint's format does not take")
        editor.doubt(f"`{counter.name}` may be a numpy value, which a load can refuse, or come back on another device")
    if serves_all_ranks(run, stored.store) and lost.follows_data:
        editor.doubt(f"each process may have its own `{counter.name}`, and all would get the first one's")


def _is_number(value: Value | None, seen: set[Value]) -> bool:
    if value is None or value in seen or isinstance(value, Const | Turn | Rank):
        return value is not None
    seen.add(value)
    if isinstance(value, Carried):
        return all(_is_number(each, seen) for each in (value.initial, *(write.value for write in value.updates)))
    if isinstance(value, Choice) or is_term(value, "setting", *ARITHMETIC):
        return all(_is_number(part, seen) for part in value.parts())
    if isinstance(value, Term) and value.op == "attr":
        *_, root = owners(value)
        return isinstance(root, Object) and root.model is not None and "namespace" in root.model.traits
    is_item = isinstance(value, Term) and value.op == "method" and constant(value.args[1]) == "item"
    return is_item or is_term(value, "float", "int", "len")
