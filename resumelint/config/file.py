"""Reading one `resumelint.toml`, or the `[tool.resumelint]` table of one `pyproject.toml`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from resumelint.config.catalogue import modelled_libraries
from resumelint.config.options import absolute
from resumelint.errors import ConfigError, nearest
from resumelint.source.encoding import decode_leniently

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


class ConfigFile:
    """Takes typed values out of a table, and names the file and the key when one is wrong."""

    def __init__(self, path: Path | None, table: object) -> None:
        """With no path and an empty table, it stands for no file at all."""
        if not isinstance(table, dict):
            raise ConfigError(f"{path}: `tool.resumelint` must be a table")
        for key in table:
            if key not in KEYS:
                raise ConfigError(f"{path}: unknown key `{key}`{nearest(key, KEYS)}")
        self.path = path
        self.root = path.parent if path else None
        self.table: dict[str, Any] = table

    def flag(self, key: str) -> bool:
        return bool(self._value(key, bool, "true or false"))

    def strings(self, key: str) -> tuple[str, ...]:
        return self._as_strings(key, self.table.get(key, []))

    def location(self, key: str) -> Path | None:
        name = self._value(key, str, "a path in quotes")
        return None if name is None else self._absolute(name)

    def existing(self, key: str, kind: str) -> tuple[Path, ...]:
        """`kind` is "file" or "folder"."""
        exists = os.path.isdir if kind == "folder" else os.path.isfile
        for name in self.strings(key):
            if not exists(self._absolute(name)):
                raise self._error(key, f"names `{name}`, and there is no such {kind}")
        return tuple(map(self._absolute, self.strings(key)))

    def lists(self, key: str) -> dict[str, tuple[str, ...]]:
        table = self._value(key, dict, "a table") or {}
        return {name: self._as_strings(f'{key}."{name}"', value) for name, value in table.items()}

    def versions(self) -> tuple[tuple[str, str], ...]:
        table = self._value("versions", dict, "a table") or {}
        return tuple(sorted(self._version(library, value) for library, value in table.items()))

    def _error(self, key: str, problem: str) -> ConfigError:
        return ConfigError(f"{self.path}: `{key}` {problem}")

    def _value(self, key: str, kind: type, words: str) -> Any:
        if not isinstance(value := self.table.get(key), kind | None):
            raise self._error(key, f"must be {words}, not {value!r}")
        return value

    def _as_strings(self, key: str, value: object) -> tuple[str, ...]:
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise self._error(key, f"must be a list of strings, not {value!r}")
        return tuple(value)

    def _absolute(self, name: str) -> Path:
        return absolute(os.path.join(self.root or "", name))

    def _version(self, library: str, value: object) -> tuple[str, str]:
        from difflib import get_close_matches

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
        # Plugins may ask for the version of any library, so only a near miss of a modelled one is an error.
        name, modelled = canonicalize_name(library), modelled_libraries()
        if name not in modelled and get_close_matches(name, modelled, cutoff=0.88):
            raise ConfigError(f"{self.path}: `versions`: unknown library `{name}`{nearest(name, modelled)}")
        return name, value


def in_folder(folder: Path) -> ConfigFile | None:
    """The configuration that stands in this very folder, if any."""
    if os.path.isfile(own := os.path.join(folder, "resumelint.toml")):
        return named(Path(own))
    # A pyproject.toml that says nothing of us is not ours to parse, or to find fault with.
    if os.path.isfile(pyproject := folder / _PYPROJECT) and "resumelint" in _read(pyproject):
        table = _tool_table(_parse(pyproject))
        return None if table is None else ConfigFile(pyproject, table)
    return None


def named(path: Path) -> ConfigFile:
    """The configuration in `path`: its `[tool.resumelint]` table, or else its top level."""
    document = _parse(path)
    table = _tool_table(document)
    if table is None:
        table = {} if path.name == _PYPROJECT else document
    return ConfigFile(path, table)


def _read(path: Path) -> str:
    try:
        return decode_leniently(path.read_bytes())
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error


def _parse(path: Path) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(_read(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from error


def _tool_table(document: dict[str, Any]) -> object:
    tools = document.get("tool")
    return tools.get("resumelint") if isinstance(tools, dict) else None
