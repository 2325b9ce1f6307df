"""Lints the files that ran, and tells which findings the run bears out."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from resumelint.config.options import Options
from resumelint.errors import ConfigError
from resumelint.findings import Finding
from resumelint.lint.linter import Linter
from resumelint.verify import outcome
from resumelint.verify.outcome import Difference, KillPoint

# The state in which a rule's hazard shows, by the longest prefix of its code.
_SHOWS_IN = {
    "RSM1": {outcome.BATCHES},
    "RSM101": {outcome.COUNTERS},
    "RSM110": {outcome.BATCHES, outcome.LENGTH},
    "RSM2": {outcome.BATCHES},
    "RSM205": {outcome.RANDOM},
    "RSM206": {outcome.RANDOM},
    "RSM207": {outcome.RANDOM},
    "RSM208": {outcome.RANDOM},
    "RSM301": {outcome.OPTIMIZER},
    "RSM302": {outcome.RATE},
    "RSM303": {outcome.SCALE},
    "RSM304": {outcome.OTHER_WEIGHTS, outcome.SAVED},
    "RSM308": {outcome.RATE},
    "RSM309": {outcome.RATE},
    "RSM402": {outcome.COUNTERS},
    "RSM403": {outcome.BATCHES},
    "RSM504": {outcome.OPTIMIZER},
    "RSM601": {outcome.BATCHES},
    "RSM602": {outcome.BATCHES},
    "RSM605": {outcome.WEIGHTS, outcome.OPTIMIZER, outcome.CHECKPOINT},
    "RSM606": {outcome.OPTIMIZER},
}
_TORN_SAVES = ("RSM503", "RSM505")
_BEST_SCORE = "RSM404"


def lint(files: Collection[Path]) -> tuple[Finding, ...]:
    """Writes nothing: no cache, and no recovery of an interrupted fix."""
    if not (paths := sorted(path for path in files if path.is_file())):
        return ()
    try:
        linter = Linter(paths, Options(strict=True, no_cache=True, no_baseline=True), write=False)
        found = linter.lint(linter.workspace, None).findings
    except ConfigError:
        return ()  # a plain lint reports it, and the run's verdict does not depend on it
    return tuple(finding for finding in found if not finding.code.startswith("RSM9"))


def with_forgotten_best(point: KillPoint, findings: Collection[Finding]) -> KillPoint:
    """While the score still improves, a reset best score changes no file.

    The run shows that the variable is lost, and the linter that it decides which weights are kept.
    """
    for finding in findings:
        for each in point.differences:
            lost = _named(finding).intersection(each.names)
            if point.verdict == "exact" and finding.code == _BEST_SCORE and each.state == outcome.COUNTERS and lost:
                detail = f"`{min(lost)}` was reset, and it decides which weights are kept"
                extra = Difference(outcome.SAVED, each.step, detail, tuple(lost), each.rank)
                return replace(point, verdict="diverges", differences=(*point.differences, extra))
    return point


def confirms(point: KillPoint, finding: Finding, roles: Mapping[str, str]) -> bool:
    if point.verdict not in ("diverges", "crashes"):
        return False
    if point.kind == outcome.DURING_SAVE or finding.code in _TORN_SAVES:
        return point.kind == outcome.DURING_SAVE and finding.code in _TORN_SAVES
    if point.crash:
        spots = [finding.location, *(related.location for related in finding.related)]
        rows = {(spot.path, row) for spot in spots for row in range(spot.start.row, spot.end.row + 1)}
        can_crash = finding.code.startswith(("RSM306", "RSM5", "RSM606", "RSM7"))
        return can_crash and any((frame.path, frame.row) in rows for frame in point.crash.frames)
    states = {each.state for each in point.differences if each.names or each.state != outcome.RANDOM}
    if expected := _SHOWS_IN.get(finding.code) or _SHOWS_IN.get(finding.code[:4]):
        return bool(expected & states)
    names = {name for each in point.differences for name in each.names}
    return any(
        roles.get(named) in states or any(name == named or name.startswith(named + ".") for name in names)
        for named in _named(finding)
    )


def _named(finding: Finding) -> set[str]:
    return set(re.findall(r"`([^`]+)`", finding.message))
