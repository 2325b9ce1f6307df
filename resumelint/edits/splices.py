"""Replacements of stretches of a text, by offset."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

from resumelint.edits.errors import NoFixError
from resumelint.source.rows import splice as replaced


class Span(NamedTuple):
    """Offsets into a text, `end` excluded."""

    start: int
    end: int

    def covers(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


class Splice(NamedTuple):
    span: Span
    text: str


def insertion(offset: int, text: str) -> Splice:
    return Splice(Span(offset, offset), text)


def in_order(splices: Iterable[Splice]) -> list[Splice]:
    """Sorted by place. Insertions at one place keep their order."""
    ordered = sorted(splices, key=lambda splice: splice.span)
    if any(first.span.end > second.span.start for first, second in pairwise(ordered)):
        raise NoFixError("two edits of one fix change the same code")
    return ordered


def spliced(text: str, span: Span, splices: Iterable[Splice]) -> str:
    """That stretch of `text`, with the splices that fall inside it."""
    inside = in_order(splice for splice in splices if span.covers(splice.span))
    return replaced(text[slice(*span)], ((start - span.start, end - span.start, new) for (start, end), new in inside))


def narrowed(text: str, splice: Splice) -> Splice:
    """The splice without what it leaves the same at either end."""
    (start, end), new = splice
    old = text[start:end]
    head = len(commonprefix([old, new]).removesuffix("\r"))  # noqa: RUF071
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]).removesuffix("\n"))  # noqa: RUF071
    return Splice(Span(start + head, end - tail), new[head : len(new) - tail])
