"""RSM404: the best score starts over, so a worse model replaces the best."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.checks._state import (
    load_place,
)
from resumelint.rule import Hazard

YIELDS_TO = ("RSM306", "RSM307")


def check(run: Run) -> Iterator[Hazard]:
    for best in run.counters:
        if best.role != "best" or best.restored or not best.starts_over or best.belongs_elsewhere:
            continue
        for write in run.events(Kind.SAVE, Kind.COPY, Kind.RENAME):
            if best.decides(write) and _overwrites(run, write):
                related = [
                    (write.place, "it decides whether this is written"),
                    (load_place(run), "the checkpoint is read here"),
                ]
                yield Hazard(best.built, {"name": best.name}, related=related, subject=best)
                break


def _overwrites(run: Run, write: Event) -> bool:
    """A file named after the epoch or the score replaces nothing."""
    return write.path is None or not run.scene.varies(write.path)
