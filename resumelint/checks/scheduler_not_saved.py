"""RSM302: a stepped scheduler is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import missing_state
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.statefulness import scheduler_has_state
from resumelint.run.states import State
from resumelint.trace.logic import NEVER, Guard
from resumelint.trace.values import Value

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    return missing_state(run, "scheduler", _needed)


def _needed(run: Run, scheduler: State) -> Guard:
    # One that another scheduler steps is that one's business.
    inner = all(
        run.roles.of.get(step.place.frame.receiver or Value()) == "scheduler"
        and step.place.frame.receiver is not scheduler.value
        for step in scheduler.active
    )
    return NEVER if inner else scheduler_has_state(run, scheduler)
