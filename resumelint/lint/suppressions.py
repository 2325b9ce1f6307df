"""Comments that silence findings: reading them, telling which are unused, and adding them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from resumelint.config import catalogue
from resumelint.config.catalogue import UNUSED_NOQA
from resumelint.config.selection import ALL, RuleSet, covers
from resumelint.findings import Finding, Location, Position, TextEdit
from resumelint.source.layout import Comment, Layout, Layouts

_ANY_MARK = re.compile(r"noqa|resumelint:", re.IGNORECASE)
_CODES = r"(?P<list>[A-Z]+[0-9]+(?:[,\s]*[A-Z]+[0-9]+)*)"
# As flake8 reads it: the first on a line counts, and one that no code follows silences everything.
_NOQA = re.compile(rf"# noqa(?::\s?{_CODES})?", re.IGNORECASE)
_FILE_NOQA = re.compile(rf"# flake8[:=]\s*noqa(?::\s*{_CODES})?", re.IGNORECASE)
_OWN = re.compile(r"#\s*resumelint:\s*(?P<file>file-)?ignore\s*\[(?P<list>[^\]]*)\]")
_SELECTOR = re.compile(r"[^,\s]+")


class Suppression(NamedTuple):
    """One selector in one comment."""

    selector: str
    rows: range | None
    """The rows that it silences. None for the whole file."""
    start: Position
    shared: bool
    """Other linters read this kind of comment too, so the selector may be theirs."""


def unsuppressed(findings: Iterable[Finding], audited: Mapping[Path, RuleSet], layouts: Layouts) -> list[Finding]:
    """The findings that no comment silences, and RSM902 for each unused suppression in the `audited` files."""

    @cache
    def comments(path: Path) -> Suppressions | None:
        layout = layouts.of(path) if has_mark(path, _ANY_MARK) else None
        return Suppressions(layout) if layout else None

    def has_mark(path: Path, mark: re.Pattern[str]) -> bool:
        """The search spares most files the tokenizer."""
        source = layouts.source(path)
        return bool(source and mark.search(source.text))

    def is_silenced(finding: Finding) -> bool:
        """Every form is asked, so that each of their comments counts as used."""
        forms = (finding, *finding.replaces)
        return bool([each for each in forms if (found := comments(each.location.path)) and found.silences(each)])

    kept = [each for each in findings if not is_silenced(each)]
    for path, rules in audited.items():
        if has_mark(path, _own_mark(rules)) and (found := comments(path)):
            kept += found.unused(rules)
    return kept


def _own_mark(rules: RuleSet) -> re.Pattern[str]:
    """Most `noqa` comments are for other linters."""
    prefixes = sorted({code.rstrip("0123456789") for code in rules.keys})
    return re.compile("|".join(["resumelint:", *map(re.escape, prefixes)]))


class Suppressions:
    """The suppression comments of one file. It remembers which of them were used."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._all = [found for comment in layout.comments.values() for found in self._read(comment)]
        self._used: set[Suppression] = set()

    def silences(self, finding: Finding) -> bool:
        row = self._layout.row_of(finding.location)
        matches = [
            suppression
            for suppression in self._all
            if (suppression.rows is None or row in suppression.rows)
            and covers(suppression.selector, finding.code, finding.name)
        ]
        # Or else an unused `ALL` or `RSM9` would silence the report of itself.
        if finding.code == UNUSED_NOQA:
            matches = [suppression for suppression in matches if suppression.selector in (finding.code, finding.name)]
        self._used.update(matches)
        return bool(matches)

    def unused(self, rules: RuleSet) -> list[Finding]:
        """RSM902 for each selector that silenced nothing. Call it after `silences` has seen every rule's findings."""
        findings = [
            self._unused_finding(suppression, rules)
            for suppression in self._all
            if suppression not in self._used
            and _is_ours(suppression, rules)
            and rules.matching(suppression.selector) != {UNUSED_NOQA}
        ]
        return [finding for finding in findings if not self.silences(finding)]

    def _read(self, comment: Comment) -> Iterator[Suppression]:
        if comment.stands_alone and (match := _FILE_NOQA.match(comment.text)):
            yield from _selectors(comment, match, None, shared=True)
        elif match := _NOQA.search(comment.text):
            yield from _selectors(comment, match, self._layout.joined_rows(comment.row), shared=True)
        for match in _OWN.finditer(comment.text):
            yield from _selectors(comment, match, None if match["file"] else self._own_rows(comment), shared=False)

    def _own_rows(self, comment: Comment) -> range:
        """A formatter may wrap a statement and move the comment, so its first and last line stand for all of it."""
        row = comment.row
        while (above := self._layout.comments.get(row)) and above.stands_alone:
            row += 1
        joined, statement = self._layout.joined_rows(row), self._layout.statement_rows(row)
        return statement if statement[0] in joined or statement[-1] in joined else joined

    def _unused_finding(self, suppression: Suppression, rules: RuleSet) -> Finding:
        selector, start = suppression.selector, suppression.start
        location = self._layout.source.location(start, Position(start.row, start.column + len(selector)))
        if rules.matching(selector):
            return catalogue.finding(UNUSED_NOQA, "default", location, selector=selector)
        return catalogue.finding(UNUSED_NOQA, "no-rule", location, selector=selector, hint=rules.hint(selector))


def _selectors(comment: Comment, match: re.Match[str], rows: range | None, shared: bool) -> Iterator[Suppression]:
    if match["list"] is None:
        yield Suppression(ALL, rows, Position(comment.row, comment.column + match.start()), shared)
        return
    for word in _SELECTOR.finditer(comment.text, *match.span("list")):
        yield Suppression(word[0], rows, Position(comment.row, comment.column + word.start()), shared)


def _is_ours(suppression: Suppression, rules: RuleSet) -> bool:
    if not suppression.shared:
        return True
    return suppression.selector.rstrip("0123456789") in {code.rstrip("0123456789") for code in rules.keys}


def noqa_edits(layout: Layout, findings: Iterable[Finding]) -> list[TextEdit]:
    """The edits that silence these findings of one file, with one `noqa` comment to a line."""
    codes_by_row: dict[int, set[str]] = {}
    for finding in findings:
        row = layout.joined_rows(layout.row_of(finding.location))[-1]
        codes_by_row.setdefault(row, set()).add(finding.code)
    return [_noqa_edit(layout, row, ", ".join(sorted(codes))) for row, codes in sorted(codes_by_row.items())]


def _noqa_edit(layout: Layout, row: int, codes: str) -> TextEdit:
    def at(start: int, end: int) -> Location:
        return layout.source.location(Position(row, start), Position(row, end))

    comment = layout.comments.get(row)
    if comment and (match := _NOQA.search(comment.text)):
        end = comment.column + match.end()
        return TextEdit(at(end, end), f", {codes}")
    line = layout.lines[row - 1]
    return TextEdit(at(len(line.rstrip()) + 1, len(line) + 1), f"  # noqa: {codes}")
