"""What the subclasses of a class may restore beyond it. No import leads to them, so they are searched for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from resumelint.project.effects import Effect
from resumelint.project.graph import Graph, spread
from resumelint.project.registries import MAX_FILES, code_in, top_package
from resumelint.project.summary import Definition
from resumelint.source.limits import UnreadableError
from resumelint.source.workspace import Workspace

_BASES = re.compile(rb"\nclass \w+[^(:\n]*\(([^)]*)")
_WORD = re.compile(rb"\w+")
_LOADS = Effect.RESTORE | Effect.LOAD


def keys_of_subclasses(workspace: Workspace, graph: Graph, path: Path, name: str) -> set[str]:
    """The keys that its subclasses in other files spell where they load, or in a method that its own loader calls."""
    own = [member for _, cls in graph.lineage(path, name) for member in cls.members.values()]
    hooks = {method for member in own if member.effects & _LOADS for method in member.methods}
    members = (each for cls in _subclasses(workspace, graph, path, name) for each in cls.members.items())
    loaders = (member for method, member in members if member.effects & _LOADS or method in hooks)
    return {word for member in loaders for word in member.words}


def _subclasses(workspace: Workspace, graph: Graph, path: Path, name: str) -> list[Definition]:
    top = top_package(workspace, path)
    index = workspace.remember(("bases", top), lambda: _index(workspace, top))

    def extending(base: tuple[Path, str]) -> Iterator[tuple[Path, str]]:
        for file in index.get(base[1].encode(), ()):
            for own, cls in graph.file(file).definitions.items():
                if any(base in graph.sources(file, each) for each in cls.bases or ()):
                    yield file, own

    return [graph.file(file).definitions[own] for file, own in spread([(path, name)], extending) if file != path]


def _index(workspace: Workspace, top: Path) -> dict[bytes, list[Path]]:
    """For each word, the files that have it among the bases of a class. It only spares files from being parsed."""
    index: dict[bytes, list[Path]] = {}
    for file in islice(code_in(workspace, top), MAX_FILES):
        with suppress(UnreadableError):
            for word in set(_WORD.findall(b" ".join(_BASES.findall(workspace.read_bytes(file))))):
                index.setdefault(word, []).append(file)
    return index
