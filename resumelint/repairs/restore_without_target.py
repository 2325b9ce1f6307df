"""RSM706: give the restore the fresh state as its target."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._arguments import passed
from resumelint.repairs._syntax import assigned_to, called
from resumelint.repairs._tree_sites import entries_of, the_load, the_saves
from resumelint.run.run import Run
from resumelint.trace.values import Lineage


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    """In the form that the call takes."""
    load = the_load(run)
    call, target = editor.find(load.place.location, cst.Call), passed(editor, load, "target")
    name, saves = _fresh_tree(run, editor, call), the_saves(run)
    data = passed(editor, saves[0], "data") if len(saves) == 1 else None
    if isinstance(target, cst.Name) and target.value == "None":
        editor.replace(target, name)
    elif isinstance(target, cst.Call) and not target.args:
        editor.add_argument(target, name)
    elif target is None and isinstance(data, cst.Call) and called(data) == "StandardSave":
        editor.add_argument(call, f"{editor.code(data.func).removesuffix('Save')}Restore({name})", "args")
    elif target is None and called(call) == "msgpack_restore" and len(call.args) == 1:
        module = editor.name_for("flax.serialization", call)
        editor.replace(call, f"{module}.from_bytes({name}, {editor.code(call.args[0].value)})")
    else:
        raise NoFixError("it is not known how this call takes a target")
    return editor.fix("Give the restore the fresh state as its target")


def _fresh_tree(run: Run, editor: Editor, call: cst.Call) -> str:
    """The variable that takes the result, if it holds state; or else a dict like the one that is saved."""
    load, holder = the_load(run), assigned_to(editor, call)
    homes = {each.value.home for each in run.states.values() if isinstance(each.value, Lineage)}
    early = ((home, write) for home in homes for write in home.writes if write.time < load.time)
    fresh = {home.name for home, write in early if run.timeline.follows(load.guard, write.guard)}
    if holder and editor.code(holder) in fresh:
        return editor.code(holder)
    trees = [entries_of(run, editor, save.value) for save in the_saves(run)]
    mapping, entries = trees[0]
    if len(trees) == 1 and isinstance(mapping, cst.Dict) and set(map(editor.code, entries.values())) <= fresh:
        return editor.code(mapping)
    raise NoFixError("no fresh state is at hand to serve as the target")
