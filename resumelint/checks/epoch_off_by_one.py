"""RSM402: a finished epoch runs again, or an unfinished one is dropped."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.lags import lags
from resumelint.run.run import Run
from resumelint.trace.events import Event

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
    for loader in run.loaders:
        if loader.epoch_loop is None:
            continue
        if loader.is_mid_epoch(save):
            # Without a position, the rest of the epoch is lost or repeated either way, which RSM102 reports.
            return bool(loader.restores or loader.skips or loader.offset)
        if turns < 0 and (loader.skips or loader.offset or loader.hidden):
            return False  # entering the finished epoch again may skip all of it
    return True
