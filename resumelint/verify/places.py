"""Where a variable stands in the user's source."""

from __future__ import annotations

import ast
import re
from functools import lru_cache
from pathlib import Path

_SCOPES = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef)


def assigned_at(name: str, file: str, row: int) -> int:
    """The first row that sets the variable, looking outwards from `row`; `row` itself if there is none."""
    name = name.removeprefix("len(").removesuffix(")")
    scopes = [node for node in _enclosing(file, row) if isinstance(node, _SCOPES)]
    for wanted in (name, re.split(r"[.\[]", name)[0]):
        for scope in reversed(scopes):
            targets = (node for node in ast.walk(scope) if isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)))
            rows = [node.lineno for node in targets if isinstance(node.ctx, ast.Store) and ast.unparse(node) == wanted]
            if rows:
                return min(rows)
    return row


def bounds_a_loop(name: str, file: str, row: int) -> bool:
    """Whether the variable decides when a loop round `row` ends."""
    deciding: list[ast.expr] = []
    for loop in _enclosing(file, row):
        if isinstance(loop, (ast.For, ast.While)):
            deciding.append(loop.target if isinstance(loop, ast.For) else loop.test)
            tests = (node for node in ast.walk(loop) if isinstance(node, ast.If))
            deciding += (test.test for test in tests if isinstance(test.body[-1], (ast.Break, ast.Return)))
    return any(ast.unparse(node) == name for expression in deciding for node in ast.walk(expression))


def _enclosing(file: str, row: int) -> list[ast.AST]:
    """From the module inwards."""
    try:
        tree = _parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return []
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    return [tree, *(node for node in statements if node.lineno <= row <= (node.end_lineno or 0))]


@lru_cache(maxsize=8)
def _parse(source: bytes) -> ast.Module:
    return ast.parse(source)
