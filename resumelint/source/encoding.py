"""Decoding a file as Python would, and editing its bytes without encoding the rest again."""

from __future__ import annotations

import io
import json
import tokenize
from collections.abc import Sequence
from pathlib import Path

from resumelint.source.limits import UnreadableError
from resumelint.source.rows import LINE_END, Rows, splice


def decode(path: Path, data: bytes) -> tuple[str, str]:
    """The text of a source file, without its byte order mark, and its encoding."""
    # Python lets a row end in CR, and lets the rows up to a coding line hold any bytes.
    rows = io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace")
    try:
        encoding, _ = tokenize.detect_encoding(lambda: rows.readline().encode())
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        place = Rows(before).position(len(before))
        reason = f"byte 0x{error.object[error.start]:02x} is not valid {encoding.removesuffix('-sig')}"
        raise UnreadableError(path, f"{reason}; save it as UTF-8", place.row, place.column) from None
    except (SyntaxError, LookupError, UnicodeError) as error:
        reason = f"its coding line is wrong, or at odds with its byte order mark ({error})"
        raise UnreadableError(path, reason) from None


def decode_leniently(data: bytes) -> str:
    """The text of a file that is not Python, such as the UTF-16 that `pip freeze >` writes in PowerShell."""
    return LINE_END.sub("\n", data.decode(json.detect_encoding(data), "replace"))


def edit_bytes(data: bytes, encoding: str, text: str, changes: Sequence[tuple[int, int, str]]) -> bytes:
    """Apply changes, given as offsets in `text`, to the bytes that `text` was decoded from.

    Encoding the whole text again would not do: cp932, for one, has two spellings of some characters.
    """

    def at(offset: int) -> int:
        return len(text[:offset].encode(encoding))

    unmarked = encoding.removesuffix("-sig")
    edited = splice(data, [(at(start), at(end), content.encode(unmarked)) for start, end, content in changes])
    expected = splice(text, changes)
    # An encoding with shift states, such as ISO-2022-JP, cannot be cut just anywhere.
    return edited if edited.decode(encoding, "replace") == expected else expected.encode(encoding)
