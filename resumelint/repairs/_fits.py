"""The repairs for a model that trains itself. Those that write `state_dict` calls are not for it."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._fit_epochs import start_from_epoch
from resumelint.repairs._fit_optimizer import keep_optimizer
from resumelint.repairs._fit_records import keep_record
from resumelint.run.discards import Dropped
from resumelint.run.fit_losses import LostOptimizer, Restart
from resumelint.run.fits import Fit, fit_of
from resumelint.run.run import Run


def repair(rule: str, run: Run, hazard: Hazard, editor: Editor) -> Fix:
    fit = fit_of(run)
    if fit and isinstance(hazard.detail, Restart):
        return start_from_epoch(fit, hazard.detail, editor)
    if fit and isinstance(hazard.detail, LostOptimizer):
        return keep_optimizer(fit, hazard.detail, editor)
    if fit and isinstance(hazard.detail, Dropped):
        return _take_result(fit, hazard, editor)
    if fit and hazard.variant == "saver":
        return keep_record(fit, hazard.detail, editor)
    raise NoFixError("no edit is sure for a model that is saved in this way")


def _take_result(fit: Fit, hazard: Hazard, editor: Editor) -> Fix:
    model = getattr(editor.find(fit.call.place.location, cst.Call).func, "value", None)
    if hazard.place.frame is not fit.call.place.frame or not isinstance(model, cst.Name):
        raise NoFixError("the model that is trained has no name here", instead=f"model = {hazard.place.code}")
    editor.doubt("whatever was given the model before this keeps the old one")
    editor.assign_result(hazard.place.location, model.value)
    return editor.fix(f"Assign the result to `{model.value}`")
