"""The classes and functions that decorators or a base class enter in a registry, wherever in its package they stand.

Their modules are imported only for that effect, often by listing a folder, so no import leads to them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from resumelint.project.effects import Effect
from resumelint.project.root import is_package, is_shared
from resumelint.project.summary import Definition, library_names
from resumelint.source.limits import UnreadableError
from resumelint.source.workspace import Workspace

if TYPE_CHECKING:
    from resumelint.project.graph import Graph

MAX_FILES = 5000
_DECORATOR = re.compile(rb"\n@(\w+)")
"""It only spares files from being parsed, as does every look at bytes here."""


class Entry(NamedTuple):
    path: Path
    name: str
    definition: Definition
    decorator: str
    """Or the base class whose `__init_subclass__` enters it."""
    keys: tuple[str, ...]
    """The texts that the decorator is given, or the class's labels."""


class Registries:
    """A registry is known by its file and its top-level name."""

    def __init__(self, workspace: Workspace, graph: Graph) -> None:
        self._workspace, self._graph = workspace, graph
        self.files = cache(self._find_files)
        self._heirs = cache(self._find_heirs)
        self.with_effect = cache(self._find_with_effect)

    def named(self, path: Path, name: str, key: str) -> Entry | None:
        """The one entry under this key, which without a text in the decorator is its own name."""
        found = list(self._entries(path, name, [key.encode()]))
        found = [each for each in found if key in each.keys] or [each for each in found if each.name == key]
        return found[0] if len({each[:2] for each in found}) == 1 else None

    def only(self, path: Path, name: str) -> Entry | None:
        """The entry that stands for all: there is no other, or it trains and all others extend it."""
        alone = len(self.files(path, name)) == 1 and len(entries := list(self._entries(path, name))) == 1
        for base in entries if alone else self.with_effect(path, name, Effect.STEP):
            others = (each for each in self._entries(path, name) if each != base)
            if all(each.decorator == base.decorator and self._extends(each, base) for each in others):
                return base
        return None

    def _extends(self, entry: Entry, base: Entry) -> bool:
        return any(cls is base.definition for _, cls in self._graph.lineage(entry.path, entry.name))

    def _find_with_effect(self, path: Path, name: str, wanted: Effect) -> list[Entry]:
        if not self.files(path, name):
            return []
        words = [f".{method}(".encode() for method, each in self._graph.effects.of_method.items() if each & wanted]
        return [each for each in self._entries(path, name, words) if each.definition.summary.effects & wanted]

    def _entries(self, path: Path, name: str, words: list[bytes] | None = None) -> Iterator[Entry]:
        doors = self._doors(path, name)
        yield from (each for door in sorted(doors) for each in self._heirs(path, door))
        for file in self.files(path, name):
            if words and not any(word in self._workspace.read_bytes(file) for word in words):
                continue
            for own, definition in self._graph.file(file).definitions.items():
                for decorator, keys in definition.decorators:
                    if any(found == path and door in doors for found, door in self._graph.sources(file, decorator)):
                        yield Entry(file, own, definition, decorator, keys)

    def _doors(self, path: Path, name: str) -> set[str]:
        """The names that a decorator may begin with. None if this is no registry."""
        file = self._graph.file(path)
        doors = {own for own, each in file.definitions.items() if name in each.summary.keeps_in}
        if (cls := file.definitions.get(name)) and cls.bases is not None and cls.summary.keeps_in & {"cls", name}:
            doors |= {name, *(own for own, maker in file.made_by.items() if maker == name)}
        if maker := file.made_by.get(name):
            modelled = Effect.REGISTRY in self._graph.effects.of_names(library_names(maker, file.bound))
            if modelled or any(cls.summary.keeps_in for _, cls in self._graph.lineage(path, maker)):
                doors.add(name)
        return doors

    def _find_files(self, path: Path, name: str) -> list[Path]:
        """Those that may hold its entries."""
        doors = self._doors(path, name)
        if not doors:
            return []
        top = top_package(self._workspace, path)
        index = self._workspace.remember(("decorators", top), lambda: self._index(top))
        inherited = {each.path for door in doors for each in self._heirs(path, door)}
        return sorted(inherited.union(*(index.get(door.encode(), ()) for door in doors)))

    def _find_heirs(self, path: Path, name: str) -> list[Entry]:
        """The subclasses of this class, if its `__init_subclass__` keeps them."""
        base = self._graph.file(path).definitions.get(name)
        hook = base.members.get("__init_subclass__") if base else None
        found: dict[tuple[Path, str], Entry] = {}
        files = list(islice(code_in(self._workspace, top_package(self._workspace, path)), MAX_FILES)) if hook else []
        pending = [name] if hook and hook.keeps_in else []
        while pending:
            for file in naming(self._workspace, files, pending.pop()):
                for own, cls in self._graph.file(file).definitions.items():
                    is_heir = any(each is base for _, each in self._graph.lineage(file, own)[1:])
                    if is_heir and (file, own) not in found:
                        found[file, own] = Entry(file, own, cls, name, cls.labels)
                        pending.append(own)
        return list(found.values())

    def _index(self, top: Path) -> dict[bytes, list[Path]]:
        index: dict[bytes, list[Path]] = {}
        for file in islice(code_in(self._workspace, top), MAX_FILES):
            with suppress(UnreadableError):
                for word in set(_DECORATOR.findall(self._workspace.read_bytes(file))):
                    index.setdefault(word, []).append(file)
        return index


def naming(workspace: Workspace, files: Iterable[Path], word: str) -> Iterator[Path]:
    """Those of the files whose bytes hold the word."""
    for file in islice(files, MAX_FILES):
        with suppress(UnreadableError):
            if word.encode() in workspace.read_bytes(file):
                yield file


def top_package(workspace: Workspace, path: Path) -> Path:
    """The outermost package that holds the file, or else its folder."""
    top = path.parent
    while top != top.parent and is_package(workspace, top.parent):
        top = top.parent
    return top


def code_in(workspace: Workspace, folder: Path) -> Iterator[Path]:
    with suppress(UnreadableError):
        entries = workspace.entries(folder)
        for entry in () if {"pyvenv.cfg", "conda-meta"} & set(entries) else entries:
            if entry.endswith(".py"):
                yield folder / entry
            elif entry.endswith("/") and entry[:-1].isidentifier() and not is_shared(folder):
                yield from code_in(workspace, folder / entry)
