"""RSM603: `optimize(use_checkpoint=True)` on a release that loses its progress file."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.values import constant
from resumelint.checks._releases import by_release
from resumelint.rule import Hazard

NEEDS_RESUME = False
_REMOTE = ("s3://", "gs://", "r2://", "/teamspace/")


def check(run: Run) -> Iterator[Hazard]:
    for call in run.scene.notes("optimize"):
        given = call.given or {}
        if not any(constant(value) is True for value in run.scene.values(given.get("use_checkpoint"))):
            continue
        if any(pattern.startswith(_REMOTE) for pattern in run.checkpoints.paths.patterns(given.get("output_dir"))):
            yield from by_release(run, "progress-path-cut", Hazard(call.place))
        elif run.affected("progress-path-cut-locally").affected:
            yield from by_release(run, "progress-path-cut-locally", Hazard(call.place))
