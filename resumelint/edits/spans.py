"""A text that is being edited, parsed whole, with the span of each node."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from resumelint.edits.errors import NoFixError
from resumelint.source.garbage import without_collection
from resumelint.source.offsets import Offsets


class Span(NamedTuple):
    """Offsets into a text, `end` excluded."""

    start: int
    end: int

    def covers(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


class Tree:
    """A parsed text."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            with without_collection():
                self.module = cst.parse_module(text)
            self._marks = Offsets(text, self.module)
        except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError) as error:
            raise NoFixError(f"the code cannot be parsed: {error}") from error
        if not self._marks.exact:
            raise NoFixError("libcst does not reproduce this code")
        self.parents = self._marks.parents
        self.identifiers = self._marks.names
        """Every `Name` node, in the order of the text."""

    def span(self, node: cst.CSTNode) -> Span:
        """The node without its parentheses, comments and line ending."""
        return Span(*self._marks.span(node))

    def outer(self, node: cst.CSTNode) -> Span:
        """The node with its parentheses."""
        start, end = self.span(node)
        if isinstance(node, (cst.BaseExpression, cst.StarredElement)) and node.lpar:
            return Span(self.span(node.lpar[0]).start, self.span(node.rpar[-1]).end)
        return Span(start, end)

    def extent(self, node: cst.CSTNode) -> Span:
        """All the code that the node holds, decorators included."""
        if isinstance(node, cst.Module):
            return Span(0, len(self.text))
        if isinstance(node, (cst.FunctionDef, cst.ClassDef)) and node.decorators:
            return Span(self.span(node.decorators[0]).start, self.span(node).end)
        return self.outer(node)

    def slice(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def starting_at(self, offset: int) -> list[cst.CSTNode]:
        """The nodes whose `span` starts at `offset`, innermost first."""
        return self._marks.starts.get(offset, [])
