"""Replacements of stretches of a text, by offset."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from resumelint.edits.errors import NoFixError
from resumelint.edits.spans import Span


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
    parts, offset = [], span.start
    for splice in in_order(splice for splice in splices if span.covers(splice.span)):
        parts += [text[offset : splice.span.start], splice.text]
        offset = splice.span.end
    return "".join([*parts, text[offset : span.end]])


def narrowed(text: str, splice: Splice) -> Splice:
    """The splice without what it leaves the same at either end."""
    (start, end), new = splice
    old = text[start:end]
    head = len(_shared_start(old, new).removesuffix("\r"))
    tail = len(_shared_start(old[head:][::-1], new[head:][::-1]).removesuffix("\n"))
    return Splice(Span(start + head, end - tail), new[head : len(new) - tail])


def _shared_start(one: str, other: str) -> str:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return one[: next(differences, len(other))]
