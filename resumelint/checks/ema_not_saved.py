"""RSM304: averaged weights are missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import missing_state
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.logic import ALWAYS, NEVER
from resumelint.trace.values import Reach

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    return missing_state(run, "ema", lambda run, average: NEVER if _is_overwritten(run, average) else ALWAYS)


def _is_overwritten(run: Run, average: State) -> bool:
    """Every turn opens by copying other weights over it, and no checkpoint falls inside a turn."""
    if not run.updates or any(loader.mid_saves for loader in run.loaders):
        return False
    its_own = Reach(average.members.__contains__)
    return any(
        change.name == "copy_"
        and not any(map(its_own, change.args or ()))
        and change.time < run.updates[0].time
        and run.timeline.follows(run.updates[0].guard, change.guard)
        for change in average.active
    )
