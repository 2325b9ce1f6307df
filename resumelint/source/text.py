"""The text of a Python file or notebook: its positions, its lines, and edits that keep every other byte."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from resumelint.findings import Location, Position, TextEdit
from resumelint.source import magics, notebook
from resumelint.source.encoding import decode, edit_bytes
from resumelint.source.limits import MAX_CODE_BYTES, UnreadableError, too_large
from resumelint.source.rows import LINE_END, Rows, splice

__all__ = ["SourceText", "UnreadableError", "is_notebook"]


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


@dataclass(frozen=True)
class _Cell:
    source: str
    first_row: int
    """Its first row in the notebook's `text`."""
    last_row: int
    """A blank row that we add, so that a line inserted after the cell's last one stays in the cell."""


class SourceText:
    """A decoded file. The `text` of a notebook is its code cells in order. IPython's syntax is masked in cells.

    Raises UnreadableError if `data` cannot be decoded or is too large.
    """

    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        self.data = data
        self.is_notebook = is_notebook(path)
        if not self.is_notebook and len(data) > MAX_CODE_BYTES:
            raise UnreadableError(path, too_large(MAX_CODE_BYTES))
        self._cells: dict[int, _Cell] = {}
        decoded, self.encoding = decode(path, data)
        self.text = self._join_cells(decoded) if self.is_notebook else magics.mask_script(decoded)
        self._unmasked = self.text if self.is_notebook else decoded
        ending = LINE_END.search(self.text)
        self.newline = ending[0] if ending else "\n"

    def _join_cells(self, document: str) -> str:
        sources = notebook.code_cells(self.path, document)
        if sum(map(len, sources.values())) > MAX_CODE_BYTES:
            raise UnreadableError(self.path, f"{too_large(MAX_CODE_BYTES)} of code")
        rows: list[str] = []
        for number, source in sources.items():
            lines = [*magics.mask(_own_lines(source)), ""]
            self._cells[number] = _Cell(source, len(rows) + 1, len(rows) + len(lines))
            rows += lines
        return "".join(f"{row}\n" for row in rows)

    @cached_property
    def rows(self) -> Rows:
        """The rows of `text`."""
        return Rows(self.text)

    @property
    def cells(self) -> list[int]:
        """The numbers of a notebook's code cells, counted among all its cells."""
        return list(self._cells)

    def location(self, start: Position, end: Position) -> Location:
        """The location of a stretch of `text`. In a notebook it ends with the cell that it starts in."""
        if not self._cells:
            return Location(self.path, start, end)
        number = self.cells[bisect_right([cell.first_row for cell in self._cells.values()], start.row) - 1]
        cell = self._cells[number]
        start, end = (min(place, Position(cell.last_row, 1)) for place in (start, end))
        return Location(self.path, _down(start, 1 - cell.first_row), _down(end, 1 - cell.first_row), number)

    def offsets(self, location: Location) -> tuple[int, int]:
        """Where a location starts and ends in `text`."""
        above = 0 if location.cell is None else self._cells[location.cell].first_row - 1
        return self.rows.offset(_down(location.start, above)), self.rows.offset(_down(location.end, above))

    def lines(self, cell: int | None = None) -> list[str]:
        """The user's own lines, without endings: of one cell, or of all of `text`."""
        if cell is not None:
            return _own_lines(self._cells[cell].source)
        if self._cells:
            return [line for number in self._cells for line in (*self.lines(number), "")]
        return _own_lines(self._unmasked)

    def error(self, reason: str, place: Position) -> UnreadableError:
        """An error at a position in `text`."""
        location = self.location(place, place)
        return UnreadableError(self.path, reason, location.start.row, location.start.column, location.cell)

    def apply(self, edits: Iterable[TextEdit]) -> bytes:
        """The file's bytes after these edits. Raises ValueError if they overlap or cannot be encoded."""
        if not self.is_notebook:
            restore = str if self.text == self._unmasked else magics.unmask
            changes = [(*self._own_offsets(self._unmasked, 1, edit), restore(edit.content)) for edit in edits]
            return edit_bytes(self.data, self.encoding, self._unmasked, changes)
        by_cell: dict[int, list[TextEdit]] = {}
        for edit in edits:
            if edit.location.cell is None or edit.location.cell not in self._cells:
                raise ValueError(f"an edit of {self.path} names no code cell")
            by_cell.setdefault(edit.location.cell, []).append(edit)
        document = self.data.decode(self.encoding)
        sources = {number: self._edit_cell(self._cells[number], edits) for number, edits in by_cell.items()}
        return edit_bytes(self.data, self.encoding, document, notebook.source_changes(document, sources))

    def _edit_cell(self, cell: _Cell, edits: list[TextEdit]) -> str:
        newline = "\r\n" if "\r\n" in cell.source else "\n"
        added = "" if cell.source.endswith(("\n", "\r")) else newline
        source = cell.source + added
        changes = [
            (*self._own_offsets(source, cell.first_row, edit), LINE_END.sub(newline, magics.unmask(edit.content)))
            for edit in edits
        ]
        return splice(source, changes).removesuffix(added)

    def _own_offsets(self, source: str, first_row: int, edit: TextEdit) -> tuple[int, int]:
        """Where an edit starts and ends in the user's own `source`, which stands masked in `text` from `first_row`."""
        own = Rows(source)

        def offset(place: Position) -> int:
            if place.row <= len(own.lines):
                line, masked = own.lines[place.row - 1], self.rows.lines[first_row + place.row - 2]
                if len(masked) > len(line) and masked[: place.column - 1] != line[: place.column - 1]:
                    place = Position(place.row, len(line) + 1)  # never cut into a magic
            return own.offset(place)

        return offset(edit.location.start), offset(edit.location.end)


def _own_lines(text: str) -> list[str]:
    lines = LINE_END.split(text)
    return lines if lines[-1] else lines[:-1]


def _down(place: Position, rows: int) -> Position:
    return Position(place.row + rows, place.column)
