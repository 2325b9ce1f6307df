"""RSM402: correct the number where it is read, so that checkpoints from before the fix resume rightly too."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._other_uses import may_run_empty
from resumelint.repairs._sites import statement_at
from resumelint.repairs._syntax import assigned_to, called
from resumelint.run.arithmetic import sums
from resumelint.run.counters import Counter
from resumelint.run.lags import Lag, lags
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Reach, Value


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    counter, lag = hazard.subject, hazard.detail
    assert isinstance(counter, Counter)
    off = {each.save for each in lags(run, counter) if each.turns == lag.turns}
    holding = {save for save, _ in counter.saves if run.inside(save) and save in run.resume_saves}
    if not holding <= off:
        raise NoFixError(f"the script's saves disagree on whether `{counter.name}` is finished when it is saved")
    _require_schedules_in_step(run, counter)
    read, loop = _read(run, editor, counter, lag), statement_at(editor, run.loop.place)
    if load := _load_named_by(run, editor, read, counter):
        _shift_after(editor, read, load, -lag.turns)
    else:
        _shift(editor, read, -lag.turns)
    if lag.turns < 0:
        may_run_empty(editor, loop)
    return editor.fix("Resume with the turn that comes next")


def _require_schedules_in_step(run: Run, counter: Counter) -> None:
    """A `last_epoch` that is worked out from the number shifts with it, so it has to be one less than the start."""
    for scheduler in run.with_role("scheduler"):
        for guard, last in sums(run.timeline, scheduler.argument("last_epoch"), run.resuming):
            gaps = [start.plus(last, -1) for _, start in sums(run.timeline, counter.initial, guard)]
            if any(not gap.terms and gap.offset != 1 for gap in gaps) and last.terms:
                raise NoFixError(f"the `last_epoch` of `{scheduler.name}` would shift along with the start")


def _read(run: Run, editor: Editor, counter: Counter, lag: Lag) -> cst.BaseExpression:
    """The expression that takes the number out of the checkpoint for the loop's start."""
    if not lag.entry.keys:
        raise NoFixError("the number is not read under a key")
    origins = [origin for origin in counter.origins if origin.keys == lag.entry.keys]

    def is_number(value: Value) -> bool:
        return run.checkpoints.origin(value) in origins

    reads = [read for read in run.timeline.events(Kind.READ) if read.value and is_number(read.value)]
    nodes: list[cst.BaseExpression] = [editor.find(read.place.location, cst.Subscript) for read in reads]
    for write in filter(run.before, run.timeline.events(Kind.ASSIGN)):
        if write.value and write.value.tracked and Reach(is_number)(write.value):
            nodes += _lookups(editor, write, lag.entry.keys[-1])
    kept = [node for node in dict.fromkeys(nodes) if _is_kept(editor, node)]
    if len(kept) != 1:
        raise NoFixError(f"the entry {lag.entry.keys[-1]!r} is not read in exactly one place")
    return kept[0]


def _lookups(editor: Editor, write: Event, key: object) -> list[cst.Call]:
    """`checkpoint.get(key, default)` in an assignment."""
    if not isinstance(write.place.statement, cst.Assign | cst.AnnAssign) or not isinstance(key, str):
        return []
    statement = statement_at(editor, write.place)
    calls = editor.view(statement).walk(statement, cst.Call)
    gets = [call for call in calls if called(call) == "get" and call.args]
    return [call for call in gets if getattr(call.args[0].value, "evaluated_value", None) == key]


def _is_kept(editor: Editor, node: cst.BaseExpression) -> bool:
    """Its value goes into a variable, a result or the loop's range, and not only into a message or a test."""
    view = editor.view(node)
    for outer in view.ancestors(node):
        if isinstance(outer, cst.Assign | cst.AnnAssign | cst.Return | cst.For):
            return True
        is_call = isinstance(outer, cst.Call) and view.code(outer.func) not in ("int", "range")
        if is_call or isinstance(outer, cst.FormattedString | cst.Comparison | cst.BaseSmallStatement | cst.If):
            break
    return False


def _load_named_by(run: Run, editor: Editor, read: cst.BaseExpression, counter: Counter) -> Event | None:
    """The last load from a file whose name holds the number as `read` gives it, as in `f"model-{start}.pt"`."""
    holds = Reach(lambda value: run.checkpoints.origin(value) in counter.origins)
    reads = [each for each in run.timeline.events(Kind.READ) if holds(each.value)]
    others = {each.place.statement for each in reads if each.place.location != editor.view(read).location(read)}
    loads = [load for load in run.timeline.events(Kind.LOAD) if run.before(load) and holds(load.path)]
    return next((load for load in reversed(loads) if load.place.statement not in others), None)


def _shift_after(editor: Editor, read: cst.BaseExpression, load: Event, by: int) -> None:
    view, assignment = editor.view(read), editor.statement(read)
    siblings = view.siblings(assignment)
    sites = [statement_at(editor, site) for site in load.place.callers() if site.head.path == view.source.path]
    later = siblings[siblings.index(assignment) + 1 :]
    last = next((each for each in later for site in sites if view.holds(each, site)), None)
    target = assigned_to(editor, assignment.value) if isinstance(assignment, cst.Assign) else None
    if last is None or target is None or isinstance(read, cst.Call):
        raise NoFixError(f"the number also names the file that `{load.place.callee}` reads")
    editor.insert_after(last, f"{view.code(target)} {'+' if by > 0 else '-'}= 1")


def _shift(editor: Editor, read: cst.BaseExpression, by: int) -> None:
    view = editor.view(read)
    call = view.enclosing(read, cst.Call)
    node = call if call and view.code(call.func) == "int" and call.args[0].value is read else read
    code = view.code(node)
    if isinstance(read, cst.Call):
        code = code.replace(view.code(read), _with_default_shifted(editor, read, -by))
    parent, undo = view.parent(node), cst.Subtract if by > 0 else cst.Add
    if isinstance(parent, cst.BinaryOperation) and isinstance(parent.operator, undo) and view.code(parent.right) == "1":
        editor.replace(parent, code)
    else:
        editor.replace(node, f"{code} + 1" if by > 0 else f"{code} - 1")


def _with_default_shifted(editor: Editor, lookup: cst.Call, by: int) -> str:
    """The default stands for a first run, whose start must stay what it is."""
    default = editor.code(lookup.args[1].value) if len(lookup.args) == 2 else ""
    if not default.lstrip("-").isdigit():
        raise NoFixError("the default is not a plain number")
    return f"{editor.code(lookup.func)}({editor.code(lookup.args[0].value)}, {int(default) + by})"
