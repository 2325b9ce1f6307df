"""Decoding a file as Python would, and editing its bytes without encoding the rest again."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from resumelint.source.limits import UnreadableError
from resumelint.source.rows import LINE_END, Rows, splice

_CODING_LINE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
# Python allows a suffix on these names, such as the `-unix` that Emacs writes.
_WITH_SUFFIX = re.compile(r"(utf-8|latin-1|iso-8859-1|iso-latin-1)(-|$)")
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, if the data starts with the byte order mark of one."""
    return next((name for mark, name in _WIDE_MARKS.items() if data.startswith(mark)), None)


def source_encoding(data: bytes) -> str:
    """The encoding that a coding line in the first two rows names, or UTF-8."""
    match = _CODING_LINE.match(data.removeprefix(codecs.BOM_UTF8))
    if match is None:
        return "utf-8"
    name = match[1].decode("ascii")
    if known := _WITH_SUFFIX.match(name.lower().replace("_", "-")):
        return "utf-8" if known[1] == "utf-8" else "latin-1"
    return name


def decode(path: Path, data: bytes, encoding: str) -> str:
    """The text of a source file, without its byte order mark."""
    if wide := wide_encoding(data):
        raise UnreadableError(path, f"it is saved as {wide.upper()}, which Python does not read")
    body = data.removeprefix(codecs.BOM_UTF8)
    try:
        if len(body) < len(data) and codecs.lookup(encoding).name != "utf-8":
            raise UnreadableError(path, f"it starts with a UTF-8 byte order mark but declares {encoding}")
        return body.decode(encoding)
    except UnicodeDecodeError as error:
        before = body[: error.start].decode("utf-8" if encoding == "utf-8" else "latin-1", "replace")
        place = Rows(before).position(len(before))
        reason = f"byte 0x{body[error.start]:02x} is not valid {encoding}"
        raise UnreadableError(path, reason, place.row, place.column) from None
    except (LookupError, UnicodeError):
        raise UnreadableError(path, f"it declares the unknown encoding {encoding}") from None


def decode_leniently(data: bytes) -> str:
    """The text of a file that is not Python, such as the UTF-16 that `pip freeze >` writes in PowerShell."""
    return LINE_END.sub("\n", data.decode(wide_encoding(data) or "utf-8-sig", "replace"))


def edit_bytes(data: bytes, encoding: str, text: str, changes: Sequence[tuple[int, int, str]]) -> bytes:
    """Apply changes, given as offsets in `text`, to the bytes that `text` was decoded from.

    Encoding the whole text again would not do: cp932, for one, has two spellings of some characters.
    """
    body = data.removeprefix(codecs.BOM_UTF8)
    at = _byte_offsets(body, encoding, text, {offset for change in changes for offset in change[:2]})
    edited = splice(body, [(at[start], at[end], content.encode(encoding)) for start, end, content in changes])
    expected = splice(text, changes)
    if edited.decode(encoding, "replace") != expected:  # an encoding with shift states, such as ISO-2022-JP
        edited = expected.encode(encoding)
    return data[: len(data) - len(body)] + edited


def _byte_offsets(body: bytes, encoding: str, text: str, offsets: set[int]) -> dict[int, int]:
    if encoding == "utf-8":
        return {offset: len(text[:offset].encode()) for offset in offsets}
    decoder = codecs.getincrementaldecoder(encoding)()
    found = {}
    characters = used = 0
    for offset in sorted(offsets):
        while characters < offset and used < len(body):
            characters += len(decoder.decode(body[used : used + 1]))
            used += 1
        found[offset] = used
    return found
