"""What the subclasses of a class may restore beyond it. No import leads to them, so they are searched for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from resumelint.project.effects import Effect
from resumelint.project.graph import Graph, spread
from resumelint.project.registries import MAX_FILES, code_in
from resumelint.project.summary import Definition
from resumelint.source.limits import UnreadableError
from resumelint.source.workspace import Workspace

_BASES = re.compile(rb"\nclass \w+[^(:\n]*\(([^)]*)")
_WORD = re.compile(rb"\w+")
_LOADS = Effect.RESTORE | Effect.LOAD


class Loader(NamedTuple):
    name: str
    keys: frozenset[str]
    """Those of the optimizers and schedulers that it restores."""


def keys_of_subclasses(
    workspace: Workspace, graph: Graph, top: Path, path: Path, name: str, loader: Loader
) -> set[str]:
    """The keys that its subclasses in other files spell where they load, or in a method that its own loader calls."""
    own = [member for _, cls in graph.lineage(path, name) for member in cls.members.values()]
    hooks = {method for member in own if member.effects & _LOADS for method in member.methods}
    extending = [cls for cls in subclasses(workspace, graph, top, path, name) if not _has_own_pair(cls)]

    def resumes_alone(cls: Definition) -> bool:
        alone = {method: each.words for method, each in cls.members.items() if "super" not in each.calls}
        return loader.name in alone or any(loader.keys and loader.keys <= words for words in alone.values())

    # One with a whole loader of its own does nothing for those that inherit this one.
    heirs = [cls for cls in extending if not resumes_alone(cls)]
    extending = heirs if any(name in base.split(".") for cls in heirs for base in cls.bases or ()) else extending
    members = (each for cls in extending for each in cls.members.items())
    loaders = (member for method, member in members if member.effects & _LOADS or method in hooks)
    return {word for member in loaders for word in member.words}


def _has_own_pair(cls: Definition) -> bool:
    """It writes and reads a checkpoint of its own, without its base's help."""
    alone = [each.effects for each in cls.members.values() if "super" not in each.calls]
    halves = (Effect.CAPTURE | Effect.SAVE, Effect.LOAD | Effect.RESTORE)
    return all(any(half in effects for effects in alone) for half in halves)


def subclasses(workspace: Workspace, graph: Graph, top: Path, path: Path, name: str) -> list[Definition]:
    """Those in other files below `top`."""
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
