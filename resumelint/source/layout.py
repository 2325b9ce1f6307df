"""Where a file's comments, statements and definitions stand, from its tokens alone.

Rows here count through `SourceText.text`, so through all the cells of a notebook.
"""

from __future__ import annotations

import io
import tokenize
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from resumelint.findings import Location
from resumelint.source.text import SourceText, UnreadableError
from resumelint.source.workspace import Workspace

_NOT_CODE = {tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


class Comment(NamedTuple):
    """A comment from its `#` on. `column` is from 1."""

    row: int
    column: int
    text: str
    stands_alone: bool


class Layout:
    """The tokenizer takes newer syntax than the running Python's parser does, and needs no libcst."""

    def __init__(self, source: SourceText) -> None:
        self.source = source
        self.lines = source.rows.lines
        self.comments: dict[int, Comment] = {}
        self._joined: dict[int, range] = {}
        self._statements: dict[int, range] = {}
        self._scopes: dict[int, str] = {}
        tokens = list(self._tokens())
        self._note_lines(tokens)
        self._note_statements(tokens)

    def row_of(self, location: Location) -> int:
        return self.source.rows.position(self.source.offsets(location)[0]).row

    def joined_rows(self, row: int) -> range:
        """The rows that a backslash or a triple-quoted string makes one with `row`. Only the last takes a comment."""
        return self._joined.get(row, range(row, row + 1))

    def statement_rows(self, row: int) -> range:
        """The rows of the simple statement, or the header of the compound one, that `row` is part of."""
        return self._statements.get(row, range(row, row + 1))

    def scope(self, row: int) -> str:
        """The dotted names of the classes and functions round `row`."""
        return self._scopes.get(row, "")

    def _tokens(self) -> Iterator[tokenize.TokenInfo]:
        reached = 0
        try:
            for token in tokenize.generate_tokens(io.StringIO("\n".join(self.lines)).readline):
                reached = token.end[0]
                yield token
        except (tokenize.TokenError, SyntaxError, SystemError, ValueError):
            yield from self._guess_comments(max(reached, 1))

    def _guess_comments(self, first_row: int) -> Iterator[tokenize.TokenInfo]:
        """Past the point where the tokenizer gives up, take any `#` for the start of a comment."""
        for row, line in enumerate(self.lines[first_row - 1 :], first_row):
            if (column := line.find("#")) >= 0:
                yield tokenize.TokenInfo(tokenize.COMMENT, line[column:], (row, column), (row, len(line)), line)

    def _note_lines(self, tokens: list[tokenize.TokenInfo]) -> None:
        first = 1
        for token in tokens:
            row, column = token.start
            if token.type == tokenize.COMMENT:
                alone = not self.lines[row - 1][:column].strip()
                self.comments.setdefault(row, Comment(row, column + 1, token.string, alone))
            elif token.type in (tokenize.NL, tokenize.NEWLINE):
                rows = range(first, row + 1)
                self._joined.update(dict.fromkeys(rows, rows))
                first = row + 1

    def _note_statements(self, tokens: list[tokenize.TokenInfo]) -> None:
        open_definitions: list[tuple[int, str]] = []
        statement: list[tokenize.TokenInfo] = []
        for token in tokens:
            if token.type not in _NOT_CODE:
                statement.append(token)
            elif token.type == tokenize.NEWLINE and statement:
                first_row, indent = statement[0].start
                open_definitions = [entry for entry in open_definitions if entry[0] < indent]
                words = [part.string for part in statement[:3] if part.string != "async"]
                if len(words) > 1 and words[0] in ("def", "class"):
                    open_definitions.append((indent, words[1]))
                rows = range(first_row, token.start[0] + 1)
                self._statements.update(dict.fromkeys(rows, rows))
                self._scopes.update(dict.fromkeys(rows, ".".join(name for _, name in open_definitions)))
                statement = []


class Layouts:
    """The files of a workspace, each tokenized once. A file that cannot be read gives None."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._layouts: dict[Path, Layout | None] = {}

    def source(self, path: Path) -> SourceText | None:
        try:
            return self._workspace.read(path)
        except UnreadableError:
            return None

    def of(self, path: Path) -> Layout | None:
        if path not in self._layouts:
            source = self.source(path)
            self._layouts[path] = Layout(source) if source else None
        return self._layouts[path]
