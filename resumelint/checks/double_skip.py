"""RSM105: a loader is restored to its position and skipped forward too."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.facts.skips import Skip
from resumelint.analysis.run import Run
from resumelint.analysis.values import Const
from resumelint.checks._state import story
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        if not feed.resumes_mid_epoch:
            continue
        for skip in feed.skips:
            amounts = run.scene.options(skip.amount, run.scene.all(skip.guard, feed.restored_guard))
            if any(run.restores_into(amount) for _, amount in amounts) and not _numbered_from_position(run, feed, skip):
                fields = {"name": feed.loader.name}
                yield Hazard(skip.place, fields, related=story(run, feed.loader), subject=feed.loader)
                break


def _numbered_from_position(run: Run, feed: Feed, skip: Skip) -> bool:
    """The tested index starts at the restored position, so the test never holds."""
    starts = [view.amount for each in feed.passes for view, _ in each.numbering]
    return (
        skip.how == "test"
        and (not starts or any(not isinstance(start, Const) for start in starts))
        and not skip.counts_down
    )
