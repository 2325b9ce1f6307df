"""RSM404: save the best score if need be, and take it over on a resume."""

from functools import partial

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs._counters import already_stored, finish, newly_stored, resume_cell
from resumelint.repairs._naming import cell_reference, reference_to
from resumelint.repairs._other_uses import set_only_in
from resumelint.repairs._saving import Site, save_after
from resumelint.repairs._state_methods import is_python_number
from resumelint.repairs._syntax import mentions, plain_name
from resumelint.run.context import any_of
from resumelint.run.counters import Counter, record_tests
from resumelint.run.run import Run
from resumelint.trace.events import Entry, Event
from resumelint.trace.values import ListValue, Term, Value, constant, is_term

_UPDATE = "best.update(checkpoint[...])  # the dict of best scores, from its entry"


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    best = hazard.subject
    if not isinstance(best, Counter):
        raise NoFixError("the dict may be meant to have other keys on a resume", instead=_UPDATE)
    assert best.cell is not None
    if hazard.variant == "latest":
        raise NoFixError("other programs may read the entry as the latest score, so the record needs one of its own")
    _require_record_alone(best, editor)
    stored = already_stored(run, best, lambda _save, entry: 0 if _is_the_record(run, best, entry) else None)
    delayed: set[Statement] = set()
    if stored is None:
        find = partial(cell_reference, run, best.cell)
        stored = newly_stored(run, editor, best, best.name, find, partial(_take, run, best, editor, delayed))
    stored.annotation = "float"
    resume_cell(editor, stored, best.cell)
    return finish(editor, best, stored)


def _require_record_alone(best: Counter, editor: Editor) -> None:
    """Until now the first score after a resume was a record. What is only set with one must not go missing."""
    for change in best.changes:
        statement = editor.statement(change.place.head)
        branch = editor.view(statement).enclosing(statement, cst.If)
        if branch and (name := set_only_in(editor, branch, but=best.name)):
            entries = [(each, f'checkpoint["{plain_name(each)}"]') for each in (best.name, name)]
            saves, loads = ([form.format(*pair) for pair in entries] for form in ("{1} = {0}", "{0} = {1}"))
            raise NoFixError(
                f"`{name}` is only set along with a new record, which a resumed run may then never have",
                instead="\n".join(["# before each save", *saves, "# on a resume", *loads]),
            )


def _require_plain_number(run: Run, best: Counter, editor: Editor) -> None:
    """It is saved as a float, so that any `torch.load` takes it."""
    scores = [value for change in best.changes for value in run.timeline.values(change.value)]
    if any(isinstance(value, ListValue) for value in (*scores, *run.timeline.values(best.initial))):
        raise NoFixError(f"`{best.name}` is made of several numbers")
    view = editor.view(best.changes[0].place.head)
    for use in map(view.parent, mentions(view, best.name, view.module)):
        if isinstance(use, cst.Attribute):
            raise NoFixError(f"`{best.name}` would come back as a float, which has no `{use.attr.value}`")


def _is_the_record(run: Run, best: Counter, entry: Entry) -> bool:
    """The latest score equals the record only in a save that a new record causes."""
    if entry.value in best.symbols or is_term(entry.value, "max", "min"):
        return True
    saves = [(save, each) for save, each in best.saves if each.keys == entry.keys]
    return any(each.value in best.symbols for _, each in saves) or all(
        run.timeline.follows(save.guard, any_of(run, best.changes)) for save, _ in saves
    )


def _take(run: Run, best: Counter, editor: Editor, delayed: set[Statement], code: str, site: Site) -> str:
    spot = site.spot
    for change in best.changes:
        is_pending = change.time > spot.time and change.loops == site.save.loops
        if is_pending and run.timeline.possible(change.guard, spot.guard):
            pick, score = _rule(run, best, change)
            found = reference_to(run, score, spot)
            if found and not found.optional and not _may_be_none(run, best):
                code = f"{pick}({code}, {found.code})"
            else:
                save_after(run, editor, site, change, delayed, "the score is known")
    is_plain = all(is_python_number(change.value) for change in best.changes)
    if is_plain or site.save.name.startswith("pickle"):
        return code
    _require_plain_number(run, best, editor)
    return f"None if {code} is None else float({code})" if _may_be_none(run, best) else f"float({code})"


def _may_be_none(run: Run, best: Counter) -> bool:
    return any(constant(value, 0) is None for value in run.timeline.values(best.initial))


def _rule(run: Run, best: Counter, change: Event) -> tuple[str, Value]:
    """Whether the change keeps the `min` or the `max`, and of which score."""
    timeline, value = run.timeline, change.value
    if isinstance(value, Term) and value.op in ("min", "max") and len(value.args) == 2:
        return value.op, next(arg for arg in value.args if arg not in best.symbols)
    tests = [atom for atom in record_tests(run, change.guard, best.symbols) if atom.term.op == "<"]
    if value is None or len(tests) != 1 or set(tests[0].term.args) - best.symbols != {value}:
        raise NoFixError(f"it is not plain whether `{best.name}` keeps the lowest score or the highest")
    is_lower = (tests[0].term.args[0] is value) == timeline.follows(change.guard, tests[0].holds)
    return "min" if is_lower else "max", value
