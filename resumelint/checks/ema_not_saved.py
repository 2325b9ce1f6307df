"""RSM304: averaged weights are missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.logic import ALWAYS
from resumelint.analysis.run import Run
from resumelint.checks._state import (
    missing_state,
)
from resumelint.rule import Hazard

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    return missing_state(run, "ema", lambda _run, _average: ALWAYS)
