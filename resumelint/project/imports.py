"""Finding the file that an import names, by looking at the disk. Nothing is imported or run."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from resumelint.config.catalogue import RULES_DIR
from resumelint.config.settings import Settings
from resumelint.libraries.models import load_models
from resumelint.project.added_folders import added_folders
from resumelint.project.root import find_project, is_install_folder, is_package, is_project
from resumelint.project.summaries import Summaries
from resumelint.source.workspace import Workspace

_NAMESPACE_LEVELS = 3
_NAMESPACE_WIDTH = 50


@dataclass(frozen=True)
class ModuleLocation:
    file: Path | None
    """None for a namespace package."""
    folders: tuple[Path, ...]
    """Where its submodules are. Empty for a plain module."""


class ModuleFinder:
    """Finds modules where it does not matter which script was started."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def relative(self, level: int, importing: Path) -> ModuleLocation | None:
        """The package that `from .` (level 1) or `from ..` (level 2) names."""
        if not 0 < level < len(importing.parents):
            return None
        folder = importing.parents[level - 1]
        package = self._module(folder.parent, folder.name)
        return package if package and package.folders else ModuleLocation(None, (folder,))

    def child(self, package: ModuleLocation, name: str) -> ModuleLocation | None:
        return self._regular(name, package.folders) or self._namespace(name, package.folders)

    def _regular(self, name: str, folders: Iterable[Path]) -> ModuleLocation | None:
        return next(filter(None, (self._module(folder, name) for folder in folders)), None)

    def _module(self, folder: Path, name: str) -> ModuleLocation | None:
        def find() -> ModuleLocation | None:
            if self._workspace.is_dir(package := folder / name) and is_package(self._workspace, package):
                return ModuleLocation(package / "__init__.py", (package,))
            return ModuleLocation(file, ()) if self._workspace.is_file(file := folder / f"{name}.py") else None

        return self._workspace.remember(("module", folder, name), find)

    def _namespace(self, name: str, folders: Iterable[Path]) -> ModuleLocation | None:
        parts = tuple(folder / name for folder in folders if self._is_namespace(folder, name))
        return ModuleLocation(None, parts) if parts else None

    def _is_namespace(self, folder: Path, name: str) -> bool:
        key = ("namespace", folder, name)
        return self._workspace.remember(key, lambda: self._holds_python(folder / name, _NAMESPACE_LEVELS))

    def _holds_python(self, folder: Path, levels: int) -> bool:
        if not self._workspace.is_dir(folder):
            return False
        names = self._workspace.names(folder)
        if any(name.endswith(".py") for name in names):
            return True
        inner = [name for name in names if name.isidentifier()][:_NAMESPACE_WIDTH]
        return levels > 1 and any(self._holds_python(folder / name, levels - 1) for name in inner)


class Importer(ModuleFinder):
    """Resolves imports as they would be if `entry` were run."""

    def __init__(self, workspace: Workspace, entry: Path, settings: Settings) -> None:
        super().__init__(workspace)
        self._settings = settings
        self._summary = Summaries(workspace, load_models(settings.model_files)).file
        self._entry = entry
        self._project = find_project(workspace, entry, settings)
        self.root = self._project.root
        self._found: dict[tuple[str, Path], ModuleLocation | None] = {}
        self._beside: dict[Path, list[Path]] = {}
        self.search_path = self._search_path()
        """The folders that hold the project's top-level modules, in order."""

    def top(self, name: str, importing: Path) -> ModuleLocation | None:
        """A top-level module of the project; None for the standard library and third parties."""
        if (name, importing) not in self._found:
            self._found[name, importing] = self._find_top(name, importing)
        return self._found[name, importing]

    def _search_path(self) -> tuple[Path, ...]:
        project = self._project
        folders = [project.base, *self._settings.source_roots]
        target = self._workspace.real_path(self._entry)
        if target.parent != self._workspace.real_path(self._entry.parent):
            folders.insert(0, target.parent)  # Python starts from where a linked script really is
        # Folders between the script and the root count too: scripts put them on `sys.path` themselves.
        for folder in (project.base, *project.above):
            folders.append(folder)
            if self._workspace.is_dir(folder / "src"):
                folders.append(folder / "src")
        folders += added_folders(self._workspace, self._entry, self._summary(self._entry).imports, self.root)
        return tuple(dict.fromkeys(folders))

    def _find_top(self, name: str, importing: Path) -> ModuleLocation | None:
        if not name.isidentifier():
            return None
        if name in sys.stdlib_module_names:
            return self._shadowing(name, importing)
        folders = [
            folder
            for folder in self.search_path
            if not is_install_folder(folder) or self._entry.is_relative_to(folder / name)
        ]
        if importing not in self._beside:
            self._beside[importing] = self._script_folders(importing)
        beside = self._beside[importing]
        found = self._regular(name, (*folders, *beside))
        if found is not None and self._is_modelled_library(name, found):
            return None
        if found is not None:
            # A `datasets.py` that says `import datasets` means the library.
            return None if found.file == importing and not found.folders else found
        found = self._namespace(name, (*folders, *beside))
        # A folder with its own packaging files is a checkout of the library, not the library.
        parts = tuple(part for part in (found.folders if found else ()) if not is_project(self._workspace, part))
        found = ModuleLocation(None, parts)
        return found if parts and self._is_meant(name, found, importing) else None

    def _is_modelled_library(self, name: str, package: ModuleLocation) -> bool:
        """A copy of a library counts as the installed one. A project's own `datasets` package states no version."""
        if not package.folders or package.file is None or not (RULES_DIR / "libraries" / f"{name}.yaml").is_file():
            return False
        file = self._summary(package.file)
        return "__version__" in file.named or "__version__" in file.bound

    def _shadowing(self, name: str, importing: Path) -> ModuleLocation | None:
        """A module beside a script hides one of the standard library, as `trace.py` or `profile.py` often does."""
        if self._project.base != self._entry.parent or name in sys.builtin_module_names:
            return None
        found = self._regular(name, [self._entry.parent])
        return found if found and found.file != importing else None

    def _script_folders(self, importing: Path) -> list[Path]:
        """Folders outside the search path in which a file may look for its neighbours.

        A file in a package can be run as a script. One with a relative import cannot, so there a bare name is a
        library, whatever lies beside it.
        """
        folders = []
        for file in dict.fromkeys((self._entry, importing)):
            if file.parent in self.search_path or (file != self._entry and is_package(self._workspace, file.parent)):
                continue
            if file.name != "__init__.py" and not any(each.level for each in self._summary(file).imports):
                folders.append(file.parent)
        folders += [folder for folder in self._entry.parents[1:] if folder == self.root != self._project.base]
        return list(dict.fromkeys(folders))

    def _is_meant(self, name: str, namespace: ModuleLocation, importing: Path) -> bool:
        """An installed library wins over a folder without `__init__.py`, so the file has to ask for what is in it."""
        file = self._summary(importing)
        chains = [each.path for each in file.imports if not each.level]
        chains += [tuple(each.split(".")) for each in file.whole.uses]
        wanted = {chain[1] for chain in chains if chain[0] == name and chain[1:]} - {"*"}
        return not wanted or any(self.child(namespace, word) for word in sorted(wanted))
