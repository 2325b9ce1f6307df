"""RSM301: an optimizer with state is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.statefulness import optimizer_has_state
from resumelint.analysis.run import Run
from resumelint.checks._state import missing_state
from resumelint.rule import Hazard

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    return missing_state(run, "optimizer", optimizer_has_state)
