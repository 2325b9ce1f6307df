"""The editor's buffers and the files beside them, with positions and edits in the editor's units."""

from __future__ import annotations

import io
import os
import tokenize
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec, TextDocument

from resumelint.config.options import absolute
from resumelint.findings import Location, Position
from resumelint.source.encoding import decode
from resumelint.source.rows import Rows
from resumelint.source.text import UnreadableError, is_notebook
from resumelint.source.workspace import digest, read_file

_BOM = "\ufeff"


@dataclass(frozen=True)
class Document:
    """One file at one moment."""

    uri: str
    path: Path
    version: int | None
    """None for a file that is not open."""
    text: str
    """As the editor holds it."""
    data: bytes
    """As resumelint reads it."""
    codec: PositionCodec

    def range(self, location: Location) -> types.Range:
        if location.cell is not None:
            return types.Range(types.Position(0, 0), types.Position(0, 0))
        return types.Range(self._position(location.start), self._position(location.end))

    def edits_to(self, data: bytes) -> list[types.TextEdit]:
        """Replace the lines in which `data` differs. Raises ValueError where that could lose the user's text."""
        before = self.text.removeprefix(_BOM)
        if is_notebook(self.path) or _decoded(self.path, self.data) != before:
            raise ValueError(f"{self.path} cannot be edited as text")
        # Unlike a string, bytes break only where both Python and the protocol end a line.
        old, new = (text.encode().splitlines(keepends=True) for text in (before, _decoded(self.path, data)))
        return [
            types.TextEdit(
                types.Range(self._position(Position(start + 1, 1)), self._position(Position(end + 1, 1))),
                b"".join(new[first:last]).decode(),
            )
            for change, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
            if change != "equal"
        ]

    @cached_property
    def _lines(self) -> list[str]:
        return Rows(self.text).lines

    def _position(self, position: Position) -> types.Position:
        if position.row > len(self._lines):
            return types.Position(len(self._lines) - 1, self.codec.client_num_units(self._lines[-1]))
        line = self._lines[position.row - 1]
        mark = position.row == 1 and line.startswith(_BOM)
        return types.Position(position.row - 1, self.codec.client_num_units(line[: position.column - 1 + mark]))


class Snapshot:
    """The Python buffers at one moment. Any other file is read from the disk when it is first asked for."""

    def __init__(self, documents: Iterable[TextDocument], root: Path, codec: PositionCodec) -> None:
        self._codec = codec
        self.buffers = {
            each.uri: Document(each.uri, path, each.version, each.source, _encoded(each.source), codec)
            for each in documents
            if (path := python_path(each, root))
        }
        self._by_target = {os.path.realpath(buffer.path): buffer for buffer in self.buffers.values()}

    @property
    def sources(self) -> dict[Path, bytes]:
        return {buffer.path: buffer.data for buffer in self.buffers.values()}

    def __getitem__(self, path: Path) -> Document:
        target = os.path.realpath(path)
        if target not in self._by_target:
            data = _on_disk(path)
            self._by_target[target] = Document(path.as_uri(), path, None, _decoded(path, data), data, self._codec)
        return self._by_target[target]

    def agrees_with_disk(self) -> bool:
        """Whether the files that are not open still hold what was read."""
        closed = [each for each in self._by_target.copy().values() if each.uri not in self.buffers]
        return all(_on_disk(each.path) == each.data for each in closed)


def python_path(document: TextDocument, root: Path) -> Path | None:
    """None for other languages, and for what is no file, such as an old revision or a notebook's cell."""
    is_python = document.language_id == "python"
    if document.uri.startswith("untitled:"):
        # No import can name it, so it stands in for no module of the project.
        return root / f"untitled-{digest(document.uri.encode())}.py" if is_python else None
    name = to_fs_path(document.uri)
    if not name or "\0" in name or is_notebook(Path(name)) or os.path.isdir(name):
        return None
    return absolute(name) if is_python or name.endswith(".py") else None


def _encoded(text: str) -> bytes:
    """As the editor would save it. What the encoding lacks becomes one `?`, so that the columns hold."""
    data = text.encode(errors="replace")
    with suppress(SyntaxError, LookupError, UnicodeError):  # `check` reports a wrong coding line
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        return text.encode(encoding.removesuffix("-sig"), "replace")
    return data


def _decoded(path: Path, data: bytes) -> str:
    try:
        return decode(path, data)[0]
    except UnreadableError:
        return data.decode(errors="replace")


def _on_disk(path: Path) -> bytes:
    try:
        return read_file(path)
    except UnreadableError:
        return b""
