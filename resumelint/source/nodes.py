"""Searching a libcst tree. `libcst.matchers` takes longer to import than a trainer takes to check."""

from collections.abc import Iterator
from typing import TypeVar

import libcst as cst

_N = TypeVar("_N", bound=cst.CSTNode)


def nodes_under(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """In source order, beginning with the node itself."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def find_all(node: cst.CSTNode, *kinds: type[_N]) -> Iterator[_N]:
    return (each for each in nodes_under(node) if isinstance(each, kinds))
