"""The baseline: a file of accepted findings, so that an old project is told only of new ones.

An entry holds no line number. It has three marks: the definition round the finding, the words of its source text and
the words of its message. Two that agree make a match, so an entry outlives a renamed function, an edited statement or
a reworded message. Each entry accepts one finding.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from resumelint.config.options import absolute
from resumelint.errors import ConfigError
from resumelint.findings import Finding
from resumelint.source.layout import Layouts

VERSION = 1
# The surest matches are made first, so that a new finding cannot take the entry of an old one beside it.
_MATCHES = (("scope", "text", "message"), ("scope", "message"), ("text", "message"), ("scope", "text"))
_STRING_OR_COMMENT = re.compile(r"""("[^"\r\n]*"|'[^'\r\n]*')|#[^\r\n]*""")
_WORD = re.compile(r"\b[^\W\d]\w*")


class Entry(NamedTuple):
    """What is remembered of one finding."""

    file: Path
    code: str
    scope: str
    text: str
    message: str


def entry_for(finding: Finding, layouts: Layouts) -> Entry:
    scope = text = ""
    if layout := layouts.of(finding.location.path):
        scope = layout.scope(layout.row_of(finding.location))
        start, end = layout.source.offsets(finding.location)
        text = _STRING_OR_COMMENT.sub(r"\1", layout.source.text[start:end])
    return Entry(finding.location.path, finding.code, scope, _digest(text), _digest(finding.message))


def _digest(text: str) -> str:
    """Of the words alone: a formatter changes quotes, commas and brackets, and messages cite line numbers."""
    return hashlib.sha256(" ".join(_WORD.findall(text)).encode()).hexdigest()[:12]


def accepted(known: Iterable[Entry], current: Sequence[Entry]) -> set[int]:
    """The indexes of the `current` entries that the `known` ones account for."""
    unspent = Counter(known)
    matched: set[int] = set()
    for marks in _MATCHES:
        waiting: dict[tuple[object, ...], list[Entry]] = {}
        for entry in unspent.elements():
            waiting.setdefault(_key(entry, marks), []).append(entry)
        for index, entry in enumerate(current):
            if index not in matched and (candidates := waiting.get(_key(entry, marks))):
                unspent[candidates.pop()] -= 1
                matched.add(index)
    return matched


def not_accepted(known: Sequence[Entry], findings: Sequence[Finding], layouts: Layouts) -> list[Finding]:
    files = {entry.file for entry in known}
    forms = [*enumerate(findings), *((index, old) for index, each in enumerate(findings) for old in each.replaces)]
    forms = [(index, form) for index, form in forms if form.location.path in files]  # spares other files the tokenizer
    matched = {forms[at][0] for at in accepted(known, [entry_for(form, layouts) for _, form in forms])}
    return [finding for index, finding in enumerate(findings) if index not in matched]


def _key(entry: Entry, marks: tuple[str, ...]) -> tuple[object, ...]:
    return entry.file, entry.code, *(getattr(entry, mark) for mark in marks)


def load(path: Path) -> list[Entry]:
    """Raises ConfigError if the file is missing, or is not a baseline that this release can read."""
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError as error:
        raise ConfigError(f"{path}: no such baseline; --write-baseline makes one") from error
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: not a baseline: {error}") from error
    if not isinstance(document, dict) or "resumelint-baseline" not in document:
        raise ConfigError(f"{path}: not a baseline: it has no key `resumelint-baseline`")
    if (version := document["resumelint-baseline"]) != VERSION:
        raise ConfigError(f"{path}: the baseline has version {version!r}, and this release reads version {VERSION}")
    rows = document.get("findings")
    if not isinstance(rows, list):
        raise ConfigError(f"{path}: `findings` must be a list")
    return [_entry(path, number, row) for number, row in enumerate(rows, 1)]


def _entry(path: Path, number: int, row: object) -> Entry:
    if not isinstance(row, dict) or not all(isinstance(row.get(key), str) for key in Entry._fields):
        raise ConfigError(f"{path}: finding {number} must have the strings {', '.join(Entry._fields)}")
    file = absolute(path.parent / row["file"])
    return Entry(file, row["code"], row["scope"], row["text"], row["message"])


def save(path: Path, entries: Iterable[Entry]) -> None:
    """Write one entry to a line, in a fixed order, so that the file merges and reviews well."""
    rows = sorted(
        json.dumps({**entry._asdict(), "file": Path(os.path.relpath(entry.file, path.parent)).as_posix()})
        for entry in entries
    )
    body = ",".join(f"\n    {row}" for row in rows)
    target = Path(os.path.realpath(path))
    aside = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        aside.write_bytes(f'{{\n  "resumelint-baseline": {VERSION},\n  "findings": [{body}\n  ]\n}}\n'.encode())
        os.replace(aside, target)
    except OSError as error:
        raise ConfigError(f"{path}: cannot write the baseline: {error.strerror}") from error
    finally:
        if os.path.lexists(aside):
            aside.unlink()
