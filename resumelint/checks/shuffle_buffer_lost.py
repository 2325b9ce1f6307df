"""RSM602: a restored stream has a shuffle buffer, whose rows are not in its state."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import constant


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        for _, stream in loader.datasets:
            if not stream.has("stream") or not stream.restored or not loader.resumes_mid_epoch:
                continue
            for note in run.timeline.about(stream.value, Kind.NOTE):
                buffered = "shuffle-buffer" in note.traits and constant((note.given or {}).get("buffer_size")) != 1
                if buffered and run.timeline.possible(note.guard, loader.restored_guard):
                    related = [(loader.restores[0].place, "the position is restored here")]
                    yield Hazard(note.place, {"name": stream.name}, related=related, subject=stream)
