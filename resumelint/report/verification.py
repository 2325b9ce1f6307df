"""The result of `resumelint verify`, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

from resumelint.report import json
from resumelint.report.console import Paint, paragraph, place, printable, relative
from resumelint.report.summary import count
from resumelint.verify import outcome
from resumelint.verify.outcome import Difference, KillPoint, Verification

_ALWAYS_SHOWN = (outcome.WEIGHTS, outcome.OPTIMIZER, outcome.RATE, outcome.BATCHES, outcome.RANDOM, outcome.COUNTERS)
_COLUMN = 19
_STYLES = {"exact": "good", "diverges": "bad", "crashes": "bad", "inconclusive": "warning"}


def as_json(result: Verification) -> json.Json:
    findings = zip(json.as_json(result.findings), result.findings, strict=True)
    return {
        "verdict": result.verdict,
        "reason": result.reason,
        "kill_points": [_point_as_json(point) for point in result.kill_points],
        "not_tried": [{"kind": kind, "reason": reason} for kind, reason in result.not_tried],
        "findings": [{**fields, "confirmed": finding in result.confirmed} for fields, finding in findings],
        "scratch": str(result.scratch) if result.scratch else None,
    }


def _point_as_json(point: KillPoint) -> json.Json:
    fields = asdict(point)
    if point.crash:
        frames = [{"filename": str(each.path), "row": each.row, "code": each.code} for each in point.crash.frames]
        fields["crash"]["frames"] = frames
    return fields


def as_text(result: Verification, paint: Paint) -> Iterator[str]:
    for point in result.kill_points:
        yield from _point(point, paint)
    if result.exact:
        yield from (f"{kind}: not tried, as {printable(reason)}" for kind, reason in result.not_tried)
        yield ""
    for finding in sorted(result.findings, key=lambda finding: finding not in result.confirmed):
        mark = "confirmed" if finding in result.confirmed else "not shown by this run"
        yield from paragraph(
            f"  {place(finding.location, column=False)}: {finding.code} [{mark}]", finding.message, " " * 4
        )
    if result.findings:
        yield ""
    if result.scratch:
        yield f"The scratch folder is kept: {printable(str(result.scratch))}"
    first, *rest = map(printable, result.reason.splitlines())
    yield paint(first if result.kill_points else f"No verdict. {first}", _STYLES[result.verdict])
    yield from (f"  {line}" for line in rest)


def _point(point: KillPoint, paint: Paint) -> Iterator[str]:
    verdict = paint(point.verdict, _STYLES[point.verdict])
    if point.verdict == "exact":
        verdict += f" in {count(point.compared, 'step')}"
    elif not point.counts:
        verdict += " (apart from the verdict)"
    yield f"{point.kind}: killed after step {point.step}, resumed from {printable(point.checkpoint or '')}: {verdict}"
    if point.note and (point.verdict == "exact" or not point.counts):
        yield from paragraph(" ", point.note, "  ")
    if point.crash:
        yield ""
        for frame in point.crash.frames[-3:]:
            yield f"  {printable(relative(frame.path))}:{frame.row}: {printable(frame.code)}"
        lines = point.crash.error.splitlines()
        yield from (f"  {printable(line)}" for line in (lines if len(lines) < 10 else [*lines[:3], "...", *lines[-6:]]))
    elif point.verdict == "diverges":
        yield ""
        yield from _table(point.differences)
    if point.verdict != "exact":
        yield ""


def _table(differences: tuple[Difference, ...]) -> Iterator[str]:
    states = [each.state for each in differences]
    compared = any(state not in (outcome.CHECKPOINT, outcome.LENGTH) for state in states)
    several = any(each.rank for each in differences)
    for state in dict.fromkeys([*(_ALWAYS_SHOWN if compared else ()), *states]):
        label, found = f"  {state:<{_COLUMN - 3}}", [each for each in differences if each.state == state]
        if not found:
            yield f"{label} same"
            continue
        found = [each for each in found if each.names] or found
        first = min(found, key=lambda each: each.step)
        ranks = f" on rank {', '.join(str(each.rank) for each in found)}" if several else ""
        is_idle = state == outcome.RANDOM and not first.names
        text = first.detail if is_idle else f"from step {first.step}{ranks}: {first.detail}"
        yield from paragraph(label, text, " " * _COLUMN)
