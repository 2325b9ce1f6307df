"""Deciding, without a parser, which files are worth an analysis and which of them call a given file."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Protocol

from resumelint.config.settings import AnalysisSettings
from resumelint.project.graph import ON_START, WHOLE, ImportGraph, Part
from resumelint.project.scope import Scopes
from resumelint.project.skim import without_prose
from resumelint.source.limits import MAX_CODE_BYTES
from resumelint.source.text import is_notebook
from resumelint.source.workspace import Workspace

_FEW_NAMES = 8
"""Searching every file for a name is quick, but for more names than this, reading all their imports is quicker."""


class ByteFilters(Protocol):
    def mentions_state(self, data: bytes) -> bool: ...
    def may_serve(self, data: bytes) -> bool: ...
    def cues(self, data: bytes) -> frozenset[bytes]: ...
    def trains(self, data: bytes) -> bool: ...
    def can_run(self, data: bytes) -> bool: ...
    def restores(self, data: bytes) -> bool: ...
    def stands_alone(self, data: bytes) -> bool: ...
    def leads(self, text: str) -> bool: ...


class _Trait:
    """One byte filter, asked once for each file."""

    def __init__(self, graph: ImportGraph, test: Callable[[bytes], bool]) -> None:
        self._graph = graph
        self._test = test
        self._answers: dict[Path, bool] = {}

    def __call__(self, path: Path) -> bool:
        if path not in self._answers:
            self._answers[path] = self._test(self._graph.code(path))
        return self._answers[path]


class Survey:
    """What is known of the files of a workspace under one set of settings."""

    def __init__(self, workspace: Workspace, settings: AnalysisSettings, filters: ByteFilters) -> None:
        self.graph = ImportGraph(workspace, settings)
        self.scope = Scopes(workspace, settings).of
        self.mentions_state = _Trait(self.graph, filters.mentions_state)
        self.may_serve = _Trait(self.graph, lambda data: filters.may_serve(_without_prose(data)))
        self._trains = _Trait(self.graph, filters.trains)
        self._leads = _Trait(self.graph, lambda data: filters.leads(data.decode(errors="replace")))
        self._filters = filters
        self._cues: dict[Part, frozenset[bytes]] = {}
        self._reached: dict[Path, frozenset[Path]] = {}
        self._worth: dict[Path, bool] = {}
        self._importers: dict[frozenset[Path], dict[str, list[Path]]] = {}

    def is_entry(self, path: Path) -> bool:
        """Whether an analysis that starts in this file can find a run or a hazard."""
        if path not in self._worth:
            self._worth[path] = self._is_worth(path)
        return self._worth[path]

    def _is_worth(self, path: Path) -> bool:
        """A run that cannot resume has no findings. It is only counted, and from the file that holds its training."""
        filters, found = self._filters, frozenset[bytes]()
        for part in self.graph.reach(self._start(path)):
            if part not in self._cues:
                self._cues[part] = filters.cues(self.graph.text(part).encode(errors="replace"))
            if self._cues[part] <= found:
                continue
            found |= self._cues[part]
            words = b"\n".join(found)
            if filters.stands_alone(words):
                return True
            if filters.can_run(words) and (filters.restores(words) or self._trains(path)):
                return True
        return False

    def _start(self, path: Path) -> Part:
        """The engine follows a file's top level, and then only the definitions that lead to training."""
        return Part(path, WHOLE if self._leads(path) else ON_START)

    def uses_any(self, entry: Path, targets: Collection[Path]) -> bool:
        """Whether an analysis that starts in `entry` can come to the code of one of these files."""
        if entry not in self._reached:
            self._reached[entry] = frozenset(part.path for part in self.graph.reach(self._start(entry)))
        return not self._reached[entry].isdisjoint(targets)

    def importers(self, targets: Collection[Path], scope: frozenset[Path], known: Collection[Path]) -> list[Path]:
        """The files of `scope`, outside `known`, that may import one of the targets, directly or not."""
        if all(path in known for path in scope):
            return []
        return sorted((path for path in self._suspects(targets, scope) if path not in known), key=str)

    def _suspects(self, targets: Collection[Path], scope: frozenset[Path]) -> set[Path]:
        """The files whose imports name a target or another suspect, whatever module that name resolves to."""
        searched: set[str] = set()

        def importers(path: Path) -> Iterable[Path]:
            name = path.parent.name if path.name == "__init__.py" else path.stem
            if name in searched or is_notebook(path):
                return ()
            searched.add(name)
            if scope in self._importers or len(searched) > _FEW_NAMES or not name.isascii():
                return self._index(scope).get(name, ())
            naming = (file for file in scope if name in file.parts or name.encode() in self.graph.code(file))
            return [file for file in naming if name in self._import_words(file)]

        return _spread(targets, importers)

    def _index(self, scope: frozenset[Path]) -> dict[str, list[Path]]:
        if scope not in self._importers:
            index = self._importers[scope] = {}
            for path in scope:
                for word in self._import_words(path):
                    index.setdefault(word, []).append(path)
        return self._importers[scope]

    def _import_words(self, path: Path) -> set[str]:
        """The names of the modules that a file may import. `from . import x` names a package without saying so."""
        skim = self.graph.skim(path)
        levels = {each.level for each in skim.imports if 0 < each.level < len(path.parts)}
        return {*skim.import_words, *(path.parts[-1 - level] for level in levels)}


def _without_prose(data: bytes) -> bytes:
    return without_prose(data.decode(errors="replace")).encode() if len(data) <= MAX_CODE_BYTES else data


def _spread(starts: Iterable[Path], neighbours: Callable[[Path], Iterable[Path]]) -> set[Path]:
    found = set(starts)
    pending = sorted(found)
    while pending:
        fresh = [path for path in neighbours(pending.pop()) if path not in found]
        found.update(fresh)
        pending += fresh
    return found
