"""RSM303: a gradient scaler is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.checks._state import (
    missing_state,
    scaler_has_state,
)
from resumelint.rule import Hazard

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    return missing_state(run, "scaler", scaler_has_state)
