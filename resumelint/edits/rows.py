"""A text as physical lines (rows, from 0)."""

from bisect import bisect_right

from resumelint.source import rows
from resumelint.source.rows import LINE_END


def unix(text: str) -> str:
    return LINE_END.sub("\n", text) if "\r" in text else text


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


class Rows(rows.Rows):
    """Rows by their index in `lines`."""

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def start(self, row: int) -> int:
        return self._starts[row]

    def end(self, row: int) -> int:
        """The offset of the row's line ending."""
        return self._starts[row] + len(self.lines[row])

    def before(self, offset: int) -> str:
        """What precedes `offset` on its row."""
        row = self.at(offset)
        return self.lines[row][: offset - self._starts[row]]

    def after(self, offset: int) -> str:
        row = self.at(offset)
        return self.lines[row][offset - self._starts[row] :]
