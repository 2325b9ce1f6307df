"""RSM503: the only checkpoint is overwritten in place."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import load_place
from resumelint.checks.hazard import Hazard
from resumelint.run.paths import Match
from resumelint.run.releases import call_has
from resumelint.run.run import Run
from resumelint.trace.events import Kind


def check(run: Run) -> Iterator[Hazard]:
    paths, timeline = run.checkpoints.paths, run.timeline
    for save in run.resume_saves:
        if (
            not run.inside(save)
            or call_has(run, save, "atomic") is not False
            or save.traits & {"folder", "delegated", "registry"}
            or not paths.is_fixed(save.path)
        ):
            continue
        own = set(paths.patterns(save.path))
        moves = [move for move in timeline.events(Kind.RENAME, Kind.COPY) if run.inside(move)]
        moved = any(
            written == source or written.startswith(source + "/")
            for move in moves
            if move.kind is Kind.RENAME or timeline.follows(save.guard, move.guard)
            for source in paths.patterns(move.subject)
            for written in own
        )
        history = any(
            not paths.is_fixed(other.path) and other.path and len(other.entries) >= len(save.entries)
            for other in run.saves
            if run.inside(other)
        )
        reads = [root for root in run.loaded if run.checkpoints.match(root, save) is not Match.NO]
        if reads and not moved and not history:
            yield Hazard(save.place, related=[(load_place(run), "a resume reads it here")], detail=save)
