"""Helpers for tests of parsing: compare a file's pieces with what libcst makes of the whole file."""

from pathlib import Path

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from resumelint.source.workspace import Workspace

COMPARED = (cst.BaseExpression, cst.BaseStatement, cst.BaseSmallStatement, cst.Arg, cst.Param, cst.Decorator)


def parse(text, name="train.py"):
    path = Path("/nowhere", name).absolute()
    return Workspace({path: text if isinstance(text, bytes) else text.encode()}).parse(path)


def nodes(piece, roots):
    """Each node with its piece, in source order, going into the bodies of functions."""
    for node in roots:
        if isinstance(node, COMPARED):
            yield piece, node
        if isinstance(node, cst.FunctionDef):
            yield from nodes(piece, [child for child in node.children if child is not node.body])
            yield from nodes(*piece.body(node))
        else:
            yield from nodes(piece, node.children)


def all_nodes(file):
    return [pair for piece in file.top_level() for pair in nodes(piece, piece.statements)]


def spans_in_pieces(file):
    places = ((node, piece.location(node)) for piece, node in all_nodes(file))
    return [(type(node), at.start.row, at.start.column, at.end.row, at.end.column) for node, at in places]


def spans_in_whole(data):
    wrapper = MetadataWrapper(cst.parse_module(data), unsafe_skip_copy=True)
    ranges = wrapper.resolve(PositionProvider)
    pending, spans = [wrapper.module], []
    while pending:
        node = pending.pop()
        if isinstance(node, COMPARED):
            at = ranges[node]
            spans.append((type(node), at.start.line, at.start.column + 1, at.end.line, at.end.column + 1))
        pending += reversed(node.children)
    return spans


def text_at(piece, node):
    start, end = piece.file.source.offsets(piece.location(node))
    return piece.file.source.text[start:end]
