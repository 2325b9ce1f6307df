"""Puts a Hydra config together from its defaults list."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from resumelint.project import configs
from resumelint.project.configs import Allowance, Node, Text
from resumelint.source.workspace import Workspace

_SELF = "_self_"
_PACKAGE_HEADER = re.compile(rb"^# *@package[ :]+([\w.]+)", re.MULTILINE)
_Keys = tuple[str, ...]


def compose(workspace: Workspace, folder: Path, primary: Path) -> Node:
    """`folder` holds the config groups. Raises UnreadableError."""
    composer = _Composer(workspace, folder, Allowance(primary))
    group = primary.parent.relative_to(folder).as_posix() if primary.is_relative_to(folder) else ""
    composed = composer.config(primary, group, (), 0)
    # An override stands after the choice that it replaces, so it counts only the second time.
    return composer.config(primary, group, (), 0) if composer.overrides else composed


class _Composer:
    def __init__(self, workspace: Workspace, folder: Path, allowance: Allowance) -> None:
        self._workspace, self._folder, self._allowance = workspace, folder, allowance
        self.overrides: dict[str, Node] = {}

    def config(self, path: Path, group: str, package: _Keys, depth: int) -> Node:
        """The file and those that it lists, each under the keys of its package."""
        data = configs.read(self._workspace, path)
        listed = configs.child(data, "defaults")
        entries = list(listed) if isinstance(listed, list) else []
        if not any(isinstance(entry, Text) and entry.value == _SELF for entry in entries):
            entries.append(Text(_SELF))
        own = {key: value for key, value in data.items() if key != "defaults"} if isinstance(data, dict) else data
        for key in reversed(package):
            own = {key: own}
        composed: Node = {}
        for entry in entries:
            self._allowance.spend(depth)
            if isinstance(entry, Text) and entry.value == _SELF:
                composed = configs.merge(composed, own or {})
                continue
            for name, placed in self._selected(entry, group):
                composed = configs.merge(composed, self._member(name, placed, group, package, depth + 1))
        return composed

    def _selected(self, entry: Node, group: str) -> Iterator[tuple[str, str]]:
        """The configs that an entry names, as `group/option`, each with what follows its `@`."""
        if isinstance(entry, Text):
            name, _, placed = entry.value.partition("@")
            yield name, placed
        for key, chosen in entry.items() if isinstance(entry, dict) else ():
            *words, written = key.split() or [""]
            name, _, placed = written.partition("@")
            full = f"{_joined(group, name)}@{placed}"
            if "override" in words:
                self.overrides[full] = chosen
                continue
            options = self.overrides.get(full, chosen)
            for option in options if isinstance(options, list) else [options]:
                if isinstance(option, Text):
                    yield f"{name}/{option.value}", placed

    def _member(self, name: str, placed: str, group: str, package: _Keys, depth: int) -> Node:
        full = _joined(group, name)
        path = self._folder / f"{full.removesuffix('.yaml')}.yaml"
        if full.startswith("..") or not self._workspace.is_file(path):
            return {}  # it is optional, left to the user, or comes from a plugin or from Python code
        header = _PACKAGE_HEADER.search(self._workspace.read_bytes(path)[:1000])
        keys = (*package, *(placed.split(".") if placed else posixpath.dirname(name).split("/")))
        if header and not placed and header[1] != b"_group_":
            keys = tuple(header[1].decode().split("."))
        if "_global_" in keys:
            keys = keys[keys.index("_global_") + 1 :]
        keys = tuple(key for key in keys if key not in ("", "_here_"))
        return self.config(path, posixpath.dirname(full), keys, depth)


def _joined(group: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(group, name)).lstrip("/")
