"""Findings as the editor shows them: diagnostics, and the rule's page on hover."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types

from resumelint.findings import Finding
from resumelint.report.rules import page
from resumelint.report.summary import DRAWS_NOTE
from resumelint.server.checking import Checked, Mark
from resumelint.server.documents import Snapshot

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostic(mark: Mark, snapshot: Snapshot) -> types.Diagnostic:
    finding, at = mark.finding, mark.finding.location
    message, severity = f"{finding.message}\n{finding.help}", _SEVERITIES[finding.severity]
    places = [(each.location, each.message) for each in finding.related if not each.incidental]
    if mark.is_pointer:
        message, severity = f"In {at.path.name}: {message}", types.DiagnosticSeverity.Information
        places = [(at, "reported here"), *(place for place in places if place[0] != mark.location)]
    related = [
        types.DiagnosticRelatedInformation(types.Location(file.uri, file.range(location)), words)
        for location, words in places
        for file in [snapshot[location.path]]
    ]
    return types.Diagnostic(
        range=snapshot[mark.location.path].range(mark.location),
        message=message,
        severity=severity,
        code=finding.code,
        source="resumelint",
        related_information=related,
    )


def marks_in(checked: Checked, uri: str, within: types.Range) -> Iterator[Mark]:
    for mark in checked.marks.get(uri, ()):
        own = checked.snapshot[mark.location.path].range(mark.location)
        if own.start <= within.end and within.start <= own.end:
            yield mark


def hover(checked: Checked, uri: str, position: types.Position) -> types.Hover | None:
    findings = [mark.finding for mark in marks_in(checked, uri, types.Range(position, position))]
    parts = [remark for finding in findings for remark in _about_fix(finding)]
    parts += [page(checked.rules[each.code]) for each in findings if each.code in checked.rules]
    text = "\n\n".join(dict.fromkeys(parts))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None


def _about_fix(finding: Finding) -> Iterator[str]:
    """What is too long for the title of an action."""
    if fix := finding.fix:
        yield from (f"The fix for {finding.code} is unsafe: {doubt}" for doubt in fix.doubts)
        if fix.changes_draws:
            yield f"{finding.code}: {DRAWS_NOTE}"
    elif no_fix := finding.no_fix:
        yield f"No fix for {finding.code} here: {no_fix.reason}"
        if no_fix.instead:
            yield f"```python\n{no_fix.instead.rstrip()}\n```"
