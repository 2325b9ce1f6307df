"""Deciding, without a parser, which files are worth an analysis and which of them call a given file."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from itertools import chain
from pathlib import Path
from typing import Protocol

from resumelint.project.graph import ImportGraph
from resumelint.project.scope import Scopes
from resumelint.settings import AnalysisSettings
from resumelint.source.text import is_notebook
from resumelint.source.workspace import Workspace

_FEW_NAMES = 8
"""Searching every file for a name is quick, but for more names than this, reading all their imports is quicker."""


class ByteFilters(Protocol):
    def mentions_state(self, data: bytes) -> bool: ...
    def trains(self, data: bytes) -> bool: ...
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
        self._trains = _Trait(self.graph, filters.trains)
        self._restores = _Trait(self.graph, filters.restores)
        self._stands_alone = _Trait(self.graph, filters.stands_alone)
        self._leads = _Trait(self.graph, lambda data: filters.leads(data.decode(errors="replace")))
        self._worth: dict[Path, bool] = {}
        self._importers: dict[frozenset[Path], dict[str, list[Path]]] = {}

    def is_entry(self, path: Path) -> bool:
        """Whether an analysis that starts in this file can find a run or a hazard."""
        if path not in self._worth:
            self._worth[path] = self._is_worth(path)
        return self._worth[path]

    def _is_worth(self, path: Path) -> bool:
        """The engine follows a file's top level, and then only the definitions that lead to training."""
        if not self.mentions_state(path):
            return self._can_have_findings(self.graph.reach(self._started_by(path)))
        if self._trains(path) or self._stands_alone(path):
            return True
        starts = [path] if self._leads(path) else self._started_by(path)
        return self._can_have_findings(chain([path], self.graph.reach(starts)))

    def _can_have_findings(self, files: Iterable[Path]) -> bool:
        trains = restores = False
        for path in files:
            trains = trains or self._trains(path)
            restores = restores or self._restores(path)
            if (trains and restores) or self._stands_alone(path):
                return True
        return False

    def _started_by(self, path: Path) -> frozenset[Path]:
        """The files that the top level of `path` calls into."""
        skim = self.graph.skim(path)
        if not skim.imports or not skim.started_words:
            return frozenset()
        return self.graph.uses_through(path, skim.started_words)

    def callers(self, targets: Collection[Path], scope: frozenset[Path], known: Collection[Path]) -> list[Path]:
        """The files of `scope`, outside `known`, that use one of the targets, directly or not."""
        if all(path in known for path in scope):
            return []
        suspects = self._suspects(targets, scope)
        users: dict[Path, list[Path]] = {}
        for path in suspects:
            for used in self.graph.uses(path):
                users.setdefault(used, []).append(path)
        return sorted(path for path in _spread(targets, lambda path: users.get(path, ())) if path not in known)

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


def _spread(starts: Iterable[Path], neighbours: Callable[[Path], Iterable[Path]]) -> set[Path]:
    found = set(starts)
    pending = sorted(found)
    while pending:
        fresh = [path for path in neighbours(pending.pop()) if path not in found]
        found.update(fresh)
        pending += fresh
    return found
