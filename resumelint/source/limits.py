"""The limits past which a file is refused, and the error that says why a file cannot be read."""

from __future__ import annotations

from pathlib import Path

from resumelint.findings import Finding, Location, Position

MAX_CODE_BYTES = 2 << 20
MAX_FILE_BYTES = 64 << 20
"""For files that are mostly something other than code: notebooks with their outputs, and lock files."""
MAX_DEPTH = 1000
"""Levels of a syntax tree. Each link of `a + b + c`, `a.b.c` or an `elif` chain is one."""
MAX_TOKENS = 300_000
"""Names, numbers, brackets and rows in a file. `ast` takes up to a kilobyte for each."""
MAX_BLOCK_CHARS = 300_000
"""What libcst parses at once: a function's body, or a top-level statement without the bodies in it."""
MAX_STATEMENT_CHARS = 50_000
"""A longer simple statement is a table of data. Its value counts as unknown, and libcst never sees it."""

TOO_DEEP = f"its code is nested too deeply (the limit is {MAX_DEPTH} levels, or 200 brackets)"
TOO_MANY_TOKENS = f"it has more than the limit of {MAX_TOKENS:,} tokens"
BLOCK_TOO_LONG = f"one function or block in it is longer than the limit of {MAX_BLOCK_CHARS:,} characters"


def too_large(limit: int) -> str:
    return f"it is larger than the limit of {limit >> 20} MiB"


class LimitError(Exception):
    """The code at `row` is past a limit."""

    def __init__(self, reason: str, row: int = 1) -> None:
        super().__init__(reason, row)
        self.reason = reason
        self.row = row


class UnreadableError(Exception):
    """A file cannot be opened, decoded or parsed, or is past a limit."""

    def __init__(self, path: Path, reason: str, row: int = 1, column: int = 1, cell: int | None = None) -> None:
        super().__init__(path, reason, row, column, cell)
        self.path = path
        self.reason = reason
        self.row = row
        self.column = column
        self.cell = cell

    def __str__(self) -> str:
        return f"{self.path}:{self.row}:{self.column}: {self.reason}"

    def finding(self) -> Finding:
        """The RSM901 that reports this error."""
        place = Position(self.row, self.column)
        return Finding(
            code="RSM901",
            name="unreadable-file",
            severity="error",
            message=f"This file was not checked: {self.reason}",
            help="Repair the file, or list it under `exclude` in the configuration",
            location=Location(self.path, place, place, self.cell),
        )
