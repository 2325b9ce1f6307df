"""RSM402: a finished epoch runs again, or an unfinished one is dropped."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.lags import lags
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event
from resumelint.rule import Hazard

YIELDS_TO = ("RSM110",)


def check(run: Run) -> Iterator[Hazard]:
    for counter in run.counters:
        for lag in lags(counter):
            if abs(lag.turns) != 1 or not _is_felt(run, lag.save, lag.turns) or counter.restored_at is None:
                continue
            batch_loop = any(update.loops[-1] is counter.loop for update in run.updates)
            fields = {"name": counter.name, "turn": "step" if batch_loop else "epoch"}
            related = [
                (lag.entry.place, "the number is saved here"),
                (counter.loop.place, "the loop starts from it here"),
            ]
            variant = "default" if lag.turns < 0 else "dropped"
            yield Hazard(counter.restored_at, fields, variant, related, subject=counter, detail=lag)
            return


def _is_felt(run: Run, save: Event, turns: int) -> bool:
    for feed in run.feeds:
        if feed.epoch_loop is None:
            continue
        if feed.is_mid_epoch(save):
            # Without a position, the rest of the epoch is lost or repeated either way, which RSM102 reports.
            return bool(feed.restores or feed.skips or feed.offset)
        if turns < 0 and (feed.skips or feed.offset or feed.hidden):
            return False  # entering the finished epoch again may skip all of it
    return True
