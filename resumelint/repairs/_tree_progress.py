"""Starting the loop where a restored tree, or the number of its checkpoint, says that it stopped."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._arguments import given_for, passed
from resumelint.repairs._other_uses import may_run_empty
from resumelint.repairs._sites import range_start, side_by_side, statement_at
from resumelint.repairs._syntax import assigned_to, called, is_reference, plus
from resumelint.repairs._tree_sites import the_load, the_saves
from resumelint.run.counters import Counter
from resumelint.run.lags import Lag
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import is_term


def start_from_number(run: Run, counter: Counter, editor: Editor) -> Fix:
    """For checkpoints that are numbered by the loop's own variable, after that turn's update."""
    load, loop = the_load(run), statement_at(editor, counter.loop.place)
    if not isinstance(loop, cst.For) or counter.cell is not None or counter.loop.place.frame is not load.place.frame:
        raise NoFixError("the counter is not the variable of a loop beside the restore")
    turn, number = editor.code(loop.target), passed(editor, load, "number")
    saves = [save for save in the_saves(run) if counter.loop in save.loops]
    labels = {editor.code(label) if (label := passed(editor, save, "number")) else None for save in saves}
    is_finished = all(save.loops[-1] is counter.loop and save.time > run.updates[-1].time for save in saves)
    if (
        len(labels) != 1
        or not labels <= {turn, f"{turn} + 1"}
        or not is_finished
        or not number
        or not is_reference(number)
    ):
        raise NoFixError(f"the checkpoints are not plainly numbered by `{turn}`")
    restore, start = statement_at(editor, load.place), range_start(counter.loop)
    if start is None:
        if not isinstance(loop.iter, cst.Call) or called(loop.iter) != "range" or len(loop.iter.args) != 1:
            raise NoFixError("the loop has no start that could be set")
        start = editor.fresh_name(f"start_{turn}", loop)
        editor.insert_before(side_by_side(editor, restore, loop)[0], f"{start} = 0")
        editor.replace(loop.iter, f"range({start}, {editor.code(loop.iter.args[0].value)})")
    elif any(
        write.time > load.time for cell in counter.loop.header_cells if cell.name == start for write in cell.writes
    ):
        raise NoFixError(f"`{start}` is set after the restore")
    if run.timeline.follows(counter.loop.guard, load.guard):
        raise NoFixError("the restore also runs where there is no checkpoint")
    if not all(is_term(each, "int") for each in run.timeline.values(given_for(load, "number"), load.guard)):
        editor.doubt(f"`{editor.code(number)}` has to be a number, and not `None`")
    if len(the_saves(run)) != len(saves):
        editor.doubt(f"a checkpoint that is written outside the loop has to be numbered as `{turn}` is")
    editor.insert_after(restore, f"{start} = {plus(editor.code(number), int(labels == {turn}))}")
    may_run_empty(editor, loop)
    return editor.fix(f"Start `{turn}` from the number of the checkpoint")


def shift_start(run: Run, counter: Counter, lag: Lag, editor: Editor) -> Fix:
    """Correct the one assignment by which only a resume sets the loop's start."""
    load, start = the_load(run), range_start(counter.loop)
    writes = [each for each in run.timeline.events(Kind.ASSIGN) if each.cell in counter.loop.header_cells]
    late = [each for each in writes if each.cell and each.cell.name == start and each.time > load.time]
    is_plain = len(late) == 1 and not run.timeline.follows(counter.loop.guard, late[0].guard)
    value = getattr(statement_at(editor, late[0].place), "value", None) if is_plain else None
    if value is None or assigned_to(editor, value) is None or len(the_saves(run)) != 1:
        raise NoFixError("the start is not set by one assignment that only a resume comes to")
    editor.embed(value, plus("$", -lag.turns))
    may_run_empty(editor, statement_at(editor, counter.loop.place))
    return editor.fix("Resume with the turn that comes next")
