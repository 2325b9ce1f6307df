"""Small questions about libcst nodes that need no values.

libcst's classes are abstract ones, for which an `isinstance` that fails is slow. So the busiest paths ask for `type`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

import libcst as cst

Statement = cst.BaseStatement | cst.BaseSmallStatement


def dotted(node: cst.CSTNode | None) -> str:
    """`a.b.c` as text; empty for anything but names and attributes."""
    if isinstance(node, cst.Name):
        return node.value
    if isinstance(node, cst.Attribute):
        head = dotted(node.value)
        return f"{head}.{node.attr.value}" if head else ""
    return ""


def small_statements(body: Sequence[Statement]) -> Iterator[Statement]:
    """The statements of a block, with each line taken apart."""
    for statement in body:
        if type(statement) is cst.SimpleStatementLine:
            yield from statement.body
        else:
            yield statement


def only_raises(body: Sequence[Statement]) -> bool:
    """The block raises, and before that does no more than word or log a message."""
    return type(_last(body)) is cst.Raise and all(map(_is_about_a_message, list(small_statements(body))[:-1]))


def _last(body: Sequence[Statement]) -> Statement:
    last = body[-1]
    return last.body[-1] if type(last) is cst.SimpleStatementLine else last


def _is_about_a_message(statement: Statement) -> bool:
    value = statement.value if isinstance(statement, cst.Expr | cst.Assign) else None
    if isinstance(value, cst.Call):
        return dotted(value.func).rpartition(".")[2] in ("print", "error", "warning", "warn", "info", "exception")
    return isinstance(value, cst.BaseString)


def is_abstract(body: Sequence[Statement]) -> bool:
    """The body stands in for code that a subclass supplies."""
    last = _last(body)
    return only_raises(body) or (type(last) is cst.Expr and type(last.value) is cst.Ellipsis)


def _target_names(node: cst.CSTNode) -> Iterator[str]:
    if isinstance(node, cst.Name):
        yield node.value
    elif isinstance(node, cst.Tuple | cst.List):
        for element in node.elements:
            yield from _target_names(element.value)


def _blocks(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    body = getattr(node, "body", ())
    yield from body if isinstance(body, Sequence) else (body,)
    yield from getattr(node, "handlers", ())
    yield from getattr(node, "cases", ())
    yield from filter(None, (getattr(node, "orelse", None), getattr(node, "finalbody", None)))


@lru_cache(maxsize=32)  # it keeps each loop's tree alive
def assigned_names(loop: cst.CSTNode) -> frozenset[str]:
    """The variables that assignments and `for` statements inside a loop bind."""
    names: set[str] = set()
    stack = list(_blocks(loop))
    while stack:
        node = stack.pop()
        if isinstance(node, cst.Assign):
            names.update(name for target in node.targets for name in _target_names(target.target))
        elif isinstance(node, cst.AugAssign | cst.AnnAssign):
            names.update(_target_names(node.target))
        elif not isinstance(node, cst.FunctionDef | cst.ClassDef):
            names.update(_target_names(node.target) if isinstance(node, cst.For) else ())
            stack.extend(_blocks(node))
    return frozenset(names)
