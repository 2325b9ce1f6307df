"""Chooses the repair that suits the way in which a run keeps its state. A rule's own is for `state_dict`."""

from importlib import import_module

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.run.fits import has_compiled_model
from resumelint.run.named_objects import names_objects
from resumelint.run.run import Run
from resumelint.run.trees import keeps_trees

_ORDER_OF_FILES = ("latest_by_string_sort", "rotation_deletes_newest")
_OTHER_WAYS = (
    (names_objects, "_named_objects", (*_ORDER_OF_FILES, "weights_only_crash")),
    (keeps_trees, "_trees", (*_ORDER_OF_FILES, "async_save_not_awaited", "restore_without_target")),
    (has_compiled_model, "_fits", _ORDER_OF_FILES),
)
"""Whether a run keeps its state in that way, the module that repairs it, and the rules whose own repair fits too."""


def repair(rule: str, run: Run, hazard: Hazard, editor: Editor) -> Fix:
    other = next((module for applies, module, fitting in _OTHER_WAYS if rule not in fitting and applies(run)), None)
    own = import_module(f"resumelint.repairs.{other or rule}").repair
    fix: Fix = own(rule, run, hazard, editor) if other else own(run, hazard, editor)
    return fix
