"""Rows and columns of a text, counted as Python counts them: a form feed or U+2028 does not end a row."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import AnyStr

from resumelint.findings import Position

LINE_END = re.compile(r"\r\n|\r|\n")


def columns(text: str, tab: int = 4) -> int:
    """The width of `text` on a screen."""
    if text.isascii():
        return len(text) + text.count("\t") * (tab - 1)
    return sum(
        tab if char == "\t" else 0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


class Rows:
    """Converts between offsets and positions. A position past the end of its row or text means that end."""

    def __init__(self, text: str) -> None:
        self.lines: list[str] = LINE_END.split(text) if "\r" in text else text.split("\n")
        """Without endings. The last is empty if the text ends in a line break."""
        self._text = text

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self._text))]

    def offset(self, position: Position) -> int:
        if position.row > len(self.lines):
            return len(self._text)
        return self._starts[position.row - 1] + min(position.column - 1, len(self.lines[position.row - 1]))

    def position(self, offset: int) -> Position:
        row = bisect_right(self._starts, offset)
        return Position(row, offset - self._starts[row - 1] + 1)


def splice(original: AnyStr, changes: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Replace each stretch `start:end` by its content. Insertions at one place keep their order."""
    parts: list[AnyStr] = []
    done = 0
    for start, end, content in sorted(changes, key=lambda change: change[:2]):
        if start < done or end < start:
            raise ValueError("edits overlap")
        parts += [original[done:start], content]
        done = end
    parts.append(original[done:])
    return original[:0].join(parts)
