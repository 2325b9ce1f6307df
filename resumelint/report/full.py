"""Each finding with its source, its related places, its help and its fix."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from resumelint.findings import Finding, Fix, Location, NoFix, Related
from resumelint.report.console import Paint, paragraph, place, printable
from resumelint.report.summary import DRAWS_NOTE
from resumelint.source.layout import Layouts
from resumelint.source.rows import columns
from resumelint.source.workspace import Workspace

_LONGEST_EXCERPT = 160
_Row = tuple[Path, int | None, int]


def as_text(findings: Iterable[Finding], workspace: Workspace, paint: Paint) -> Iterator[str]:
    """Errors come first. A warning takes less room: its related places have no source. None is given twice."""
    layouts = Layouts(workspace)
    quoted: set[_Row] = set()
    given: set[Related] = set()
    for finding in sorted(findings, key=lambda each: each.severity != "error"):
        new = tuple(related for related in finding.related if related not in given)
        given.update(new)
        yield from _Block(replace(finding, related=new), layouts, paint).lines(quoted)
        yield ""


class _Block:
    """The lines of one finding."""

    def __init__(self, finding: Finding, layouts: Layouts, paint: Paint) -> None:
        self._finding, self._layouts, self._paint = finding, layouts, paint
        self._related = [related for related in finding.related if not related.incidental]
        rows = [finding.location.start.row, *(related.location.start.row for related in self._related)]
        self._margin = " " * len(str(max(rows)))

    def lines(self, quoted: set[_Row]) -> Iterator[str]:
        """`quoted` holds the rows whose source has been shown. A related place does not show it again."""
        finding = self._finding
        label = f"{finding.severity}[{finding.code}]:"
        yield from paragraph(label, finding.message, "  ", self._paint(label, finding.severity))
        yield self._heading(finding.location, "")
        yield from self._excerpt(finding.location, quoted)
        yield from self._underline(finding.location)
        for related in self._related:
            yield self._heading(related.location, related.message)
            if finding.severity == "error" and _row(related.location) not in quoted:
                yield from self._excerpt(related.location, quoted)
        if others := [place(related.location, column=False) for related in finding.related if related.incidental]:
            yield from self._remark("via", ", ".join(others))
        if finding.help:
            yield from self._remark("help", finding.help)
        if finding.fix:
            yield from self._fix(finding.fix)
        if finding.no_fix:
            yield from self._no_fix(finding.no_fix)

    def _fix(self, fix: Fix) -> Iterator[str]:
        yield from self._remark("fix" if fix.applicability == "safe" else "unsafe fix", fix.message)
        for doubt in fix.doubts:
            yield from self._remark("why unsafe", doubt)
        if fix.changes_draws:
            yield from self._remark("note", DRAWS_NOTE)

    def _no_fix(self, no_fix: NoFix) -> Iterator[str]:
        yield from self._remark("no fix", no_fix.reason)
        if no_fix.instead:
            yield from self._remark("write by hand", "")
            # Neither wrapped nor framed, so that it can be copied.
            for line in no_fix.instead.rstrip().split("\n"):
                yield f"{self._margin}     {printable(line)}".rstrip()

    def _remark(self, label: str, text: str) -> list[str]:
        label = f"{self._margin} = {label}:"
        return paragraph(label, text, f"{self._margin}   ", self._paint(label, "note"))

    def _heading(self, location: Location, label: str) -> str:
        heading = f"{self._margin}{self._paint('-->', 'frame')} {place(location)}"
        return f"{heading}: {printable(label)}" if label else heading

    def _excerpt(self, location: Location, quoted: set[_Row]) -> Iterator[str]:
        quoted.add(_row(location))
        if (line := self._source_line(location)).strip():
            gutter = self._paint(f"{location.start.row:>{len(self._margin)}} |", "frame")
            yield f"{gutter} {''.join(_split(line, location))}".rstrip()

    def _underline(self, location: Location) -> Iterator[str]:
        if (line := self._source_line(location)).strip():
            before, marked, _ = _split(line, location)
            marks = self._paint("^" * max(columns(marked), 1), self._finding.severity)
            yield f"{self._margin} {self._paint('|', 'frame')} {' ' * columns(before)}{marks}"

    def _source_line(self, location: Location) -> str:
        source = self._layouts.source(location.path)
        lines = source.lines(location.cell) if source else []
        return lines[location.start.row - 1] if 0 < location.start.row <= len(lines) else ""


def _row(location: Location) -> _Row:
    return location.path, location.cell, location.start.row


def _split(line: str, location: Location) -> tuple[str, str, str]:
    """The text before, in and after the location on its first line, cut short if the line is very long."""
    start = location.start.column - 1
    end = location.end.column - 1 if location.end.row == location.start.row else len(line.rstrip())
    before, marked, after = line[:start], line[start:end], line[max(start, end) :]
    if len(line) > _LONGEST_EXCERPT:
        part = _LONGEST_EXCERPT // 3
        before = before if len(before) <= part else f"...{before[-part:]}"
        marked, after = (text if len(text) <= part else f"{text[:part]}..." for text in (marked, after))
    # Escaping the parts one by one would miss a command that straddles two of them.
    one, two, whole = (
        printable(text).replace("\t", "    ") for text in (before, before + marked, before + marked + after)
    )
    return whole[: len(one)], whole[len(one) : len(two)], whole[len(two) :]
