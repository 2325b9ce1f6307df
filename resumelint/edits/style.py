"""How a file is written: its indent and quotes, and the line length and import sections that its project sets."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

COMMENT_OR_STRING = re.compile(
    r"""#[^\r\n]*|\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*'""",
    re.DOTALL,
)
_parse_toml = lru_cache(maxsize=16)(tomllib.loads)
"""Every fix asks for the settings anew."""


@dataclass(frozen=True)
class Style:
    width: int = 88
    indent: str = "    "
    tab: int = 4
    magic_comma: bool = True
    """A trailing comma keeps a bracket at one item a line."""
    quote: str = '"'

    def requote(self, code: str) -> str:
        """`code` with the file's quotes in place of double ones, wherever that needs no escape."""
        if self.quote == '"':
            return code
        return COMMENT_OR_STRING.sub(lambda m: f"'{m[0][1:-1]}'" if _plain_quote(m[0]) == '"' else m[0], code)


def _plain_quote(token: str) -> str:
    """The quote of a string that could as well be written with the other one."""
    return "" if token[0] == "#" or '"' in token[1:-1] or "'" in token[1:-1] else token[0]


def strings_in(code: str) -> Iterator[str]:
    return (token for token in COMMENT_OR_STRING.findall(code) if token[0] != "#")


def majority_quote(code: str) -> str | None:
    quotes = [_plain_quote(token) for token in strings_in(code)]
    single, double = quotes.count("'"), quotes.count('"')
    return None if single == double else "'" if single > double else '"'


class FormatSettings:
    """The ruff and black settings that apply to one file. What is missing or malformed counts as the default."""

    def __init__(self, workspace: Workspace, path: Path) -> None:
        self._workspace = workspace
        self._path = path
        self._ruff: list[dict[str, Any]] = []
        self._black: dict[str, Any] = {}
        root = None
        for folder in path.parents:
            pyproject = self._load(folder / "pyproject.toml")
            self._black = self._black or _lookup(pyproject, "tool.black", dict) or {}
            self._ruff = self._ruff_settings(folder / ".ruff.toml") or self._ruff_settings(folder / "ruff.toml")
            self._ruff = self._ruff or self._ruff_settings(folder / "pyproject.toml")
            if self._ruff or workspace.is_dir(folder / ".git"):
                root = folder
                break
            root = root or (folder if pyproject else None)
        self.root = root or path.parent

    def style(self, indent: str | None, quote: str | None) -> Style:
        """`indent` and `quote` are what the file shows, if it shows any."""
        tab = self._setting("indent-width", int) or 4
        skip_comma = self._setting("format.skip-magic-trailing-comma", bool) or self._black.get(
            "skip-magic-trailing-comma"
        )
        return Style(
            width=self._setting("line-length", int) or _lookup(self._black, "line-length", int) or 88,
            indent=indent or ("\t" if self._setting("format.indent-style", str) == "tab" else " " * min(tab, 24)),
            tab=tab,
            magic_comma=not skip_comma,
            quote=quote or ("'" if self._setting("format.quote-style", str) == "single" else '"'),
        )

    def isort(self, key: str, kind: type) -> Any:
        return self._setting(f"lint.isort.{key}", kind) or self._setting(f"isort.{key}", kind)

    def section(self, module: str) -> int:
        """The import section: 0 `__future__`, 1 standard library, 2 third party, 3 first party, 4 relative."""
        top = module.partition(".")[0]
        if not top or top == "__future__":
            return 0 if top else 4
        for section, key in ((3, "known-first-party"), (2, "known-third-party")):
            if top in (self.isort(key, list) or ()):
                return section
        if top in sys.stdlib_module_names:
            return 1
        folders = [self.root / str(name) for name in self._setting("src", list) or (".", "src")]
        found = any(self._workspace.is_dir(f / top) or self._workspace.is_file(f / f"{top}.py") for f in folders)
        inside = any(f.name == top and self._workspace.is_file(f / "__init__.py") for f in self._path.parents)
        return 3 if found or inside else 2

    def _setting(self, key: str, kind: type) -> Any:
        return next((value for table in self._ruff if (value := _lookup(table, key, kind)) is not None), None)

    def _ruff_settings(self, path: Path, depth: int = 0) -> list[dict[str, Any]]:
        """The file's ruff table, then those that it extends."""
        table = self._load(path)
        if path.name == "pyproject.toml":
            table = _lookup(table, "tool.ruff", dict)
        if table is None:
            return []
        base = _lookup(table, "extend", str)
        return [table, *(self._ruff_settings(path.parent / base, depth + 1) if base and depth < 8 else ())]

    def _load(self, path: Path) -> dict[str, Any] | None:
        if not self._workspace.is_file(path):
            return None
        try:
            return _parse_toml(self._workspace.read(path).text)
        except (UnreadableError, tomllib.TOMLDecodeError, RecursionError):
            return None


def _lookup(table: Any, dotted: str, kind: type) -> Any:
    for key in dotted.split("."):
        table = table.get(key, table.get(key.replace("-", "_"))) if isinstance(table, dict) else None
    return table if type(table) is kind else None
