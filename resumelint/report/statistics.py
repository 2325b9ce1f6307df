"""How many findings each rule has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from resumelint.findings import Finding
from resumelint.report.console import Paint
from resumelint.report.summary import is_fixable


def as_text(findings: Iterable[Finding], unsafe: bool, paint: Paint) -> Iterator[str]:
    groups = _by_rule(findings)
    width = max((len(str(len(group))) for group in groups), default=0)
    for group in groups:
        fixable = sum(is_fixable(finding, unsafe) for finding in group)
        mark = "[*]" if fixable == len(group) else "[-]" if fixable else "[ ]"
        yield f"{len(group):>{width}}  {paint(group[0].code, group[0].severity)}  {mark} {group[0].name}"


def as_json(findings: Iterable[Finding], unsafe: bool) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for group in _by_rule(findings):
        fixable = sum(is_fixable(finding, unsafe) for finding in group)
        rule = {"code": group[0].code, "name": group[0].name}
        rows.append({**rule, "count": len(group), "fixable": fixable == len(group), "fixable_count": fixable})
    return rows


def _by_rule(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.code, []).append(finding)
    return sorted(groups.values(), key=lambda group: (-len(group), group[0].code))
