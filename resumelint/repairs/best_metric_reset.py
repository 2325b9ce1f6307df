"""RSM404: save the best score if need be, and take it over on a resume."""

from __future__ import annotations

from resumelint.analysis.facts.counters import Counter, record_tests
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Entry, Event
from resumelint.analysis.values import Term, Value, constant, is_term
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import _counters
from resumelint.repairs._own_state import is_python_number
from resumelint.repairs._passing import cell_reader, value_finder
from resumelint.repairs._saving import Site
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    best = hazard.subject
    assert isinstance(best, Counter)
    assert best.cell is not None
    stored = _counters.already_stored(best, lambda _save, entry: 0 if _is_the_record(best, entry) else None)
    if stored is None:
        find = cell_reader(run, best.cell)
        stored = _counters.newly_stored(editor, best, best.name, find, lambda code, site: _take(best, code, site))
    stored.annotation = "float"
    _counters.resume_cell(editor, stored, best.cell)
    return editor.fix(f"Resume `{best.name}` from the checkpoint", "unsafe" if stored.store.is_delegated else "safe")


def _is_the_record(best: Counter, entry: Entry) -> bool:
    """The latest score equals the record only in a save that a new record causes."""
    run = best.run
    if entry.value in best.symbols or is_term(entry.value, "max", "min"):
        return True
    saves = [(save, each) for save, each in best.saves if each.keys == entry.keys]
    return any(each.value in best.symbols for _, each in saves) or all(
        run.scene.follows(save.guard, run.logic.any(change.guard for change in best.changes)) for save, _ in saves
    )


def _take(best: Counter, code: str, site: Site) -> str:
    run, spot = best.run, site.spot
    for change in best.changes:
        is_pending = change.time > spot.time and change.loops == site.save.loops
        if is_pending and run.scene.possible(change.guard, spot.guard):
            pick, score = _rule(best, change)
            found = value_finder(run, score)(spot)
            if found is None or found.optional or _may_be_none(best):
                raise NoFixError("the checkpoint is written before the score is known")
            code = f"{pick}({code}, {found.code})"
    is_plain = all(is_python_number(change.value) for change in best.changes)
    if is_plain or site.save.name.startswith("pickle"):
        return code
    return f"None if {code} is None else float({code})" if _may_be_none(best) else f"float({code})"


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
