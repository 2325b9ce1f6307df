"""RSM301: an optimizer with state is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import missing_state
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.statefulness import optimizer_has_moments, optimizer_has_state
from resumelint.run.states import State

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    for hazard in missing_state(run, "optimizer", optimizer_has_state):
        assert isinstance(hazard.subject, State)
        if not run.timeline.possible(optimizer_has_moments(run, hazard.subject)):
            hazard.variant = "rate"
        yield hazard
