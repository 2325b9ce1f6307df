"""Reading and validating one `resumelint.toml`, or the `[tool.resumelint]` table of one `pyproject.toml`."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from resumelint.config.catalogue import RULES_DIR
from resumelint.config.selection import Choice
from resumelint.errors import ConfigError, nearest

KEYS = (
    "select",
    "extend-select",
    "ignore",
    "strict",
    "per-file-ignores",
    "exclude",
    "baseline",
    "source-roots",
    "versions",
    "model-files",
    "plugins",
)
_PYPROJECT = "pyproject.toml"
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True)
class ConfigFile:
    """The settings of one file, with absolute paths. The defaults stand for no file at all."""

    path: Path | None = None
    choice: Choice = field(default_factory=Choice)
    strict: bool = False
    per_file_ignores: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    exclude: tuple[str, ...] = ()
    baseline: Path | None = None
    source_roots: tuple[Path, ...] = ()
    versions: tuple[tuple[str, str], ...] = ()
    model_files: tuple[Path, ...] = ()
    plugins: tuple[str, ...] = ()

    def unknown_libraries(self) -> list[str]:
        """A warning for each library in `versions` whose release no model can ask for."""
        if not (names := [name for name, _ in self.versions if name not in _modelled()]):
            return []
        from packaging.utils import canonicalize_name

        from resumelint.libraries.models import load_models

        models = load_models(self.model_files)
        asked = chain(_modelled(), models.newest, *models.distributions.values(), dict(models.affected.values()))
        known = {canonicalize_name(name) for name in asked}
        unknown = (f"`{name}`{nearest(name, known)}" for name in names if name not in known)
        return [f"{self.path}: `versions`: no model knows the releases of {each}" for each in unknown]


def _modelled() -> list[str]:
    return [path.stem.replace("_", "-") for path in (RULES_DIR / "libraries").glob("*.yaml")]


def in_folder(folder: Path) -> ConfigFile | None:
    """The configuration that stands in this very folder, if any."""
    if os.path.isfile(own := folder / "resumelint.toml"):
        return named(own)
    if os.path.isfile(pyproject := folder / _PYPROJECT):
        text = _read(pyproject)
        # A pyproject.toml that says nothing of us is not ours to parse, or to find fault with.
        if "resumelint" in text and (table := _tool_table(_parse(pyproject, text))) is not None:
            return _Reader(pyproject, table).config()
    return None


def named(path: Path) -> ConfigFile:
    """The configuration in `path`: its `[tool.resumelint]` table, or else its top level."""
    document = _parse(path, _read(path))
    table = _tool_table(document)
    if table is None:
        table = {} if path.name == _PYPROJECT else document
    return _Reader(path, table).config()


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    # Windows tools write a byte order mark, or UTF-16. A stray byte in a comment does no harm.
    text = data.decode("utf-16" if data.startswith(_UTF16_MARKS) else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _parse(path: Path, text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from error


def _tool_table(document: dict[str, Any]) -> object:
    tools = document.get("tool")
    return tools.get("resumelint") if isinstance(tools, dict) else None


class _Reader:
    """Takes typed values out of a table, and names the file and the key when one is wrong."""

    def __init__(self, path: Path, table: object) -> None:
        if not isinstance(table, dict):
            raise ConfigError(f"{path}: `tool.resumelint` must be a table")
        self.path = path
        self.table: dict[str, object] = table

    def config(self) -> ConfigFile:
        for key in self.table:
            if key not in KEYS:
                raise ConfigError(f"{self.path}: unknown key `{key}`{nearest(key, KEYS)}")
        select = self._strings("select") if "select" in self.table else None
        return ConfigFile(
            path=self.path,
            choice=Choice(select, self._strings("extend-select"), self._strings("ignore")),
            strict=self._flag("strict"),
            per_file_ignores=self._per_file_ignores(),
            exclude=self._strings("exclude"),
            baseline=self._path("baseline"),
            source_roots=self._existing("source-roots", folders=True),
            versions=self._versions(),
            model_files=self._existing("model-files", folders=False),
            plugins=self._strings("plugins"),
        )

    def _error(self, key: str, problem: str) -> ConfigError:
        return ConfigError(f"{self.path}: `{key}` {problem}")

    def _flag(self, key: str) -> bool:
        value = self.table.get(key, False)
        if not isinstance(value, bool):
            raise self._error(key, f"must be true or false, not {value!r}")
        return value

    def _strings(self, key: str) -> tuple[str, ...]:
        return self._as_strings(key, self.table.get(key, []))

    def _as_strings(self, key: str, value: object) -> tuple[str, ...]:
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise self._error(key, f"must be a list of strings, not {value!r}")
        return tuple(value)

    def _subtable(self, key: str) -> dict[str, object]:
        value = self.table.get(key, {})
        if not isinstance(value, dict):
            raise self._error(key, f"must be a table, not {value!r}")
        return value

    def _absolute(self, name: str) -> Path:
        return Path(os.path.abspath(self.path.parent / name))

    def _path(self, key: str) -> Path | None:
        value = self.table.get(key)
        if value is None:
            return None
        if not isinstance(value, str):
            raise self._error(key, f"must be a path in quotes, not {value!r}")
        return self._absolute(value)

    def _existing(self, key: str, folders: bool) -> tuple[Path, ...]:
        exists, kind = (os.path.isdir, "folder") if folders else (os.path.isfile, "file")
        names = self._strings(key)
        for name in names:
            if not exists(self._absolute(name)):
                raise self._error(key, f"names `{name}`, and there is no such {kind}")
        return tuple(map(self._absolute, names))

    def _per_file_ignores(self) -> dict[str, tuple[str, ...]]:
        table = self._subtable("per-file-ignores")
        return {pattern: self._as_strings(f'per-file-ignores."{pattern}"', table[pattern]) for pattern in table}

    def _versions(self) -> tuple[tuple[str, str], ...]:
        return tuple(sorted(self._version(library, value) for library, value in self._subtable("versions").items()))

    def _version(self, library: str, value: object) -> tuple[str, str]:
        from packaging.utils import canonicalize_name
        from packaging.version import InvalidVersion, Version

        key = f"versions.{library}"
        # As a TOML number, 1.10 would arrive as 1.1.
        if not isinstance(value, str):
            raise self._error(key, 'must be a version in quotes, such as "1.14.0"')
        try:
            Version(value)
        except InvalidVersion as error:
            raise self._error(key, f'must be one release, such as "1.14.0", not "{value}"') from error
        name = canonicalize_name(library)
        self._refuse_misspelt(name)
        return name, value

    def _refuse_misspelt(self, library: str) -> None:
        """Plugins may ask for the version of any library, so only a near miss of a modelled one is an error."""
        import difflib

        modelled = _modelled()
        if library not in modelled and difflib.get_close_matches(library, modelled, cutoff=0.88):
            raise ConfigError(f"{self.path}: `versions`: unknown library `{library}`{nearest(library, modelled)}")
