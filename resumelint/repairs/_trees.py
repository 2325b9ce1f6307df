"""The repairs for a checkpoint that is a tree of values. Those that write `state_dict` calls are not for it."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import _tree_entries, _tree_progress
from resumelint.repairs._arguments import passed
from resumelint.repairs._tree_sites import is_part, the_load, unwrapped, variable_of
from resumelint.run.counters import Counter
from resumelint.run.discards import Dropped
from resumelint.run.lags import Lag
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.values import Lineage

_KEPT = ("optimizer_not_saved", "ema_not_saved", "generator_not_saved", "saved_not_restored")


def repair(rule: str, run: Run, hazard: Hazard, editor: Editor) -> Fix:
    subject, detail = hazard.subject, hazard.detail
    loader = next((each for each in run.loaders if subject in (each, each.state)), None)
    if isinstance(detail, Dropped):
        return _take_result(run, detail, editor)
    if rule == "loader_not_saved" and loader:
        return _tree_entries.keep_position(run, loader, editor)
    if rule in _KEPT and isinstance(subject, State) and hazard.variant != "branch" and not loader:
        is_copied = is_part(subject) and subject.saved
        return (_tree_entries.take_whole if is_copied else _tree_entries.keep)(run, subject, editor)
    if isinstance(subject, Counter) and isinstance(detail, Lag):
        return _tree_progress.shift_start(run, subject, detail, editor)
    if isinstance(subject, Counter) and rule == "counter_not_restored" and detail is None:
        return _tree_progress.start_from_number(run, subject, editor)
    raise NoFixError("no edit is sure for a checkpoint that is a tree of values")


def _take_result(run: Run, dropped: Dropped, editor: Editor) -> Fix:
    """Assign the new tree to the variable that served as its target."""
    load, names = the_load(run), {variable_of(each) for each in dropped.lost}
    target = passed(editor, load, "target")
    name = editor.code(unwrapped(target)) if target else ""
    is_rebound = all(isinstance(each.value, Lineage) for each in dropped.lost)
    if names != {name} or not is_rebound or load.place.node is not dropped.call.place.node:
        raise NoFixError(
            "it is not known where each part of the result belongs", instead=f"restored = {load.place.code}"
        )
    if isinstance(target, cst.Call):
        editor.doubt(f"the result has to be of the same make as `{name}`")
    editor.assign_result(load.place.location, name)
    return editor.fix(f"Assign the result to `{name}`")
