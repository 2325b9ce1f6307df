"""Turns the statements that a fix inserts and removes into splices, with the blank lines that belong between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

import libcst as cst

from resumelint.edits.rows import is_comment, margin_of
from resumelint.edits.splices import Span, Splice
from resumelint.edits.view import Block, ModuleView, Statement, lines_of, statements_on

Kind = Literal["import", "definition", "docstring", "other"]


class Chunk(NamedTuple):
    """Rows of code, and what kinds of statement begin and end them."""

    rows: list[str]
    first: Kind = "other"
    last: Kind = "other"


Piece = Chunk | list[str]
"""Code, or the blank lines and free-standing comments between code."""
Pieces = Callable[[], list[Piece]]
"""Code is produced late, when every edit inside it is known."""


@dataclass
class Changes:
    """What happens at each statement."""

    before: dict[Statement, list[Pieces]] = field(default_factory=dict)
    after: dict[Statement, list[Pieces]] = field(default_factory=dict)
    instead: dict[Statement, Pieces] = field(default_factory=dict)
    removed: dict[Statement, Literal["deleted", "moved"]] = field(default_factory=dict)
    swallowed: set[Statement] = field(default_factory=set)
    """Removed together with the blank lines and comments above them, by an earlier statement's `instead`."""

    def statements(self) -> list[Statement]:
        return list({**self.before, **self.after, **self.removed})

    def beside(self, statement: Statement, after: bool) -> list[Pieces]:
        """What is inserted on one side of a statement, to be added to."""
        return (self.after if after else self.before).setdefault(statement, [])


def is_docstring(statement: cst.CSTNode) -> bool:
    return isinstance(statement, cst.Expr) and isinstance(statement.value, (cst.SimpleString, cst.ConcatenatedString))


def kind_of(statement: cst.CSTNode) -> Kind:
    if isinstance(statement, (cst.Import, cst.ImportFrom)):
        return "import"
    return "definition" if isinstance(statement, (cst.FunctionDef, cst.ClassDef)) else "other"


class Geometry:
    """The rows that each line of a block takes up."""

    def __init__(self, view: ModuleView, block: Block, indent: str) -> None:
        self.view, self.block, self.lines = view, block, lines_of(block)
        if isinstance(block, cst.SimpleStatementSuite):
            self.margin = margin_of(view.rows.lines[view.rows.at(view.span(view.parent(block)).start)]) + indent
        else:
            self.margin = margin_of(view.rows.lines[self.first_row(self.lines[0])].lstrip("\f"))

    def line_of(self, statement: Statement) -> cst.CSTNode:
        return statement if isinstance(statement, cst.BaseCompoundStatement) else self.view.parent(statement)

    def cell(self, line: cst.CSTNode) -> int | None:
        start = self.view.extent(line).start
        return self.view.location(Span(start, start)).cell if self.view.source.is_notebook else None

    def first_row(self, line: cst.CSTNode) -> int:
        return self.view.rows.at(self.view.extent(line).start)

    def last_row(self, line: cst.CSTNode) -> int:
        """A compound statement takes in the indented comments that follow it."""
        rows = self.view.rows
        last = rows.at(self.view.span(statements_on(line)[-1]).end)
        for row in range(last + 1, len(rows.lines) if isinstance(line, cst.BaseCompoundStatement) else 0):
            text = rows.lines[row]
            if is_comment(text) and len(margin_of(text)) > len(self.margin):
                last = row
            elif text.strip():
                break
        return last

    def comment_row(self, line: cst.CSTNode) -> int:
        """The first row of the comments directly above. Those that open a file or a cell belong to no statement."""
        first, index = self.first_row(line), self.lines.index(line)
        previous = self.lines[index - 1] if index else None
        if isinstance(self.block, cst.SimpleStatementSuite):
            return first
        row, floor = first, -1 if previous is None else self.last_row(previous)
        while row - 1 > floor and is_comment(self.view.rows.lines[row - 1]):
            row -= 1
        opens = isinstance(self.block, cst.Module) and (previous is None or self.cell(previous) != self.cell(line))
        # A coding line counts on either of the first two rows.
        return first if opens and (row < 2 or self.view.source.is_notebook) else row


class BlockEdit:
    """Rewrites the stretches of one block that lie between the lines that stay."""

    def __init__(self, geometry: Geometry, changes: Changes, copy: Callable[[Statement], Chunk]) -> None:
        self._geometry, self._changes, self._copy = geometry, changes, copy
        self._view, self._block = geometry.view, geometry.block
        self._touched = set(changes.statements())

    def splices(self) -> Iterator[Splice]:
        if isinstance(self._block, cst.SimpleStatementSuite):
            yield self._unfold_suite(self._block)
            return
        for _, lines in groupby(self._geometry.lines, self._geometry.cell):
            previous: cst.CSTNode | None = None
            gone: list[cst.CSTNode] = []
            for line in (*lines, None):
                if line is not None and self._rewrites(line):
                    gone.append(line)
                    continue
                if gone or _first(previous) in self._changes.after or _first(line) in self._changes.before:
                    yield self._stretch(previous, gone, line)
                previous, gone = line, []

    def rewritten(self) -> list[Span]:
        """The code that the splices replace as a whole."""
        lines = [statements_on(line) for line in self._geometry.lines if self._rewrites(line)]
        rows, extent = self._view.rows, self._view.extent
        return [Span(extent(line[0]).start, rows.end(rows.at(extent(line[-1]).end))) for line in lines]

    def _rewrites(self, line: cst.CSTNode) -> bool:
        """Whether the line does not stay as it is. One that holds several statements is split to make room."""
        statements = statements_on(line)
        if len(statements) > 1 or isinstance(line, cst.SimpleStatementSuite):
            return not self._touched.isdisjoint(statements)
        return statements[0] in self._changes.removed

    def _unfold_suite(self, suite: cst.SimpleStatementSuite) -> Splice:
        rows = self._arrange(None, self._replacement(suite), None)
        start = len(self._view.text[: self._view.span(suite.body[0]).start].rstrip(" \t\\\r\n"))
        end = self._view.rows.end(self._geometry.last_row(suite))
        return Splice(Span(start, end), "".join("\n" + row for row in rows))

    def _stretch(self, previous: cst.CSTNode | None, gone: list[cst.CSTNode], following: cst.CSTNode | None) -> Splice:
        geometry, text = self._geometry, self._view.rows.lines
        if previous is not None:
            start = geometry.last_row(previous) + 1
        else:
            start = geometry.comment_row(gone[0] if gone else following or geometry.lines[0])
        pieces = _made(self._changes.after, _first(previous))
        row = start
        for line in gone:
            swallowed = statements_on(line)[0] in self._changes.swallowed
            pieces += [[] if swallowed else text[row : geometry.comment_row(line)], *self._replacement(line)]
            row = geometry.last_row(line) + 1
        if following is not None:
            pieces += [text[row : geometry.comment_row(following)], *_made(self._changes.before, _first(following))]
            row = geometry.comment_row(following)
        return self._splice_rows(
            start, row, self._arrange(previous, pieces, following), previous is None, following is None
        )

    def _replacement(self, line: cst.CSTNode) -> list[Piece]:
        pieces: list[Piece] = []
        for statement in statements_on(line):
            pieces += _made(self._changes.before, statement)
            if statement not in self._changes.removed:
                pieces.append(self._copy(statement))
            elif statement in self._changes.instead:
                pieces += self._changes.instead[statement]()
            elif self._changes.removed[statement] == "deleted" and self._comments_outlive(line, statement):
                comments = self._view.rows.lines[self._geometry.comment_row(line) : self._geometry.first_row(line)]
                pieces.append(comments)
            pieces += _made(self._changes.after, statement)
        return pieces

    def _comments_outlive(self, line: cst.CSTNode, statement: Statement) -> bool:
        """A comment above a deleted statement may speak of the whole paragraph, so it stays if the paragraph does."""
        geometry = self._geometry
        if statement is not statements_on(line)[0]:
            return False
        rest = geometry.lines[geometry.lines.index(line) + 1 :]
        goes_on = bool(rest) and geometry.first_row(rest[0]) == geometry.last_row(line) + 1
        return goes_on or statement in self._changes.after or len(statements_on(line)) > 1

    def _arrange(self, previous: cst.CSTNode | None, pieces: list[Piece], following: cst.CSTNode | None) -> list[str]:
        rows: list[str] = []
        gap: list[str] = []
        above = None if previous is None else self._kind(statements_on(previous)[-1])
        for piece in pieces:
            if isinstance(piece, Chunk):
                rows += [*self._spaced(above, gap, piece.first), *piece.rows]
                above, gap = piece.last, []
            else:
                gap += piece[min(_blanks(piece), _blanks(gap[::-1])) :]
        if following is not None:
            below = self._kind(statements_on(following)[0])
            commented = any(gap) or self._geometry.comment_row(following) < self._geometry.first_row(following)
            if above == below == "import" and commented and not _blanks(gap):
                # The import sorter starts a paragraph at each comment.
                gap = ["", *gap]
            return rows + self._spaced(above, gap, below)
        rows += gap[: len(gap) - _blanks(gap[::-1])]
        if above is None and not isinstance(self._block, cst.Module):
            rows.append(self._geometry.margin + "pass")
        return rows

    def _kind(self, statement: Statement) -> Kind:
        opens = statement is statements_on(self._geometry.lines[0])[0] and is_docstring(statement)
        of_function = isinstance(self._view.parents.get(self._block), cst.FunctionDef)
        return "docstring" if opens and not of_function else kind_of(statement)

    def _spaced(self, above: Kind | None, gap: list[str], below: Kind) -> list[str]:
        """The gap, with as many blank lines at its top as the formatter and the import sorter allow."""
        most = 2 if isinstance(self._block, cst.Module) else 1
        if above is None:
            least, most = 0, 0
        elif "definition" in (above, below):
            least = most
        elif above == "import" and below != "import":
            least = 1
            # Some projects keep two blank lines after their imports.
            most = most if gap[:2] == ["", ""] and self._had_two_blanks() else 1
        else:
            least = int(above == "docstring")
        blanks = _blanks(gap)
        return gap if least <= blanks <= most else [""] * min(max(blanks, least), most) + gap[blanks:]

    def _had_two_blanks(self) -> bool:
        geometry = self._geometry
        kinds = [kind_of(statements_on(line)[0]) for line in geometry.lines]
        pairs = zip(geometry.lines, kinds, kinds[1:], strict=False)
        last = next((line for line, kind, below in pairs if (kind, below) == ("import", "other")), None)
        return last is not None and _blanks(self._view.rows.lines[geometry.last_row(last) + 1 :]) >= 2

    def _splice_rows(self, start: int, end: int, new: list[str], opens: bool, at_end: bool) -> Splice:
        rows = self._view.rows
        while new and start < end and rows.lines[start] == new[0]:
            start, new, opens = start + 1, new[1:], False
        while new and start < end and rows.lines[end - 1] == new[-1]:
            end, new, at_end = end - 1, new[:-1], False
        if not at_end:
            return Splice(Span(rows.start(start), rows.start(end)), "".join(row + "\n" for row in new))
        # The last row of a file or cell may have no line ending, so the edit stops short of it.
        if opens:
            return Splice(Span(rows.start(start), rows.end(end - 1)), "\n".join(new))
        return Splice(Span(rows.end(start - 1), rows.end(end - 1)), "".join("\n" + row for row in new))


def _first(line: cst.CSTNode | None) -> Statement | None:
    return None if line is None else statements_on(line)[0]


def _made(inserted: dict[Statement, list[Pieces]], at: Statement | None) -> list[Piece]:
    return [piece for make in inserted.get(at, ()) for piece in make()] if at else []


def _blanks(rows: list[str]) -> int:
    return next((index for index, row in enumerate(rows) if row.strip()), len(rows))
