"""RSM507: hand the background save a copy, or wait for it."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs._arguments import given
from resumelint.repairs._syntax import assigned_to, guarded, is_dropped, is_reference
from resumelint.run.background import Job
from resumelint.run.context import any_of
from resumelint.run.run import Run
from resumelint.trace.events import Kind, Place
from resumelint.trace.values import Object, Snapshot


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    job, states = hazard.detail
    if states:
        return _copy(run, job, states, editor)
    if switch := job.daemon_switch:
        if switch is job.start:
            editor.replace(given(editor, switch.place, "daemon", None), "False")
        else:
            editor.delete(switch.place.location)
        return editor.fix("Let Python wait for the thread as it exits")
    return _wait(run, job, editor)


def _copy(run: Run, job: Job, states: list[Snapshot], editor: Editor) -> Fix:
    if any(job.does(state.event) for state in states):
        raise NoFixError("the thread takes the state itself, and would have to be handed a copy")
    for place in _variable_handed_over(run, job, states) or _captures(run, job, states):
        editor.embed(place.location, f"{editor.name_for('copy.deepcopy', place.location)}($)")
    if run.timeline.notes("moved"):
        editor.doubt("the copy takes as much memory on the device as the state itself")
    return editor.fix("Give the thread a copy of the state")


def _variable_handed_over(run: Run, job: Job, states: list[Snapshot]) -> list[Place]:
    """The argument of the call that is the very checkpoint, all of which can be pickled and so copied."""
    start, contents = job.start.place, {save.value for save in job.saves}
    given = [arg.value for arg in getattr(start.node, "args", ())]
    given += [each.value for arg in given if isinstance(arg, cst.Tuple | cst.List) for each in arg.elements]
    for name in (each for each in given if isinstance(each, cst.Name)):
        cell = start.frame.cells.get(name.value)
        held = [write.value for write in (cell.writes if cell else ()) if write.time < job.start.time][-1:]
        if {*held} == contents and set(states).issubset(run.states_in(held[0])):
            return [start.at(name)]
    return []


def _captures(run: Run, job: Job, states: list[Snapshot]) -> list[Place]:
    taken = (entry.value for save in job.saves for entry in save.entries)
    averages = [each for each in taken if isinstance(each, Snapshot) and run.roles.of.get(each.owner) == "ema"]
    places = {each.event.place.node: each.event.place for each in (*states, *averages) if not job.does(each.event)}
    templates = (entry.value for load in run.timeline.events(Kind.LOAD) for entry in load.entries)
    if any(isinstance(each, Snapshot) and each.event.place.node in places for each in templates):
        raise NoFixError("a load fills the same state in place, and would fill only the copy")
    return list(places.values())


def _wait(run: Run, job: Job, editor: Editor) -> Fix:
    call = editor.find(job.start.place.location, cst.Call)
    waiter = job.start.value or job.start.subject
    methods = waiter.model.methods if isinstance(waiter, Object) and waiter.model else {}
    method = next((name for name, model in methods.items() if model.effect == "wait" and name[0] != "_"), None)
    if method is None or any(each.star or editor.argument(call, "async_stager") for each in call.args):
        raise NoFixError("it is not plain how to wait for this save")
    if job.start.value is None:
        handle = call.func.value if isinstance(call.func, cst.Attribute) and is_reference(call.func) else None
    else:
        handle = assigned_to(editor, call)
    if handle is None and not (is_dropped(editor, call) and job.start.value):
        raise NoFixError("what there is to wait for has no name here")
    if job.start.loops and _wait_after_loop(run, job, editor, handle, method):
        return editor.fix("Wait for the last save after the loop")
    if handle is None:
        editor.embed(call, f"$.{method}()")
    else:
        editor.insert_after(call, f"{editor.code(handle)}.{method}()")
    if job.start.loops and not job.start.interrupts:
        editor.doubt("training now waits for each save; to keep them overlapped, wait once after the loop")
    return editor.fix("Wait for the save")


def _wait_after_loop(run: Run, job: Job, editor: Editor, handle: cst.BaseExpression | None, method: str) -> bool:
    """Where the handle can be named there, and no jump passes that place."""
    start, outer = job.start, run.loop.place
    if run.managed or run.loop not in start.loops or not isinstance(outer.node, cst.For | cst.While):
        return False
    loop = editor.find(outer.location, (cst.For, cst.While))
    if editor.view(loop).walk(loop, cst.Return) or any(map(run.inside, run.timeline.notes("exit"))):
        return False
    if handle is None:
        return start.place.frame is outer.frame and _keep_handle(editor, start.place, loop, method)
    name = _name_beside_loop(run, job, editor.code(handle))
    if name:
        test = f"{name} is not None" if start.value else ""
        editor.insert_after(loop, guarded(f"{name}.{method}()", test))
    return bool(name)


def _keep_handle(editor: Editor, save: Place, loop: Statement, method: str) -> bool:
    name = editor.fresh_name("pending_save", loop)
    wait = guarded(f"{name}.{method}()", f"{name} is not None")
    editor.insert_before(loop, f"{name} = None")
    editor.insert_before(save.location, wait)
    editor.assign_result(save.location, name)
    editor.insert_after(loop, wait)
    return True


def _name_beside_loop(run: Run, job: Job, code: str) -> str:
    """The loop's own words for a variable or attribute that holds the handle, and that is set before the loop."""
    frame = run.loop.place.frame
    for cell in (write.cell for write in job.homes if write.cell):
        earlier = [write for write in cell.writes if run.before(write)]
        if not run.timeline.follows(run.loop.guard, any_of(run, earlier)):
            continue
        if job.start.value and code.rpartition(".")[2] != cell.name:
            continue
        if cell.owner is frame:
            return cell.name
        for name, variable in frame.cells.items() if isinstance(cell.owner, Object) else ():
            is_private = cell.name.startswith("__")
            if not is_private and [write.value for write in variable.writes] == [cell.owner]:
                return f"{name}.{cell.name}"
    return ""
