"""RSM303: a gradient scaler is missing from the checkpoint."""

from resumelint.checks._hazards import Hazards, not_saved
from resumelint.run.run import Run
from resumelint.run.stakes import unsaved
from resumelint.run.statefulness import scaler_has_state
from resumelint.trace.logic import ALWAYS

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Hazards:
    for scaler, when in unsaved(run, "scaler"):
        hazard = not_saved(run, scaler, when)
        test = scaler.built and scaler.built.argument("enabled")
        if test and test is not scaler.built and not hazard.setting and scaler_has_state(run, scaler) != ALWAYS:
            hazard.setting = f"`{test.code}` holds"
        yield hazard
