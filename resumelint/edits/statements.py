"""Edits of whole statements: inserting, moving and wrapping them."""

from itertools import pairwise

import libcst as cst

from resumelint.edits.blocks import Chunk, Piece, is_docstring, kind_of
from resumelint.edits.draft import Draft
from resumelint.edits.errors import NoFixError
from resumelint.edits.moves import require_independent
from resumelint.edits.snippets import fit_deeper, fit_new
from resumelint.edits.view import Block, Statement

_JUMPS = (cst.Return, cst.Raise, cst.Break, cst.Continue)


def insert(draft: Draft, anchor: Statement, code: str, after: bool, spaced: bool = False) -> None:
    _require_room(draft, anchor, after)
    gap = [""] if spaced else []
    pieces: list[Piece] = [gap, draft.new_code(code, anchor), gap]
    is_placeholder = isinstance(anchor, cst.Pass)  # the new code takes its place, below its comments
    draft.changes.beside(anchor, after or is_placeholder).append(lambda: pieces)
    if is_placeholder and anchor not in draft.changes.removed:
        draft.remove(anchor)


def insert_at_start(draft: Draft, owner: cst.CSTNode, code: str) -> None:
    body = body_of(draft, owner)
    preamble = 0
    for statement in body:
        is_import = kind_of(statement) == "import" and isinstance(owner, cst.Module)
        if not (
            is_import or isinstance(statement, (cst.Global, cst.Nonlocal)) or (not preamble and is_docstring(statement))
        ):
            break
        preamble += 1
    after = preamble == len(body)
    insert(draft, body[preamble - after], code, after)


def insert_at_end(draft: Draft, owner: cst.CSTNode, code: str) -> None:
    last = body_of(draft, owner)[-1]
    insert(draft, last, code, after=not isinstance(last, _JUMPS))


def move(draft: Draft, statement: Statement, target: cst.CSTNode, after: bool) -> None:
    view = draft.view
    siblings = view.siblings(statement)
    anchor = view.statement_in(view.block(statement), target)
    _require_room(draft, anchor, after)
    origin, place = siblings.index(statement), siblings.index(anchor) + after
    passed = siblings[place:origin] if place <= origin else siblings[origin + 1 : place]
    if not passed:
        raise NoFixError("the statement is already there")
    require_independent(view, statement, passed)
    draft.remove(statement, moved=True)
    draft.changes.beside(anchor, after).append(lambda: [draft.copy(statement)])


def wrap_in_if(draft: Draft, first: Statement, last: Statement, condition: str) -> None:
    view, geometry = draft.view, draft.geometry(first)
    siblings = view.siblings(first)
    if last not in siblings[siblings.index(first) :] or view.location(first).cell != view.location(last).cell:
        raise NoFixError("the statements do not follow each other in one block")
    _require_room(draft, first, after=False)
    wrapped = siblings[siblings.index(first) : siblings.index(last) + 1]
    header = fit_new(f"if {condition}:\n    pass", geometry.margin, draft.style)[:-1]

    def pieces() -> list[Piece]:
        if any(s in draft.changes.after for s in wrapped[:-1]) or any(s in draft.changes.before for s in wrapped[1:]):
            raise NoFixError("another edit inserts code among the wrapped statements")
        rows = draft.copy(first).rows
        for previous, statement in pairwise(wrapped):
            start = geometry.last_row(geometry.line_of(previous)) + 1
            between = view.rows.lines[start : geometry.comment_row(geometry.line_of(statement))]
            # One blank line is the most that the formatter leaves in an indented block.
            rows += [row for row, above in zip(between, ["#", *between], strict=False) if row.strip() or above.strip()]
            rows += draft.copy(statement).rows
        return [Chunk([*header, *fit_deeper(rows, geometry.margin, draft.style)])]

    for statement in wrapped:
        draft.remove(statement, moved=True)
    draft.changes.instead[first] = pieces
    draft.changes.swallowed.update(wrapped[1:])


def body_of(draft: Draft, owner: cst.CSTNode) -> list[Statement]:
    block = owner if isinstance(owner, Block) else getattr(owner, "body", None)
    if not isinstance(block, Block) or not block.body:
        raise NoFixError("there is no block here")
    return draft.view.statements(block)


def _require_room(draft: Draft, anchor: Statement, after: bool) -> None:
    if after and isinstance(anchor, _JUMPS):
        raise NoFixError("code after this statement would never run")
    if not after and is_docstring(anchor) and draft.view.siblings(anchor)[0] is anchor:
        raise NoFixError("a docstring has to stay first")
