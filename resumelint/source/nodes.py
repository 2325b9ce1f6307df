"""Searching a libcst tree. `libcst.matchers` takes longer to import than a trainer takes to check."""

from collections.abc import Iterator
from typing import TypeVar

import libcst as cst

_N = TypeVar("_N", bound=cst.CSTNode)


def find_all(node: cst.CSTNode, *kinds: type[_N]) -> Iterator[_N]:
    """In source order, beginning with the node itself."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, kinds):
            yield node
        pending += reversed(node.children)
