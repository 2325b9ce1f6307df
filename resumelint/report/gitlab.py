"""Findings as a GitLab Code Quality report, with the fields of ruff's."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from resumelint.findings import Finding, Location, Position
from resumelint.report.console import printable, relative
from resumelint.report.json import Json
from resumelint.report.sarif import fingerprints
from resumelint.source.workspace import Workspace

_SEVERITIES = {"error": "major", "warning": "minor"}


def as_json(findings: Sequence[Finding], workspace: Workspace) -> list[Json]:
    return [
        {
            "check_name": finding.code,
            "description": f"{finding.code}: {_cell(finding.location)}{printable(finding.message)}",
            "severity": _SEVERITIES[finding.severity],
            "fingerprint": mark,
            "location": {"path": _path(finding.location.path), "positions": _positions(finding.location)},
        }
        for finding, mark in zip(findings, fingerprints(findings, workspace), strict=True)
    ]


def _cell(location: Location) -> str:
    return "" if location.cell is None else f"cell {location.cell}, line {location.start.row}: "


def _positions(location: Location) -> Json:
    """GitLab counts the lines of a notebook's JSON, so only the description can give a place in a cell."""
    start, end = (location.start, location.end) if location.cell is None else (Position(1, 1), Position(1, 1))
    return {"begin": {"line": start.row, "column": start.column}, "end": {"line": end.row, "column": end.column}}


def _path(path: Path) -> str:
    """From the root of the repository, which a GitLab job names, wherever in it the command runs."""
    root = os.environ.get("CI_PROJECT_DIR")
    name = os.path.relpath(os.path.realpath(path), os.path.realpath(root)) if root else relative(path)
    return printable(Path(name).as_posix())
