"""RSM303: a gradient scaler is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import missing_state
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.statefulness import scaler_has_state
from resumelint.run.states import State
from resumelint.trace.values import Const

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    for hazard in missing_state(run, "scaler", scaler_has_state):
        scaler = hazard.subject
        assert isinstance(scaler, State)
        test = scaler.built.argument("enabled") if scaler.built else None
        if (
            test is not scaler.built
            and test
            and not hazard.setting
            and not isinstance(scaler.argument("enabled"), Const)
        ):
            hazard.setting = f"`{test.code}` holds"
        yield hazard
