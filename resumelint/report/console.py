"""Writing to a stream: colour, a closed pipe, and text that a terminal or a CI runner must not act on."""

from __future__ import annotations

import io
import json
import os
import re
import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from resumelint.findings import Location

Paint = Callable[[str, str], str]
"""Takes text and the name of a style."""

WIDTH = 100
_STYLES = {"bold": "1", "error": "1;31", "warning": "1;33", "note": "1;36", "frame": "1;34", "good": "32", "bad": "31"}
# Control characters, line separators, marks that reorder text, and the surrogates of an undecodable file name.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub's runner obeys `::` at the start of a line, and `##[` anywhere in it; Azure's obeys `##vso[`.
_LEADING_COMMAND = re.compile(r"^(\s*)::")
_INLINE_COMMAND = re.compile(r"##(?=(?:vso)?\[)")


def printable(text: str) -> str:
    """`text` on one line, with an escape in place of whatever could be acted on."""
    shown = _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return _INLINE_COMMAND.sub(r"#\\x23", shown)


def paragraph(label: str, text: str, indent: str, painted: str = "") -> list[str]:
    """`text` after `label`, wrapped at its spaces. `painted` is the label in colour."""
    first, *rest = textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=f"{label} ",
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    ) or [label]
    return [(painted or label) + first[len(label) :], *rest]


def relative(path: Path) -> str:
    """The path from the working directory, if it lies below it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def place(location: Location, column: bool = True, file: str | None = None) -> str:
    """`train.py:12:5`, or `train.ipynb:cell 3:12:5`. `file` stands in for the path."""
    cell = "" if location.cell is None else f":cell {location.cell}"
    row = f"{printable(relative(location.path) if file is None else file)}{cell}:{location.start.row}"
    return f"{row}:{location.start.column}" if column else row


class Console:
    """Standard output, standard error, or the text of an output file."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._colour = not os.environ.get("NO_COLOR") and (self.is_terminal or bool(os.environ.get("FORCE_COLOR")))
        self.failure: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def use_colour(self, when: str) -> None:
        """`always` and `never` outrank the terminal and the environment."""
        self._colour = {"always": True, "never": False}.get(when, self._colour)

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._colour and text else text

    def lines(self, lines: Iterable[str]) -> None:
        """Write lines in which the user's text has been through `printable`."""
        self.write("".join(_LEADING_COMMAND.sub(r"\1\\x3a:", line) + "\n" for line in lines))

    def commands(self, lines: Iterable[str]) -> None:
        """Write workflow commands of our own."""
        self.write("".join(f"{line}\n" for line in lines))

    def json(self, document: object) -> None:
        self.write(_INLINE_COMMAND.sub(r"#\\u0023", json.dumps(document, indent=2)) + "\n")

    def problem(self, kind: str, message: str) -> None:
        first, *rest = map(printable, message.split("\n"))
        self.lines([f"{self.paint(kind + ':', kind)} {first}", *(f"  {line}" for line in rest)])

    def write(self, text: str) -> None:
        self._send(lambda: self._stream.write(text))

    def raw(self, data: bytes) -> None:
        self._send(lambda: self._stream.buffer.write(data))

    def _send(self, write: Callable[[], object]) -> None:
        try:
            write()
            self._stream.flush()
        except OSError as error:
            # A reader that has seen enough, such as `head`, is no failure. A full disk is.
            self.failure = None if isinstance(error, BrokenPipeError) else error
            # Python flushes once more at exit, which must not fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
