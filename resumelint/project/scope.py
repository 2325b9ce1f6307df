"""The files among which the callers of a file are looked for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from resumelint.config.settings import Settings
from resumelint.project.discovery import Search, matches_exclude
from resumelint.project.root import Project, find_project, is_project, is_shared
from resumelint.source.workspace import Workspace

_MAX_UNMARKED_FILES = 20_000
"""A guessed root may turn out to be a whole disk."""
_MAX_WITNESSES = 300
_WITNESS_LEVELS = 2


@dataclass(frozen=True)
class _Tree:
    files: frozenset[Path]
    folders: frozenset[Path]


class Scopes:
    def __init__(self, workspace: Workspace, settings: Settings, imports: Callable[[Path, str], bool]) -> None:
        """`imports` tells whether a file imports a top-level module."""
        self._imports = imports
        self._workspace = workspace
        self._settings = settings
        self._by_folder: dict[Path, frozenset[Path]] = {}
        self._trees: dict[tuple[Path, bool], _Tree] = {}
        self._imported: dict[Path, bool] = {}

    def of(self, file: Path) -> frozenset[Path]:
        if file.parent not in self._by_folder:
            self._by_folder[file.parent] = self._find(file)
        return self._by_folder[file.parent]

    def _find(self, file: Path) -> frozenset[Path]:
        project = find_project(self._workspace, file, self._settings)
        top = project.root if project.marked else self._widened(project)
        trees = [self._tree(top, project.marked)]
        if not project.marked and is_shared(top.parent) and not is_shared(top) and top.name.isidentifier():
            trees.append(self._tree(top.parent, False))  # ~/train.py beside ~/utils/
        # The search may have passed the file's folder by: git ignores it, say, or the root is a shared folder.
        for folder in reversed([folder for folder in file.parents if top in folder.parents]):
            if matches_exclude(folder, self._settings, is_folder=True):
                break
            if not any(folder in tree.folders for tree in trees):
                trees.append(self._tree(folder, project.marked))
        return trees[0].files.union(*(tree.files for tree in trees[1:])) if trees[1:] else trees[0].files

    def _tree(self, top: Path, marked: bool) -> _Tree:
        if (top, marked) not in self._trees:
            search = Search(self._workspace, lambda _: self._settings)
            found = search.files(top, lambda folder: not is_shared(top) and (marked or self._is_loose(folder)))
            files = frozenset(islice(found, None if marked else _MAX_UNMARKED_FILES))
            self._trees[top, marked] = _Tree(files, frozenset(search.entered))
        return self._trees[top, marked]

    def _is_loose(self, folder: Path) -> bool:
        return not is_project(self._workspace, folder)

    def _widened(self, project: Project) -> Path:
        """With nothing to mark the root, a folder belongs to the one above it if code there imports it by name."""
        top = project.root
        for inner in (project.base, *project.above)[:-1]:
            if inner.parent not in top.parents:
                continue
            # No import leads through `my-project/`, and in `name/name/` an import of the name means the inner folder.
            if not inner.name.isidentifier() or self._workspace.is_dir(inner / inner.name):
                break
            if inner.name == "src" or self._is_imported(inner):
                top = inner.parent
        return top

    def _is_imported(self, folder: Path) -> bool:
        if folder not in self._imported:
            self._imported[folder] = self._has_witness(folder)
        return self._imported[folder]

    def _has_witness(self, folder: Path) -> bool:
        def enter(other: Path) -> bool:
            return other != folder and len(other.parts) < len(folder.parts) + _WITNESS_LEVELS and self._is_loose(other)

        witnesses = Search(self._workspace, lambda _: self._settings).files(folder.parent, enter)
        return any(self._imports(path, folder.name) for path in islice(witnesses, _MAX_WITNESSES))
