"""Digests of what a cached result rests on besides the project's files: settings, plugins and resumelint itself."""

from __future__ import annotations

import dataclasses
import importlib.util
import os
import re
import sys
from functools import cache
from pathlib import Path

from resumelint.config.catalogue import RULES_DIR
from resumelint.config.settings import Settings
from resumelint.lint.registry import entry_points
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import digest, read_file

_LIBRARIES = ("libcst", "packaging", "pathspec", "pyyaml", "ruff")


def settings_key(settings: Settings) -> str:
    """The same in every process, unlike `hash`. It takes in the content of the model files and plugins."""
    values = {field.name: getattr(settings, field.name) for field in dataclasses.fields(settings) if field.compare}
    values["codes"] = sorted(settings.codes)
    if settings.exclude and settings.root is None:
        values["root"] = os.getcwd()  # what the patterns are relative to
    models = [_content(str(path)) for path in settings.model_files]
    plugins = [_module_key(name.partition(".")[0], settings.root) for name in settings.plugins]
    return digest(ascii((values, models, plugins)).encode())


@cache
def tool_key() -> str:
    """The running code cannot change, so once is enough for a process."""
    package = str(Path(__file__).parents[1])
    own = [_content(path) for folder in (package, str(RULES_DIR)) for path in _source_files(folder)]
    # `importlib.metadata` is too slow to import. A folder's name says which release of a library is installed.
    folders = (path.name for folder in sys.path for path in Path(folder).glob("*-info"))
    releases = sorted(name for name in folders if name.lower().startswith(_LIBRARIES))
    plugins = [(name, target, _module_key(re.split("[.:]", target)[0], None)) for name, target in entry_points()]
    return digest(ascii((sys.version, own, releases, plugins)).encode())


def _module_key(name: str, root: Path | None) -> str:
    """A digest of a top-level module or package, found without importing it."""
    places = [str(root / name), str(root / f"{name}.py")] if root else []
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec is not None:
        places += spec.submodule_search_locations or [spec.origin or ""]
    files = sorted({path for place in places for path in _source_files(place)})
    return digest(" ".join(map(_content, files)).encode())


def _source_files(place: str) -> list[str]:
    if os.path.isfile(place):
        return [place]
    found = (os.path.join(folder, name) for folder, _, names in os.walk(place) for name in names)
    return sorted(path for path in found if path.endswith((".py", ".yaml", ".yml")))


def _content(path: str) -> str:
    try:
        return digest(read_file(Path(path)))
    except UnreadableError:
        return ""
