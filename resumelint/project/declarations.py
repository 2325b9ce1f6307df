"""Reading the files in which a project says which libraries it uses. A damaged file says nothing."""

from __future__ import annotations

import ast
import configparser
import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from resumelint.source.outline import parse_quietly

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_COMMENT = re.compile(r"(^|\s)#.*")
_INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[\s=]*(\S.*)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_WHEEL = re.compile(r"(?<![\w.-])([\w.]+)-(\d[\w.+!]*)(?:-[\w.]+){3,4}\.whl\b")
_SIDE_PURPOSE = re.compile(
    r"(?<![a-z])(docs?|documentation|sphinx|mkdocs|rtd|readthedocs|lint(ing|ers?)?|style|format(ting)?|quality|mypy"
    r"|typing|types|dev(el|elop|elopment|tools)?|test(s|ing)?|ci)(?![a-z])"
)
_SCRIPT_BLOCK = re.compile(r"^# /// script[ \t]*\n((?:#(?: .*)?\n)+?)# ///[ \t]*$", re.MULTILINE)
_CONDA = re.compile(r"(?:\S+::)?([\w.-]+)\s*(==|=(?!=))?\s*([^=\s]*(?:(?<=[<>!~])=[^=\s]*)*)")
_MAX_YAML_BRACKETS = 200
"""PyYAML takes seconds over a few thousand open brackets."""
_CONDA_NAMES = {"pytorch": "torch"}
_LOCKED = re.compile(r"""^\[\[packages?\]\]\s*\nname = ["']([^"']+)["']\s*\nversion = ["']([^"']+)["']""", re.MULTILINE)


@dataclass(frozen=True)
class Declaration:
    name: str
    """In canonical form."""
    specifier: str
    """Valid, and empty if any release will do or the library comes from a URL that is not a wheel's."""
    required: bool = True
    """False for a constraint, which limits a library's version without asking for the library."""
    side: bool = False
    """Whether it is only for documentation, linting or development."""
    conditional: bool = False
    """Whether it is one of several alternatives, as for one platform."""

    @property
    def pin(self) -> str | None:
        """The one release that it allows."""
        exact = (
            s.version for s in SpecifierSet(self.specifier) if s.operator in ("==", "===") and "*" not in s.version
        )
        return next(exact, None)


Declarations = tuple[Declaration, ...]


def declare(name: str, specifier: str) -> Declaration:
    try:
        return Declaration(canonicalize_name(name), str(SpecifierSet(specifier)))
    except InvalidSpecifier:
        return Declaration(canonicalize_name(name), "")


def is_side(name: str) -> bool:
    """Whether a file, group or extra of this name serves documentation, linting or development."""
    return _SIDE_PURPOSE.search(name.lower().replace("requirements", "-")) is not None


def _in_group(name: str, found: Iterable[Declaration]) -> list[Declaration]:
    return [replace(each, side=is_side(name)) for each in found]


def _requirements(lines: Iterable[Any]) -> Iterator[Declaration]:
    for line in lines:
        if not isinstance(line, str):
            continue
        text = re.split(r"\s--?[a-zA-Z]", _COMMENT.sub("", line))[0].strip()
        if wheel := _WHEEL.search(unquote(text)):
            text = f"{wheel[1]}=={wheel[2]}" + "".join(text.partition("; ")[1:])
        try:
            requirement = Requirement(text)
            yield replace(declare(requirement.name, str(requirement.specifier)), conditional=bool(requirement.marker))
        except (InvalidRequirement, RecursionError):
            if egg := _EGG.search(_COMMENT.sub("", line)):
                yield declare(egg[1], "")


def _logical_lines(text: str) -> list[str]:
    return [line.strip() for line in _COMMENT.sub(r"\1", text).replace("\\\n", " ").split("\n")]


@lru_cache(maxsize=64)
def requirements_file(text: str) -> Declarations:
    return tuple(_requirements(filter(None, _logical_lines(text))))


def included_files(text: str) -> list[tuple[str, bool]]:
    """The files that `-r` and `-c` name, each with whether its libraries are required."""
    matches = filter(None, map(_INCLUDE.fullmatch, _logical_lines(text)))
    return [(match[2].strip("'\""), match[1] in ("-r", "--requirement")) for match in matches]


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@lru_cache(maxsize=16)
def pyproject(text: str) -> Declarations:
    document = _toml(text)
    lists = [
        ("", _table(document, "project").get("dependencies")),
        *_table(document, "project", "optional-dependencies").items(),
        *_table(document, "dependency-groups").items(),
    ]
    poetry = _table(document, "tool", "poetry")
    found = [each for group, lines in lists for each in _in_group(group, _requirements(_items(lines)))]
    for group, owner in (("", poetry), *_table(poetry, "group").items()):
        found += _in_group(group, _constraints(_table(owner, "dependencies")))
    return tuple(found)


def _constraints(table: dict[str, Any]) -> Iterator[Declaration]:
    """A table of Poetry or Pipenv. A library has a constraint, or a list of alternatives."""
    for name, value in table.items():
        rows = [row.get("version", row) if isinstance(row, dict) else row for row in _items(value) or [value]]
        texts = [text.strip() for row in rows for text in str(row).split("||")]
        yield from (replace(declare(name, _poetry_specifier(text)), conditional=len(texts) > 1) for text in texts)


def _poetry_specifier(text: str) -> str:
    if wheel := _WHEEL.search(unquote(text)):
        return f"=={wheel[2]}"
    short = re.fullmatch(r"([\^~])\s*(\d{1,9}(?:\.\d{1,9})*)", text)
    if short is None:
        return f"=={text}" if text[:1].isdigit() else text
    parts = [int(part) for part in short[2].split(".")]
    first_set = next((index for index, part in enumerate(parts) if part), len(parts) - 1)
    fixed = first_set if short[1] == "^" else min(1, len(parts) - 1)
    return f">={short[2]},<{'.'.join(map(str, [*parts[:fixed], parts[fixed] + 1]))}"


def pipfile(text: str) -> Declarations:
    groups = ("packages", "dev-packages")
    return tuple(each for group in groups for each in _in_group(group, _constraints(_table(_toml(text), group))))


def setup_cfg(text: str) -> Declarations:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return ()
    values = [("", parser.get("options", "install_requires", fallback=""))]
    if parser.has_section("options.extras_require"):
        values += parser["options.extras_require"].items()
    return tuple(each for group, lines in values for each in _in_group(group, requirements_file(lines)))


@lru_cache(maxsize=16)
def setup_py(text: str) -> Declarations:
    """Only lists that are written out in the call: the file is never run."""
    try:
        nodes = list(ast.walk(parse_quietly(text))) if len(text) < 200_000 else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()
    values = [n.value for n in nodes if isinstance(n, ast.keyword) and n.arg == "install_requires"]
    items = [item for value in values if isinstance(value, (ast.List, ast.Tuple)) for item in value.elts]
    return tuple(_requirements(item.value for item in items if isinstance(item, ast.Constant)))


@lru_cache(maxsize=16)
def conda_environment(text: str) -> Declarations:
    import yaml  # slow to import, and few projects need it here

    if text.count("[") + text.count("{") > _MAX_YAML_BRACKETS:
        return ()
    try:
        entries = _items(_table(yaml.safe_load(text)).get("dependencies"))
    except (yaml.YAMLError, ValueError, RecursionError):
        return ()
    found = [each for entry in entries for each in _requirements(_items(_table(entry).get("pip")))]
    for match in (_CONDA.match(entry) for entry in entries if isinstance(entry, str)):
        if match:
            name, operator, version = match.groups()
            # To conda, `=2.1` means any 2.1.x. With all three parts given, that is one release.
            loose = operator != "==" and version.count(".") < 2 and "*" not in version
            specifier = f"=={version}{'.*' if loose else ''}" if version[:1].isdigit() else version
            found.append(declare(_CONDA_NAMES.get(name, name), specifier))
    return tuple(found)


def inline_script(text: str) -> Declarations:
    """The `# /// script` block of PEP 723."""
    block = _SCRIPT_BLOCK.search(text)
    if block is None:
        return ()
    return tuple(_requirements(_items(_toml(re.sub(r"(?m)^# ?", "", block[1])).get("dependencies"))))


@lru_cache(maxsize=4)
def toml_lock(text: str) -> Declarations:
    """The lock files of uv, Poetry and PDM, and pylock.toml."""
    pairs = _LOCKED.findall(text)
    # Parsing a lock file of a megabyte takes longer than a whole run, so do it only for an unusual layout.
    if len(pairs) != text.count("[[package]]") + text.count("[[packages]]") or not pairs:
        document = _toml(text)
        entries = [_table(entry) for key in ("package", "packages") for entry in _items(document.get(key))]
        pairs = [(str(entry["name"]), entry.get("version", "")) for entry in entries if "name" in entry]
    return tuple(declare(name, f"=={version}") for name, version in pairs)


def pipfile_lock(text: str) -> Declarations:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return ()
    groups = ("default", "develop")
    return tuple(each for group in groups for each in _in_group(group, _constraints(_table(document, group))))
