"""A text as physical lines (rows, from 0), and the logical lines of a parsed one."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

import libcst as cst

from resumelint.edits.spans import Span, Tree
from resumelint.source import rows
from resumelint.source.rows import LINE_END

CLAUSES = (cst.BaseCompoundStatement, cst.Else, cst.ExceptHandler, cst.ExceptStarHandler, cst.Finally, cst.MatchCase)


def unix(text: str) -> str:
    return LINE_END.sub("\n", text) if "\r" in text else text


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


class Rows(rows.Rows):
    """Rows by their index in `lines`."""

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def start(self, row: int) -> int:
        return self._starts[row]

    def end(self, row: int) -> int:
        """The offset of the row's line ending."""
        return self._starts[row] + len(self.lines[row])

    def before(self, offset: int) -> str:
        """What precedes `offset` on its row."""
        row = self.at(offset)
        return self.lines[row][: offset - self._starts[row]]

    def after(self, offset: int) -> str:
        row = self.at(offset)
        return self.lines[row][offset - self._starts[row] :]


def logical_line(tree: Tree, node: cst.CSTNode) -> Span | None:
    """The simple statement or header that holds `node`, with its comment. None if it shares its line with another."""
    while node in tree.parents:
        if isinstance(node, (cst.SimpleStatementSuite, cst.Decorator)):
            return None
        if isinstance(node, (cst.SimpleStatementLine, *CLAUSES)):
            return _own_line(tree, node)
        node = tree.parents[node]
    return None


def logical_lines(tree: Tree) -> Iterator[Span]:
    """Every logical line that has its rows to itself, in order."""
    spans = (_own_line(tree, node) for node in tree.parents if isinstance(node, (cst.SimpleStatementLine, *CLAUSES)))
    return iter(sorted(span for span in spans if span))


def _own_line(tree: Tree, node: cst.CSTNode) -> Span | None:
    body = getattr(node, "body", None)
    if isinstance(node, cst.SimpleStatementLine) and len(node.body) == 1:
        tail = node.trailing_whitespace
    elif isinstance(body, cst.IndentedBlock):
        tail = body.header
    else:
        return None
    return Span(tree.span(node).start, tree.span(tail.comment).end if tail.comment else tree.span(tail).start)
