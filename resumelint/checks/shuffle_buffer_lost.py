"""RSM602: a restored stream has a shuffle buffer, whose rows are not in its state."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import constant
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        for _, stream in feed.datasets:
            if not stream.has("stream") or not stream.restored or not feed.resumes_mid_epoch:
                continue
            for note in run.scene.about(stream.value, Kind.NOTE):
                buffered = "shuffle-buffer" in note.traits and constant((note.given or {}).get("buffer_size")) != 1
                if buffered and run.scene.possible(note.guard, feed.restored_guard):
                    related = [(feed.restores[0].place, "the position is restored here")]
                    yield Hazard(note.place, {"name": stream.name}, related=related, subject=stream)
