"""RSM313: a resume leaves a model or an optimizer in evaluation mode, and training goes on in it."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.modes import left_evaluating
from resumelint.run.run import Run
from resumelint.trace.events import Kind

YIELDS_TO = ("RSM607",)


def check(run: Run) -> Hazards:
    for state, cause in left_evaluating(run):
        is_load = cause.kind is Kind.RESTORE
        variant = "optimizer" if state.role == "optimizer" else "load" if is_load else "default"
        yield about(state, cause.place, variant, [(run.loop.place, "training goes on here")], detail=cause)
