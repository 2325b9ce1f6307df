"""RSM304: averaged weights are missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.logic import ALWAYS, NEVER
from resumelint.analysis.run import Run
from resumelint.analysis.values import Reach
from resumelint.checks._state import missing_state
from resumelint.rule import Hazard

YIELDS_TO = ("RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    return missing_state(run, "ema", lambda run, average: NEVER if _is_overwritten(run, average) else ALWAYS)


def _is_overwritten(run: Run, average: Thing) -> bool:
    """Every turn opens by copying other weights over it, and no checkpoint falls inside a turn."""
    if not run.updates or any(feed.mid_saves for feed in run.feeds):
        return False
    its_own = Reach(average.members.__contains__)
    return any(
        change.name == "copy_"
        and not any(map(its_own, change.args or ()))
        and change.time < run.updates[0].time
        and run.scene.follows(run.updates[0].guard, change.guard)
        for change in average.active
    )
