"""Findings as SARIF 2.1.0, in the form that GitHub's code scanning takes."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from resumelint import __version__
from resumelint.config.catalogue import RuleInfo
from resumelint.config.settings import SettingsFor
from resumelint.findings import Finding, Fix, Location
from resumelint.lint import baseline
from resumelint.report import rules
from resumelint.report.json import Json
from resumelint.source.layout import Layouts
from resumelint.source.workspace import Workspace

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LONGEST_DESCRIPTION = 1024  # GitHub's limit


def as_json(findings: Sequence[Finding], workspace: Workspace, settings_for: SettingsFor) -> Json:
    infos = {found.code: settings_for(found.location.path).rules.info(found.code) for found in findings}
    codes = sorted(infos)
    results = [
        {**_result(finding), "ruleIndex": codes.index(finding.code), "partialFingerprints": {"resumelint/v1": mark}}
        for finding, mark in zip(findings, fingerprints(findings, workspace), strict=True)
    ]
    driver = {"name": "resumelint", "version": __version__, "rules": [_rule(infos[code]) for code in codes]}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(info: RuleInfo) -> Json:
    short, page = info.summary or info.name, rules.page(info)
    return {
        "id": info.code,
        "name": info.name,
        "shortDescription": {"text": short[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": (info.finds or short)[:_LONGEST_DESCRIPTION]},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": info.severity},
        "properties": {"precision": "high", "tags": ["reliability"]},
    }


def _result(finding: Finding) -> Json:
    cell = "" if finding.location.cell is None else f"Cell {finding.location.cell}, line {finding.location.start.row}:"
    numbered = list(enumerate(finding.related, 1))
    # GitHub shows a related location only if the message links to it.
    links = ", ".join(f"[{_plain(related.message)}]({number})" for number, related in numbered)
    message = finding.message if finding.message.endswith(".") else f"{finding.message}."
    text = " ".join(filter(None, [cell, _plain(message), _plain(finding.help), f"See: {links}." if links else ""]))
    result: Json = {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [_location(finding.location)],
        "relatedLocations": [
            {"id": number, "message": {"text": _plain(related.message)}, **_location(related.location)}
            for number, related in numbered
        ],
    }
    # SARIF has no way to address the text of a notebook's cell.
    if finding.fix and finding.fix.edits and all(edit.location.cell is None for edit in finding.fix.edits):
        result["fixes"] = [_fix(finding.fix)]
    if finding.no_fix:
        result["properties"] = {"noFix": asdict(finding.no_fix)}
    return result


def _plain(text: str) -> str:
    """Square brackets make links in a SARIF message, and braces make placeholders."""
    for old, new in (("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")):
        text = text.replace(old, new)
    return text


def _location(location: Location) -> Json:
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(location.path)}, "region": _region(location)}}


def _region(location: Location) -> Json:
    start, end = location.start, location.end
    if location.cell is not None:
        inside = {"cell": location.cell, "row": start.row, "column": start.column}
        return {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1, "properties": inside}
    return {"startLine": start.row, "startColumn": start.column, "endLine": end.row, "endColumn": end.column}


def _uri(path: Path) -> str:
    real, here = Path(os.path.realpath(path)), Path(os.path.realpath("."))
    return quote(os.fsencode(real.relative_to(here).as_posix())) if real.is_relative_to(here) else real.as_uri()


def _fix(fix: Fix) -> Json:
    by_file: dict[Path, list[Json]] = {}
    for edit in fix.edits:
        replacement: Json = {"deletedRegion": _region(edit.location), "insertedContent": {"text": edit.content}}
        by_file.setdefault(edit.location.path, []).append(replacement)
    return {
        "description": {"text": _plain(fix.message)},
        "artifactChanges": [
            {"artifactLocation": {"uri": _uri(path)}, "replacements": edits} for path, edits in by_file.items()
        ],
        "properties": {"applicability": fix.applicability, "changesDraws": fix.changes_draws, "doubts": [*fix.doubts]},
    }


def fingerprints(findings: Sequence[Finding], workspace: Workspace) -> Iterator[str]:
    """Built from the baseline's marks, so they stay the same when lines move."""
    layouts = Layouts(workspace)
    seen: Counter[str] = Counter()
    for finding in findings:
        entry = baseline.entry_for(finding, layouts)
        marks = " ".join([_uri(entry.file), entry.code, entry.scope, entry.message])
        digest = hashlib.sha256(marks.encode(errors="replace")).hexdigest()[:16]
        seen[digest] += 1
        yield f"{digest}:{seen[digest]}"
