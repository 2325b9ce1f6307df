"""One line for each finding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from resumelint.findings import Finding
from resumelint.report.console import Paint, place, printable
from resumelint.report.summary import is_fixable


def as_text(findings: Iterable[Finding], unsafe: bool, paint: Paint) -> Iterator[str]:
    for finding in findings:
        mark = " [*]" if is_fixable(finding, unsafe) else ""
        where, code = paint(place(finding.location), "bold"), paint(finding.code, finding.severity)
        yield f"{where}: {code}{mark} {printable(finding.message)}"
