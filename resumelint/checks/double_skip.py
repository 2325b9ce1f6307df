"""RSM105: a loader is restored to its position and skipped forward too."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import story
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip
from resumelint.trace.values import Const


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        if not loader.resumes_mid_epoch:
            continue
        for skip in loader.skips:
            amounts = run.timeline.options(skip.amount, run.timeline.all(skip.guard, loader.restored_guard))
            if any(run.restores_into(amount) for _, amount in amounts) and not _numbered_from_position(
                run, loader, skip
            ):
                fields = {"name": loader.state.name}
                yield Hazard(skip.place, fields, related=story(run, loader.state), subject=loader.state)
                break


def _numbered_from_position(run: Run, loader: Loader, skip: Skip) -> bool:
    """The tested index starts at the restored position, so the test never holds."""
    starts = [view.amount for each in loader.passes for view, _ in each.numbering]
    return (
        skip.how == "test"
        and (not starts or any(not isinstance(start, Const) for start in starts))
        and not skip.counts_down
    )
