"""A parsed file, handed out in pieces.

libcst costs seven times what `ast` does. So `ast` guards and outlines the file, and libcst, which is imported only
then, parses a top-level statement or a function's body when it is first asked for. Until then a body is a `pass`:
always reach it through `Piece.body`.
"""

from __future__ import annotations

import ast
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from resumelint.findings import Location, Position
from resumelint.source import guards
from resumelint.source.limits import MAX_BLOCK_CHARS, TOO_DEEP, LimitError
from resumelint.source.outline import BODY_MARK, Cut, TopStatement, outline, parse_quietly
from resumelint.source.text import SourceText

if TYPE_CHECKING:
    import libcst as cst

    from resumelint.source.fragment import Fragment

_KEPT_OUTLINES = 3000
_outlines: dict[Path, tuple[bytes, list[TopStatement]]] = {}
"""Of each file's latest content. A file that was parsed for its summaries need not be parsed again for a walk."""


def known_outline(path: Path, data: bytes) -> list[TopStatement] | None:
    known = _outlines.get(path)
    return known[1] if known and known[0] == data else None


def keep_outline(path: Path, data: bytes, statements: list[TopStatement]) -> None:
    if path not in _outlines and len(_outlines) >= _KEPT_OUTLINES:
        del _outlines[next(iter(_outlines))]
    _outlines[path] = data, statements


def forget_outlines() -> None:
    _outlines.clear()


class ParsedFile:
    """Raises UnreadableError if the source does not parse or is past a limit. Its pieces never do."""

    def __init__(self, source: SourceText) -> None:
        self.source = source
        self.path = source.path
        self._lines = source.rows.lines
        self._plain_lines = self._lines
        """The rows as `ast` reads them. They differ where the syntax is newer than this Python."""
        self._pieces: dict[int, Piece] = {}
        self._tree: ast.Module | None = None
        try:
            self._outline = known_outline(self.path, source.data) or self._read()
        except LimitError as error:
            raise source.error(error.reason, Position(error.row, 1)) from None
        if self._plain_lines is self._lines:
            keep_outline(self.path, source.data, self._outline)

    @cached_property
    def _binders(self) -> dict[str, list[int]]:
        binders: dict[str, list[int]] = {}
        for index, statement in enumerate(self._outline):
            for name in statement.binds:
                binders.setdefault(_normal(name), []).append(index)
        return binders

    def _read(self) -> list[TopStatement]:
        if "\0" in self.source.text:
            raise self.source.error("it holds a null byte", self.source.rows.position(self.source.text.index("\0")))
        text = "\n".join(self._lines)
        guards.check_text(text)
        try:
            self._tree = parse_quietly(text)
        except (RecursionError, MemoryError):
            raise LimitError(TOO_DEEP) from None
        except UnicodeEncodeError as error:
            raise self.source.error("it holds half of a surrogate pair", Position(1, 1)) from error
        except SyntaxError as error:
            if "too many" in error.msg:
                raise LimitError(TOO_DEEP, error.lineno or 1) from None
            self._tree = self._read_newer_syntax(error)
        guards.check_depth(self._tree, self._lines)
        statements = outline(self._tree, self._plain_lines)
        if len(text) > MAX_BLOCK_CHARS:
            guards.check_blocks(statements, self._lines)
        return statements

    def _read_newer_syntax(self, error: SyntaxError) -> ast.Module:
        from resumelint.source import newer
        from resumelint.source.fragment import PARSE_ERRORS

        try:
            self._plain_lines = newer.lowered(self._lines)
            return self.tree()
        except PARSE_ERRORS:
            place = Position(max(1, error.lineno or 1), max(1, error.offset or 1))
            raise self.source.error(f"it has a syntax error ({error.msg})", place) from None

    def tree(self) -> ast.Module:
        """The standard `ast`. Syntax that is newer than this Python is put in older words, in the same rows."""
        tree, self._tree = self._tree, None  # it is large, and asked for once
        return tree or parse_quietly("\n".join(self._plain_lines))

    def top_level(self) -> list[Piece]:
        """All top-level statements, in order."""
        return [self._piece(index) for index in range(len(self._outline))]

    def bindings(self, name: str) -> list[Piece]:
        """The top-level statements that bind `name` when the file is imported. "*" gives the star imports."""
        return [self._piece(index) for index in self._binders.get(_normal(name), ())]

    def rows(self, first: int, last: int) -> str:
        return "\n".join(self._lines[first - 1 : last]) + "\n"

    def drop_pieces(self) -> None:
        """A file and its pieces refer to each other, which keeps both alive. Pieces are parsed again when needed."""
        self._pieces.clear()

    def _piece(self, index: int) -> Piece:
        self._tree = None
        if index not in self._pieces:
            statement = self._outline[index]
            self._pieces[index] = _parse_piece(self, statement.first_row, statement.last_row, statement.cuts, False)
        return self._pieces[index]


class Piece:
    """Statements that were parsed together. Ask a piece only about its own nodes."""

    def __init__(
        self, file: ParsedFile, fragment: Fragment, statements: Sequence[cst.BaseStatement], cuts: Sequence[Cut]
    ) -> None:
        self.file = file
        self.statements = statements
        self._fragment = fragment
        self._unparsed = {f"{BODY_MARK}{cut.start.row}": cut for cut in cuts if cut.function_row is not None}
        self._bodies: dict[int, Piece] = {}

    def body(self, fn: cst.FunctionDef) -> tuple[Piece, Sequence[cst.BaseStatement | cst.BaseSmallStatement]]:
        """The statements of a function, and the piece that they belong to."""
        cut = self._cut(fn)
        if cut is None:
            return self, fn.body.body
        if cut.start.row not in self._bodies:
            self._bodies[cut.start.row] = _parse_piece(self.file, cut.start.row, cut.end.row, cut.inner, True)
        piece = self._bodies[cut.start.row]
        return piece, piece.statements

    def row(self, fn: cst.FunctionDef) -> int:
        """A row of the file's text that is this function's and no inner one's."""
        cut = self._cut(fn)
        return cut.function_row if cut and cut.function_row else self._fragment.span(fn.name)[0].row

    def location(self, node: cst.CSTNode) -> Location:
        return self.file.source.location(*self._fragment.span(node))

    def code(self, node: cst.CSTNode) -> str:
        """The source of a node, with its parentheses. Rows after the first lose the indentation round the node."""
        code = self._fragment.module.code_for_node(node)
        if BODY_MARK not in code:
            return code
        start, end = self._fragment.span(node)
        return self.file.rows(start.row, end.row)

    def _cut(self, fn: cst.FunctionDef) -> Cut | None:
        comment = getattr(getattr(fn.body.body[0], "trailing_whitespace", None), "comment", None)
        return self._unparsed.get(comment.value) if comment else None


def _parse_piece(file: ParsedFile, first: int, last: int, cuts: Sequence[Cut], indented: bool) -> Piece:
    from resumelint.source.fragment import parse_valid

    fragment = parse_valid(file.source.rows.lines, first, last, cuts, indented)
    return Piece(file, fragment, fragment.statements, cuts)


def _normal(name: str) -> str:
    """Python treats identifiers that look alike as one. `ast` applies that rule and libcst does not."""
    return name if name.isascii() else unicodedata.normalize("NFKC", name)
