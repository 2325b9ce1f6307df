"""Parsing some rows of a file with libcst, and finding where their nodes stand in the whole file."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import libcst as cst

from resumelint.findings import Position
from resumelint.source import outline
from resumelint.source.garbage import without_collection
from resumelint.source.limits import MAX_STATEMENT_CHARS
from resumelint.source.offsets import Offsets
from resumelint.source.outline import Cut
from resumelint.source.rows import Rows

PARSE_ERRORS = (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError)
_HEADER = "if 1:"


class Fragment:
    """Rows `first` to `last`, less the cuts. Indented rows are parsed under a made-up `if`."""

    def __init__(self, lines: Sequence[str], first: int, last: int, cuts: Sequence[Cut], indented: bool) -> None:
        self._origins: list[int | Cut] = [first] if indented else []
        shown = [_HEADER] if indented else []
        for origin in _origins(first, last, cuts):
            self._origins.append(origin)
            shown.append(origin.stand_in if isinstance(origin, Cut) else lines[origin - 1])
        self._text = "\n".join(shown) + "\n"
        with without_collection():
            self.module = cst.parse_module(self._text)
        self.statements: Sequence[cst.BaseStatement] = self.module.body
        if indented:
            self.statements = cst.ensure_type(cst.ensure_type(self.module.body[0], cst.If).body, cst.IndentedBlock).body

    def span(self, node: cst.CSTNode) -> tuple[Position, Position]:
        """Where a node starts and ends in the file's text."""
        start, end = map(self._rows.position, self._offsets.span(node))
        return self._in_file(start, is_end=False), self._in_file(end, is_end=True)

    @cached_property
    def _offsets(self) -> Offsets:
        return Offsets(self._text, self.module)

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self._text)

    def _in_file(self, place: Position, is_end: bool) -> Position:
        past = max(0, place.row - len(self._origins))  # a node that takes in the last line break
        origin = self._origins[place.row - past - 1]
        if not isinstance(origin, Cut):
            return Position(origin + past, place.column)
        if past:
            return Position(origin.end.row + past, place.column)
        return origin.end if is_end else origin.start


def _origins(first: int, last: int, cuts: Sequence[Cut]) -> Iterator[int | Cut]:
    row = first
    for cut in sorted(cuts, key=lambda cut: (cut.start.row, -cut.end.row)):
        if cut.start.row >= row:
            yield from range(row, cut.start.row)
            yield cut
            row = cut.end.row + 1
    yield from range(row, last + 1)


def parse_valid(lines: Sequence[str], first: int, last: int, cuts: Sequence[Cut], indented: bool) -> Fragment:
    """Parse rows that `ast` accepted. A statement that libcst rejects all the same becomes a call of unknown code."""
    try:
        return Fragment(lines, first, last, cuts, indented)
    except PARSE_ERRORS:
        lines = ["" if line.strip() == "\\" else line for line in lines]
    try:
        statements = _ast_statements(lines, first, last, indented)
        rejected = [cut for group in outline.row_groups(statements, lines) for cut in _rejected(group, lines)]
        return Fragment(lines, first, last, [*rejected, *cuts], indented)
    except PARSE_ERRORS:
        start, end = Position(first, 1), Position(last, len(lines[last - 1]) + 1)
        names = sorted(set(re.findall(r"(?<![.\w])[^\W\d]\w*", "\n".join(lines[first - 1 : last]))))
        readable = [name for name in names if name.isascii() and not keyword.iskeyword(name)][:1000]
        return Fragment(lines, first, last, [Cut(start, end, f"{outline.UNKNOWN_CALL}({', '.join(readable)})")], False)


def _ast_statements(lines: Sequence[str], first: int, last: int, indented: bool) -> list[ast.stmt]:
    above = [_HEADER] * indented + [""] * (first - 1 - indented)
    body = outline.parse_quietly("\n".join([*above, *lines[first - 1 : last], ""])).body
    return outline.blocks(body[0])[0] if indented else body


def _rejected(group: Sequence[ast.stmt], lines: Sequence[str]) -> list[Cut]:
    """Cuts for the innermost statements of `group` that libcst rejects."""
    node = group[0]
    inner = [each for block in outline.blocks(node) for each in outline.row_groups(block, lines)]
    cuts = [cut for each in inner for cut in _rejected(each, lines)]
    if not outline.starts_row(node, lines):
        return cuts
    unknown = outline.unknown_cut(group, lines)
    if sum(map(len, lines[unknown.start.row - 1 : unknown.end.row])) > MAX_STATEMENT_CHARS and not inner:
        return [unknown]
    try:
        Fragment(lines, unknown.start.row, unknown.end.row, cuts, indented=unknown.stand_in.lstrip("\f")[0].isspace())
    except PARSE_ERRORS:
        return [unknown]
    return cuts
