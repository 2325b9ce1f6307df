"""`--output-file`: writing the report, but never over something that the run reads."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from resumelint.errors import ConfigError
from resumelint.lint.linter import Linter

_SOURCE_SUFFIXES = (".py", ".pyi", ".ipynb")


def require_free(name: str, linter: Callable[[], Linter]) -> None:
    """Raise ConfigError if the report must not go there. In `resumelint -o train.py`, the script is not even named."""
    # The folders that `write` makes can give `new/../train` a meaning that it does not have yet.
    target = os.path.realpath(name)
    if any(each.lower().endswith(_SOURCE_SUFFIXES) for each in (name, target)):
        raise ConfigError(f"--output-file: {name} is a name for source code, which a report never replaces")
    if os.path.isdir(target):
        raise ConfigError(f"--output-file: {name or '.'} is a folder")
    if os.path.isfile(target) and any(_is_same(path, target) for path in _inputs(linter())):
        raise ConfigError(f"--output-file: {name} is read by this run, so the report cannot replace it")


def write(name: str, text: str) -> None:
    try:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise ConfigError(f"--output-file: cannot write {name}: {error.strerror}") from error


def _inputs(linter: Linter) -> Iterator[Path]:
    yield from linter.files
    for settings in linter.finder.found:
        yield from filter(None, (settings.file, settings.baseline, *settings.model_files))


def _is_same(path: Path, target: str) -> bool:
    try:
        return path.samefile(target)
    except OSError:
        return False
