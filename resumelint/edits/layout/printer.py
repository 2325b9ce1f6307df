"""Documents that describe where a line may break, and the printer that chooses the breaks.

A group is printed on one line if it fits; otherwise its own `Break`s become newlines and its inner groups choose again.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

Doc: TypeAlias = "str | list[Doc] | Break | Comment | Group | Indent | IfBroken | MayOverflow | FirstThatFits"


@dataclass(frozen=True, eq=False)
class Break:
    """A newline in a broken group, `flat` otherwise."""

    flat: str


SPACE, SOFT = Break(" "), Break("")


@dataclass(frozen=True)
class Comment:
    """Text that takes up `width` columns and breaks every group round it."""

    text: str
    width: int


FORCE = Comment("", 0)


@dataclass(eq=False)
class Group:
    content: Doc = ""
    only_if: Group | None = None
    """This is a group only where that one is broken."""
    last_resort: bool = False
    """Break only if every line then fits."""


@dataclass(frozen=True)
class Indent:
    content: Doc
    only_if: Group | None = None


@dataclass(frozen=True)
class IfBroken:
    broken: Doc
    flat: Doc = ""
    group: Group | None = None
    """The group that decides; by default the nearest."""


@dataclass(frozen=True)
class MayOverflow:
    """The inside of a bracket, which can break by itself and so does not count against the optional `parentheses`."""

    content: Doc
    parentheses: Group


@dataclass(frozen=True)
class FirstThatFits:
    """Each choice is measured up to its first forced newline. The last is the fallback."""

    choices: Sequence[Doc]


def must_break(doc: Doc) -> bool:
    if isinstance(doc, list):
        return any(map(must_break, doc))
    if isinstance(doc, (Group, Indent)):
        return must_break(doc.content)
    return isinstance(doc, Comment)


def columns(text: str, tab: int = 4) -> int:
    """The width of `text` on a screen."""
    if text.isascii():
        return len(text) + text.count("\t") * (tab - 1)
    return sum(
        tab if char == "\t" else 0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


class _Frame(NamedTuple):
    doc: Doc
    depth: int
    flat: bool
    measure: Literal["first line", "all lines", "nothing"] = "first line"

    def holding(self, doc: Doc) -> _Frame:
        return _Frame(doc, self.depth, self.flat, self.measure)


class Printer:
    """Prints a document that starts after `margin`. Later lines include the margin."""

    def __init__(self, margin: str, indent: str, width: int, tab: int) -> None:
        self._margin, self._indent, self._width, self._tab = margin, indent, width, tab
        self._flat: dict[Group, bool] = {}
        self._column = columns(margin, tab)
        self._stack: list[_Frame] = []

    def print(self, doc: Doc) -> str:
        output = []
        self._stack = [_Frame(doc, 0, False)]
        while self._stack:
            frame = self._stack.pop()
            doc = frame.doc
            if isinstance(doc, Break) and not frame.flat:
                margin = self._margin + self._indent * frame.depth
                output.append("\n" + margin)
                self._column = columns(margin, self._tab)
            elif isinstance(doc, (str, Break, Comment)):
                output.append(doc if isinstance(doc, str) else doc.flat if isinstance(doc, Break) else doc.text)
                self._column += self._size(doc)
            elif isinstance(doc, Group):
                self._stack.append(self._choose_breaks(doc, frame))
            elif isinstance(doc, FirstThatFits):
                choices = [_Frame(choice, frame.depth, True) for choice in doc.choices]
                self._stack.append(next((choice for choice in choices[:-1] if self._fits(choice)), choices[-1]))
            else:
                self._unfold(frame, self._stack)
        return "".join(output)

    def _choose_breaks(self, group: Group, frame: _Frame) -> _Frame:
        if group.only_if and self._flat[group.only_if]:
            return frame.holding(group.content)
        self._flat[group] = True
        flat = not must_break(group.content) and self._fits(_Frame(group.content, frame.depth, True))
        if not flat and group.last_resort:
            self._flat[group] = False
            flat = not self._fits(_Frame(group.content, frame.depth, False, "all lines"))
        self._flat[group] = flat
        return _Frame(group.content, frame.depth, flat)

    def _fits(self, first: _Frame) -> bool:
        """Whether `first`, and what follows it up to the next possible newline, stays within the width."""
        stack = [*self._stack, first]
        column = self._column
        while stack:
            frame = stack.pop()
            doc = frame.doc
            if isinstance(doc, Break) and not frame.flat:
                if frame.measure == "first line":
                    return True
                column = columns(self._margin + self._indent * frame.depth, self._tab)
            elif isinstance(doc, (str, Break, Comment)):
                size = self._size(doc)
                column += size
                if size and column > self._width and frame.measure != "nothing":
                    return False
            elif isinstance(doc, Group):
                plain = doc.only_if is not None and self._flat[doc.only_if]
                self._flat[doc] = doc.last_resort or (frame.flat and (plain or not must_break(doc.content)))
                stack.append(_Frame(doc.content, frame.depth, frame.flat and self._flat[doc], frame.measure))
            elif isinstance(doc, FirstThatFits):
                stack.append(frame.holding(doc.choices[0 if frame.flat else -1]))
            elif isinstance(doc, MayOverflow) and frame.flat and self._flat[doc.parentheses]:
                stack.append(_Frame(doc.content, frame.depth, False, "nothing"))
            elif isinstance(doc, MayOverflow) and frame.flat and must_break(doc.content):
                return False
            else:
                self._unfold(frame, stack)
        return True

    def _unfold(self, frame: _Frame, stack: list[_Frame]) -> None:
        doc = frame.doc
        if isinstance(doc, list):
            stack.extend(frame.holding(part) for part in reversed(doc))
        elif isinstance(doc, Indent):
            deeper = doc.only_if is None or not self._flat[doc.only_if]
            stack.append(_Frame(doc.content, frame.depth + deeper, frame.flat, frame.measure))
        elif isinstance(doc, IfBroken):
            flat = self._flat[doc.group] if doc.group else frame.flat
            stack.append(frame.holding(doc.flat if flat else doc.broken))
        elif isinstance(doc, MayOverflow):
            stack.append(frame.holding(doc.content))

    def _size(self, doc: str | Break | Comment) -> int:
        return doc.width if isinstance(doc, Comment) else columns(doc if isinstance(doc, str) else doc.flat, self._tab)
