"""Holding a file to the limits, so that no parser runs out of stack, memory or time on it."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from itertools import islice

from resumelint.source.limits import (
    BLOCK_TOO_LONG,
    MAX_BLOCK_CHARS,
    MAX_DEPTH,
    MAX_TOKENS,
    TOO_DEEP,
    TOO_MANY_TOKENS,
    LimitError,
)
from resumelint.source.outline import DEFINITIONS, Cut, TopStatement, first_row, size

_TOKEN = re.compile(r"""\w+|[\n;(\[{~+'"-]|\.\.\.""")
_DOTTED_NAME = re.compile(r"\.(?:[\s\\]*\w+[\s\\]*\.){20,}")


def check_text(text: str) -> None:
    """Before `ast` sees the text. Its memory grows with the square of the length of `import a.b.c`."""
    if len(text) > MAX_TOKENS and next(islice(_TOKEN.finditer(text), MAX_TOKENS, None), None):
        raise LimitError(TOO_MANY_TOKENS)
    for name in _DOTTED_NAME.finditer(text):
        if name[0].count(".") > MAX_DEPTH:
            raise LimitError(TOO_DEEP, text.count("\n", 0, name.start()) + 1)


def check_blocks(statements: Sequence[TopStatement], lines: Sequence[str]) -> None:
    for statement in statements:
        _check_block(statement.first_row, statement.last_row, statement.cuts, lines)


def _check_block(first: int, last: int, cuts: Sequence[Cut], lines: Sequence[str]) -> None:
    whole = size(first, last, lines)
    if whole <= MAX_BLOCK_CHARS:
        return
    if whole - sum(size(cut.start.row, cut.end.row, lines) for cut in cuts) > MAX_BLOCK_CHARS:
        raise LimitError(BLOCK_TOO_LONG, first)
    for cut in cuts:
        if cut.function_row is not None:
            _check_block(cut.start.row, cut.end.row, cut.inner, lines)


def check_depth(tree: ast.Module, lines: Sequence[str]) -> None:
    """`ast` sets its own limit by the recursion limit and the Python release, so we measure.

    Every level takes at least a character, which spares us a look inside short statements and expressions.
    """
    pending: list[tuple[ast.AST, int]] = [(node, 1) for node in tree.body]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, (ast.stmt, ast.expr)):
            first = first_row(node, lines) if isinstance(node, DEFINITIONS) else node.lineno
            if depth + size(first, node.end_lineno or first, lines) <= MAX_DEPTH:
                continue
        depth += _chain_length(node)
        if depth > MAX_DEPTH and hasattr(node, "lineno"):
            raise LimitError(TOO_DEEP, node.lineno)
        pending += [(child, depth + 1) for child in ast.iter_child_nodes(node)]


def _chain_length(node: ast.AST) -> int:
    """What is a flat list or a string in `ast`, but nests in libcst."""
    if isinstance(node, ast.BoolOp):
        return len(node.values)
    if isinstance(node, ast.alias):
        return node.name.count(".")
    if isinstance(node, ast.ImportFrom):
        return (node.module or "").count(".")
    return len(getattr(node, "generators", ()))
