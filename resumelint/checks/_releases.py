"""Hazards whose cure is an upgrade."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run


def by_release(run: Run, behaviour: str, hazard: Hazard) -> Iterator[Hazard]:
    """The hazard at full severity on a release known to have it, as a warning if none is known, else not at all."""
    verdict = run.affected(behaviour)
    if verdict.affected is False:
        return
    hazard.fields = {**hazard.fields, "origin": verdict.origin, "releases": run.affected_releases(behaviour)}
    if verdict.affected is None:
        hazard.variant, hazard.severity = "unpinned", "warning"
    yield hazard
