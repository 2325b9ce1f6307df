"""`--diff`: the changes of a repair as a patch."""

from __future__ import annotations

import difflib
import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from resumelint.report.console import Console, printable, relative

_STYLES = {"-": "bad", "+": "good", "@": "note"}


def show(changes: Mapping[Path, tuple[bytes, bytes]], out: Console) -> None:
    """Byte for byte into a pipe or a file, so that it applies. Escaped where a terminal or a CI runner reads it."""
    lines = [line for path in sorted(changes) for line in _patch(path, *changes[path])]
    if out.is_terminal or os.environ.get("GITHUB_ACTIONS"):
        out.lines(_for_display(line, out) for line in lines)
    else:
        out.raw(b"".join(lines))


def _patch(path: Path, before: bytes, after: bytes) -> Iterator[bytes]:
    name = _header_name(path)
    # Like patch and git, end lines at LF alone.
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, name, name):
        yield from [line] if line.endswith(b"\n") else [line + b"\n", b"\\ No newline at end of file\n"]


def _header_name(path: Path) -> bytes:
    """In C quotes, as git writes it, if the name holds a blank or anything that is not plain text."""
    name = relative(path)
    data = os.fsencode(name)
    if printable(name) == name and not set(name) & set('" \t'):
        return data
    plain = frozenset(range(0x20, 0x7F)) - frozenset(b'"\\#')
    return b'"' + b"".join(bytes([byte]) if byte in plain else b"\\%03o" % byte for byte in data) + b'"'


def _for_display(line: bytes, out: Console) -> str:
    text = printable(line.rstrip(b"\r\n").decode(errors="backslashreplace"))
    return out.paint(text, _STYLES[text[0]]) if text[:1] in _STYLES else text
