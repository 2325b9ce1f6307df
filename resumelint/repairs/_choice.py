"""Chooses the repair that suits the way in which a run keeps its state. A rule's own is for `state_dict`."""

from __future__ import annotations

from importlib import import_module

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor
from resumelint.findings import Fix
from resumelint.repairs import _named_objects
from resumelint.run.fits import has_compiled_model
from resumelint.run.run import Run
from resumelint.run.trees import keeps_trees


def repair(rule: str, run: Run, hazard: Hazard, editor: Editor) -> Fix:
    own = import_module(f"resumelint.repairs.{rule}")
    if _named_objects.takes_over(rule, run):
        return _named_objects.repair(rule, run, hazard, editor)
    if keeps_trees(run) and not getattr(own, "FITS_TREES", False):
        from resumelint.repairs import _trees

        return _trees.repair(rule, run, hazard, editor)
    if has_compiled_model(run) and not getattr(own, "FITS_COMPILED", False):
        from resumelint.repairs import _fits

        return _fits.repair(run, hazard, editor)
    fix: Fix = own.repair(run, hazard, editor)
    return fix
