"""RSM303: a gradient scaler is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.statefulness import scaler_has_state
from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.values import Const
from resumelint.checks._state import missing_state
from resumelint.rule import Hazard

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    for hazard in missing_state(run, "scaler", scaler_has_state):
        scaler = hazard.subject
        assert isinstance(scaler, Thing)
        test = scaler.built.argument("enabled") if scaler.built else None
        if (
            test is not scaler.built
            and test
            and not hazard.setting
            and not isinstance(scaler.argument("enabled"), Const)
        ):
            hazard.setting = f"`{test.code}` holds"
        yield hazard
