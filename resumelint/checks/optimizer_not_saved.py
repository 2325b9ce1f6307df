"""RSM301: an optimizer with state is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.statefulness import optimizer_has_moments, optimizer_has_state
from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.checks._state import missing_state
from resumelint.rule import Hazard

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    for hazard in missing_state(run, "optimizer", optimizer_has_state):
        assert isinstance(hazard.subject, Thing)
        if not run.scene.possible(optimizer_has_moments(run, hazard.subject)):
            hazard.variant = "rate"
        yield hazard
