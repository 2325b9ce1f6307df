"""Run resumelint through its command line and read its JSON."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.commands import BenchmarkError, run

RESUMELINT = (sys.executable, "-m", "resumelint")


@dataclass(frozen=True)
class Reported:
    """A finding, with paths relative to its project."""

    code: str
    file: str
    line: int
    message: str = ""
    has_fix: bool = False
    files: frozenset[str] = frozenset()
    """Every file that the finding, its related places or its fix names."""
    name: str = ""
    """The rule's name."""


def lint(folder: Path, *arguments: str) -> list[Reported]:
    return [
        Reported(
            finding["code"],
            _relative(finding["filename"], folder),
            finding["location"]["row"],
            finding["message"],
            finding["fix"] is not None,
            frozenset(_relative(name, folder) for name in _filenames(finding)),
            finding["name"],
        )
        for finding in _json(folder, *arguments)
    ]


def missing_state(folder: Path, *arguments: str) -> Counter[str]:
    """By role, how many cells of the inventory say "no"."""
    runs = _json(folder, "--inventory", *arguments)
    rows = [row for summary in runs for row in summary["state"]]
    return Counter(row["role"] for row in rows for column in ("saved", "restored") if row[column]["status"] == "no")


def added_codes(before: Iterable[Reported], after: Iterable[Reported]) -> set[str]:
    """The rules that fire more often than before. A finding that has only moved is not new."""
    return set(Counter(finding.code for finding in after) - Counter(finding.code for finding in before))


def new_findings(before: Iterable[Reported], after: Iterable[Reported]) -> set[str]:
    """The rules that say something which they did not say before, wherever it now stands."""
    added = Counter((each.code, each.message) for each in after) - Counter((each.code, each.message) for each in before)
    return {code for code, _ in added}


def _json(folder: Path, *arguments: str) -> list[dict[str, Any]]:
    result = run([*RESUMELINT, "--output-format", "json", *arguments], cwd=folder, allowed=(0, 1))
    try:
        return list(json.loads(result.stdout))
    except json.JSONDecodeError:
        raise BenchmarkError(f"resumelint printed no JSON in {folder}:\n{result.stderr.strip()[-2000:]}") from None


def _relative(filename: str, folder: Path) -> str:
    return Path(os.path.relpath(folder / filename, folder)).as_posix()


def _filenames(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        if "filename" in value:
            yield value["filename"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _filenames(item)
