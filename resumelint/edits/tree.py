"""A text that is being edited, parsed whole, with the span of each node."""

from collections.abc import Iterator

import libcst as cst

from resumelint.edits.errors import NoFixError
from resumelint.edits.rows import Rows
from resumelint.edits.splices import Span
from resumelint.source.garbage import without_collection
from resumelint.source.offsets import Offsets

_LINES = (
    cst.SimpleStatementLine,
    cst.BaseCompoundStatement,
    cst.Else,
    cst.ExceptHandler,
    cst.ExceptStarHandler,
    cst.Finally,
    cst.MatchCase,
)


class Tree:
    """A parsed text."""

    def __init__(self, text: str) -> None:
        self.text, self.rows = text, Rows(text)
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

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """The nodes round `node`, from its parent out to the module."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def holds(self, outer: cst.CSTNode, node: cst.CSTNode) -> bool:
        """Whether `node` is `outer`, or stands in it."""
        return node is outer or outer in self.ancestors(node)

    def logical_line(self, node: cst.CSTNode) -> Span | None:
        """The simple statement or header that holds `node`, with its comment. None if it shares its line."""
        holders = (*_LINES, cst.SimpleStatementSuite, cst.Decorator)
        line = next((outer for outer in (node, *self.ancestors(node)) if isinstance(outer, holders)), None)
        if isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1:
            tail = line.trailing_whitespace
        elif line and isinstance(body := getattr(line, "body", None), cst.IndentedBlock):
            tail = body.header
        else:
            return None
        return Span(self.span(line).start, self.span(tail.comment).end if tail.comment else self.span(tail).start)

    def logical_lines(self) -> list[Span]:
        """Every logical line that has its rows to itself, in order."""
        return sorted(filter(None, (self.logical_line(node) for node in self.parents if isinstance(node, _LINES))))
