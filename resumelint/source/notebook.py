"""Reading the code cells of a notebook, and rewriting their sources inside the JSON as it was saved."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from resumelint.source.limits import UnreadableError

_SPACE = re.compile(r"[ \t\r\n,:]*")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ESCAPED_LINE = re.compile(r"(?:[^\\]|\\[^n])*\\n|.+")
_DECODER = json.JSONDecoder()


def code_cells(path: Path, document: str) -> dict[int, str]:
    """The source of each Python cell, by its number among all cells, from 1."""
    try:
        notebook = json.loads(document)
    except json.JSONDecodeError as error:
        reason = f"it is not valid JSON ({error.msg} at line {error.lineno}, column {error.colno})"
        raise UnreadableError(path, reason) from None
    except (RecursionError, ValueError):
        raise UnreadableError(path, "its JSON is nested too deeply or holds too long a number") from None
    cells = _field(notebook, "cells")
    if not isinstance(cells, list):
        raise UnreadableError(path, "it has no list of cells, as a notebook of format 4 does")
    if not _is_python(_field(notebook, "metadata")):
        return {}
    return {
        number: _source(path, number, cell)
        for number, cell in enumerate(cells, 1)
        if _field(cell, "cell_type") == "code" and _field(cell, "metadata", "vscode", "languageId") in (None, "python")
    }


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_python(metadata: Any) -> bool:
    language = _field(metadata, "language_info", "name") or _field(metadata, "kernelspec", "language") or "python"
    return "python" in str(language).lower()


def _source(path: Path, number: int, cell: dict[str, Any]) -> str:
    source = cell.get("source", "")
    parts = source if isinstance(source, list) else [source]
    if not all(isinstance(part, str) for part in parts):
        raise UnreadableError(path, f"the source of cell {number} is not text")
    return "".join(parts)


def source_changes(document: str, sources: Mapping[int, str]) -> list[tuple[int, int, str]]:
    """The changes to the JSON that give these cells these sources. Lines that stay keep their spelling."""
    escape = document.isascii() and "\\u" in document
    cells = _members(document, _members(document, _skip(document, 0))["cells"][0])
    changes = []
    for number, source in sources.items():
        start, end = _members(document, cells[number - 1][0])["source"]
        write = _as_list if document[start] == "[" else _as_string
        changes.append((start, end, write(document[start:end], _LINE.findall(source), escape)))
    return changes


def _as_string(old: str, lines: list[str], escape: bool) -> str:
    literals = [f'"{line}"' for line in _ESCAPED_LINE.findall(old[1:-1])]
    return '"' + "".join(literal[1:-1] for literal in _spell(lines, literals, escape)) + '"'


def _as_list(old: str, lines: list[str], escape: bool) -> str:
    spans = list(_members(old, 0).values())
    if not spans:
        return json.dumps(lines, ensure_ascii=escape)
    opening, closing = old[: spans[0][0]], old[spans[-1][1] :]
    separator = old[spans[0][1] : spans[1][0]] if len(spans) > 1 else "," + opening[1:]
    return opening + separator.join(_spell(lines, [old[start:end] for start, end in spans], escape)) + closing


def _spell(lines: list[str], old_literals: list[str], escape: bool) -> Iterator[str]:
    spellings = {json.loads(literal): literal for literal in old_literals}
    return (spellings.get(line) or json.dumps(line, ensure_ascii=escape) for line in lines)


def _members(document: str, start: int) -> dict[str | int, tuple[int, int]]:
    """Where each value of the valid JSON object or array at `start` stands, by key or index."""
    spans: dict[str | int, tuple[int, int]] = {}
    at = _skip(document, start + 1)
    while document[at] not in "]}":
        key: str | int = len(spans)
        if document[start] == "{":
            key, at = _DECODER.raw_decode(document, at)
            at = _skip(document, at)
        _, end = _DECODER.raw_decode(document, at)
        spans[key] = (at, end)
        at = _skip(document, end)
    return spans


def _skip(document: str, at: int) -> int:
    match = _SPACE.match(document, at)
    return match.end() if match else at
