"""The comma-separated items of a call, collection, signature or import, and where they stand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import libcst as cst

from resumelint.edits.spans import Span, Tree

Bracket: TypeAlias = cst.Call | cst.Dict | cst.List | cst.Set | cst.Tuple | cst.FunctionDef | cst.ImportFrom


def items_of(node: Bracket) -> Sequence[cst.CSTNode]:
    if isinstance(node, cst.Call):
        return node.args
    if isinstance(node, cst.ImportFrom):
        return () if isinstance(node.names, cst.ImportStar) else node.names
    if isinstance(node, cst.FunctionDef):
        p = node.params
        every = (*p.posonly_params, p.posonly_ind, *p.params, p.star_arg, *p.kwonly_params, p.star_kwarg)
        return [item for item in every if isinstance(item, cst.CSTNode)]
    return node.elements


def item_span(tree: Tree, item: cst.CSTNode) -> Span:
    """The item with its parentheses, but without its comma and the white space after it."""
    if isinstance(item, cst.Element):
        return tree.outer(item.value)
    start, end = tree.outer(item)
    last: cst.CSTNode | None = None
    if isinstance(item, (cst.ParamStar, cst.ParamSlash)):
        return Span(start, start + 1)
    if isinstance(item, (cst.Arg, cst.DictElement, cst.StarredDictElement, cst.StarredElement)):
        last = item.value
    elif isinstance(item, cst.Param):
        last = item.default or (item.annotation.annotation if item.annotation else item.name)
    elif isinstance(item, cst.ImportAlias):
        last = item.asname.name if item.asname else item.name
    elif isinstance(item, cst.SubscriptElement):
        last = item.slice
    return Span(start, end if last is None else tree.outer(last).end)


def inside(tree: Tree, node: Bracket) -> Span | None:
    """What lies between the brackets; None for a tuple or an import that has none."""
    if isinstance(node, cst.Call):
        return Span(tree.text.index("(", tree.outer(node.func).end) + 1, tree.span(node).end - 1)
    if isinstance(node, cst.FunctionDef):
        start = tree.text.index("(", tree.span(node.type_parameters or node.name).end) + 1
        return Span(start, max(start, tree.span(node.params).end))
    if isinstance(node, cst.ImportFrom):
        return Span(tree.span(node.lpar).end, tree.span(node.rpar).start) if node.lpar and node.rpar else None
    if isinstance(node, cst.Tuple):
        return Span(tree.span(node.lpar[-1]).end, tree.span(node.rpar[0]).start) if node.lpar else None
    start, end = tree.span(node)
    return Span(start + 1, end - 1)
