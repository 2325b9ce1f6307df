"""Where the project of a file begins. It depends on the file and the disk, never on the working directory."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from resumelint.config.settings import Settings
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace

_REPOSITORY_MARKERS = (".git", ".hg", ".jj")
_PACKAGING_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", "resumelint.toml")
_DEPENDENCY_MARKERS = ("requirements.txt", "environment.yml", "environment.yaml", "Pipfile")
_INSTALL_FOLDERS = ("site-packages", "dist-packages")
_HOME_FOLDERS = ("Desktop", "Documents", "Downloads")
_SYSTEM_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp", "/dev/shm", "/home", "/Users", "/mnt", "/opt", "/usr/local")
UNMARKED_LEVELS = 3
"""How far above a file's own folder or package we look when nothing marks the root."""


@dataclass(frozen=True)
class Project:
    root: Path
    marked: bool
    """False if the root is a guess: no repository, packaging file or configuration marks it."""
    base: Path
    """The file's folder or, in a package, the folder that holds the outermost package."""
    above: tuple[Path, ...]
    """The folders over `base` that may belong to the project, nearest first."""


def find_project(workspace: Workspace, file: Path, settings: Settings) -> Project:
    return workspace.remember(("project", file.parent, settings.root), lambda: _find(workspace, file, settings))


def _find(workspace: Workspace, file: Path, settings: Settings) -> Project:
    folders = _own_folders(file.parent)
    root = _marked_root(workspace, folders, settings)
    base = _base(workspace, file.parent, root)
    above = [folder for folder in folders if folder in base.parents]
    if root is not None:
        return Project(root, True, base, tuple(folder for folder in above if folder.is_relative_to(root)))
    above = [] if _is_install_target(workspace, base) else above[:UNMARKED_LEVELS]
    declaring = (folder for folder in (base, *above) if _holds(workspace, folder, _DEPENDENCY_MARKERS))
    root = next(declaring, above[0] if above and base.name == "src" else base)
    return Project(root, False, base, tuple(above))


def is_shared(folder: Path) -> bool:
    """Whether a folder holds unrelated things, as the home, temporary and site-packages folders do."""
    places = tuple(os.environ.get(name, "") for name in ("TMPDIR", "TEMP", "TMP"))
    shared = _shared_folders(os.path.expanduser("~"), places)
    return folder.name in _INSTALL_FOLDERS or folder in shared or folder == folder.parent


def is_install_folder(folder: Path) -> bool:
    return folder.name in _INSTALL_FOLDERS


def is_package(workspace: Workspace, folder: Path) -> bool:
    return workspace.is_file(folder / "__init__.py")


def is_project(workspace: Workspace, folder: Path) -> bool:
    return _is_repository(workspace, folder) or _holds(workspace, folder, _PACKAGING_MARKERS)


@lru_cache(maxsize=8)
def _shared_folders(home: str, temporary: tuple[str, ...]) -> frozenset[Path]:
    places = [home, *(os.path.join(home, name) for name in _HOME_FOLDERS), *temporary, *_SYSTEM_FOLDERS]
    paths = [Path(form) for place in places if os.path.isabs(place) for form in (place, os.path.realpath(place))]
    return frozenset(folder for path in paths for folder in (path, *path.parents))


def _own_folders(folder: Path) -> list[Path]:
    """A folder and those over it, up to the first shared one."""
    folders = []
    while not is_shared(folder):
        folders.append(folder)
        folder = folder.parent
    return folders


def _marked_root(workspace: Workspace, folders: list[Path], settings: Settings) -> Path | None:
    """The repository, so that the parts of a monorepo see each other; without one, the nearest packaged project."""
    for folder in folders:
        if _is_repository(workspace, folder):
            return folder
    packaged = (f for f in folders if _holds(workspace, f, _PACKAGING_MARKERS) and not is_package(workspace, f))
    marked = [folder for folder in (next(packaged, None), settings.root) if folder in folders and folder is not None]
    return min(marked, key=lambda folder: len(folder.parts), default=None)


def _base(workspace: Workspace, folder: Path, root: Path | None) -> Path:
    """Leave the outermost package. A folder without `__init__.py` inside a package is part of that package."""
    base = folder
    for gap, candidate in enumerate(_own_folders(folder)):
        if candidate == root and not is_package(workspace, candidate):
            break
        if candidate.name.isidentifier() and is_package(workspace, candidate):
            base = candidate.parent
        elif not candidate.name.isidentifier() or (base == folder and gap >= UNMARKED_LEVELS):
            break
        if candidate == root:
            break
    return base


def _is_install_target(workspace: Workspace, folder: Path) -> bool:
    """Whether `pip install --target` or an unpacked wheel made the folder."""
    try:
        return not is_shared(folder) and any(name.endswith(".dist-info/") for name in workspace.entries(folder))
    except UnreadableError:
        return False


def _is_repository(workspace: Workspace, folder: Path) -> bool:
    markers = (folder / name for name in _REPOSITORY_MARKERS)
    return any(workspace.is_dir(marker) or workspace.is_file(marker) for marker in markers)


def _holds(workspace: Workspace, folder: Path, names: tuple[str, ...]) -> bool:
    return any(workspace.is_file(folder / name) for name in names)
