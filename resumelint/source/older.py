"""An `ast` for a file whose syntax is newer than the running Python. Every statement keeps its rows."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

import libcst as cst

from resumelint.source.fragment import Fragment
from resumelint.source.outline import parse_quietly

_Swap = tuple[cst.CSTNode, str, str]
"""A node, and what to write at its first and at its last place."""


def in_older_syntax(lines: Sequence[str], whole: Fragment) -> ast.Module:
    """It is empty if `ast` rejects the older words too."""
    rows = list(lines)
    spans = [(*whole.span(node), opening, closing) for node, opening, closing in _swaps(whole.module)]
    for start, end, opening, closing in sorted(spans, key=lambda each: (each[0].row, each[0].column), reverse=True):
        before, after = rows[start.row - 1][: start.column - 1], rows[end.row - 1][end.column - 1 :]
        rows[start.row - 1 : end.row] = (before + opening + " \\\n" * (end.row - start.row) + closing + after).split(
            "\n"
        )
    try:
        return parse_quietly("\n".join(rows))
    except SyntaxError:
        return ast.Module([], [])


def _swaps(module: cst.Module) -> Iterator[_Swap]:
    pending: list[cst.CSTNode] = [module]
    while pending:
        node = pending.pop()
        kind = type(node).__name__  # older releases of libcst lack some of these classes
        if kind in ("FormattedString", "TemplatedString"):
            yield node, '"', '"'
        elif isinstance(node, cst.TypeParameters):
            yield node, "", ""
        elif isinstance(node, cst.TypeAlias):
            yield node, "pass", ""
        else:
            pending += node.children
