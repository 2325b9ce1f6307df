"""Findings as GitHub Actions annotations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from resumelint.findings import Finding
from resumelint.report.console import place, printable, relative


def as_commands(findings: Iterable[Finding]) -> Iterator[str]:
    for finding in findings:
        properties = ",".join(f"{key}={_escape_property(str(value))}" for key, value in _properties(finding).items())
        lines = [f"{place(finding.location)}: {finding.code} {printable(finding.message)}"]
        lines += [f"  {place(related.location)}: {printable(related.message)}" for related in finding.related]
        lines += [f"  help: {printable(finding.help)}"] if finding.help else []
        yield f"::{finding.severity} {properties}::" + "%0A".join(line.replace("%", "%25") for line in lines)


def _properties(finding: Finding) -> dict[str, object]:
    location = finding.location
    properties: dict[str, object] = {"title": f"resumelint ({finding.code})", "file": relative(location.path)}
    # GitHub counts the lines of a notebook's JSON, so only the message can give the place.
    if location.cell is None:
        properties |= {"line": location.start.row, "endLine": location.end.row}
        # It takes columns only for an annotation on one line.
        if location.start.row == location.end.row:
            properties |= {"col": location.start.column, "endColumn": location.end.column}
    return properties


def _escape_property(text: str) -> str:
    for character in "%\r\n:,":
        text = text.replace(character, f"%{ord(character):02X}")
    return printable(text)
