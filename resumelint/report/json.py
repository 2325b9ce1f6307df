"""Findings as JSON, with the fields of ruff's."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict

from resumelint.findings import Finding, Fix, Location

Json = dict[str, object]


def as_json(findings: Iterable[Finding]) -> list[Json]:
    return [
        {
            "code": finding.code,
            "name": finding.name,
            "severity": finding.severity,
            "message": finding.message,
            "help": finding.help,
            **_span(finding.location),
            "noqa_row": finding.location.start.row,
            "url": None,
            "related": [{"message": related.message, **_span(related.location)} for related in finding.related],
            "fix": _fix(finding.fix) if finding.fix else None,
            "no_fix": asdict(finding.no_fix) if finding.no_fix else None,
        }
        for finding in findings
    ]


def _span(location: Location) -> Json:
    return {
        "filename": str(location.path),
        "cell": location.cell,
        "location": asdict(location.start),
        "end_location": asdict(location.end),
    }


def _fix(fix: Fix) -> Json:
    return {
        "applicability": fix.applicability,
        "message": fix.message,
        "changes_draws": fix.changes_draws,
        "doubts": list(fix.doubts),
        "edits": [{"content": edit.content, **_span(edit.location)} for edit in fix.edits],
    }
