"""RSM404: save the best score if need be, and take it over on a resume."""

from __future__ import annotations

from functools import partial

from resumelint.analysis.facts.counters import Counter, record_tests
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Entry, Event, Kind
from resumelint.analysis.values import State, Term, Value, constant, is_term
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.codemods.view import Statement
from resumelint.findings import Fix
from resumelint.repairs import _counters
from resumelint.repairs._own_state import is_python_number
from resumelint.repairs._passing import cell_reader, value_finder
from resumelint.repairs._saving import Site
from resumelint.repairs._sites import apart, caused_by
from resumelint.rule import Hazard

_CHANGES_STATE = (Kind.STEP, Kind.BACKWARD, Kind.MUTATE, Kind.RESTORE, Kind.LOAD, Kind.COPY, Kind.RENAME)


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    best = hazard.subject
    assert isinstance(best, Counter)
    assert best.cell is not None
    if hazard.variant == "latest":
        raise NoFixError("other programs may read the entry as the latest score")
    stored = _counters.already_stored(best, lambda _save, entry: 0 if _is_the_record(best, entry) else None)
    delayed: set[Statement] = set()
    if stored is None:
        find = cell_reader(run, best.cell)
        stored = _counters.newly_stored(editor, best, best.name, find, partial(_take, best, editor, delayed))
    stored.annotation = "float"
    _counters.resume_cell(editor, stored, best.cell)
    is_unsafe = stored.store.is_delegated or bool(delayed)
    return editor.fix(f"Resume `{best.name}` from the checkpoint", "unsafe" if is_unsafe else "safe")


def _is_the_record(best: Counter, entry: Entry) -> bool:
    """The latest score equals the record only in a save that a new record causes."""
    run = best.run
    if entry.value in best.symbols or is_term(entry.value, "max", "min"):
        return True
    saves = [(save, each) for save, each in best.saves if each.keys == entry.keys]
    return any(each.value in best.symbols for _, each in saves) or all(
        run.scene.follows(save.guard, run.logic.any(change.guard for change in best.changes)) for save, _ in saves
    )


def _take(best: Counter, editor: Editor, delayed: set[Statement], code: str, site: Site) -> str:
    run, spot = best.run, site.spot
    for change in best.changes:
        is_pending = change.time > spot.time and change.loops == site.save.loops
        if is_pending and run.scene.possible(change.guard, spot.guard):
            pick, score = _rule(best, change)
            found = value_finder(run, score)(spot)
            if found and not found.optional and not _may_be_none(best):
                code = f"{pick}({code}, {found.code})"
            else:
                _save_after(run, editor, site, change, delayed)
    is_plain = all(is_python_number(change.value) for change in best.changes)
    if is_plain or site.save.name.startswith("pickle"):
        return code
    return f"None if {code} is None else float({code})" if _may_be_none(best) else f"float({code})"


def _save_after(run: Run, editor: Editor, site: Site, change: Event, delayed: set[Statement]) -> None:
    """Move a save that is made before the score is known below the record. It then waits for the evaluation."""
    pair = apart(editor, site.save.place, change.place)
    passed = caused_by(run, editor, pair.frame, [*pair.between, pair.second], *_CHANGES_STATE)
    moved = caused_by(run, editor, pair.frame, [pair.first], Kind.STEP, Kind.BACKWARD)
    taken = [entry.value.event for entry in site.save.entries if isinstance(entry.value, State)]
    is_whole = set(taken) <= set(caused_by(run, editor, pair.frame, [pair.first], Kind.CAPTURE))
    if passed or moved or not is_whole:
        raise NoFixError("the checkpoint is written before the score is known")
    if pair.first not in delayed:
        delayed.add(pair.first)
        editor.move(pair.first, after=pair.second)


def _may_be_none(best: Counter) -> bool:
    return any(constant(value, 0) is None for value in best.run.scene.values(best.initial))


def _rule(best: Counter, change: Event) -> tuple[str, Value]:
    """Whether the change keeps the `min` or the `max`, and of which score."""
    scene, value = best.run.scene, change.value
    if isinstance(value, Term) and value.op in ("min", "max") and len(value.args) == 2:
        return value.op, next(arg for arg in value.args if arg not in best.symbols)
    tests = [atom for atom in record_tests(best.run, change.guard, best.symbols) if atom.term.op == "<"]
    if value is None or len(tests) != 1 or set(tests[0].term.args) - best.symbols != {value}:
        raise NoFixError("the comparison with the record is not plain")
    is_lower = (tests[0].term.args[0] is value) == scene.follows(change.guard, tests[0].holds)
    return "min" if is_lower else "max", value
