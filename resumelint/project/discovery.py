"""Finding the Python files and notebooks that some paths stand for."""

from __future__ import annotations

import errno
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from resumelint.config.settings import Settings, SettingsFor
from resumelint.findings import Finding
from resumelint.source.encoding import decode_leniently
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER_CODE = frozenset(
    {".bzr", ".direnv", ".eggs", ".git", ".hg", ".ipynb_checkpoints", ".jj", ".nox", ".pixi", ".svn", ".tox", ".venv"}
    | {"__MACOSX", "__pypackages__", "dist-packages", "node_modules", "site-packages"}
)
_NOT_CODE_UNLESS_PACKAGE = frozenset({"_build", "build", "dist", "mlartifacts", "mlruns", "venv", "wandb"})
"""Build folders and the copies that experiment trackers keep. A package may have such a name too."""
_MARKS = ("__init__.py", "pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class Discovered:
    files: list[Path]
    """Absolute, sorted, and each once however many links lead to it."""
    problems: list[Finding]
    """RSM901 for each folder that cannot be listed."""


@dataclass(frozen=True)
class _Patterns:
    """Lines in gitignore form, which hold below `folder`."""

    folder: Path
    lines: tuple[str, ...]

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        """True to leave the path out, False to keep it, None if no line matches."""
        prefix, name = os.path.join(self.folder, ""), str(path)
        if not self.lines or not name.startswith(prefix):
            return None
        return _compiled(self.lines, is_folder).check_file(name[len(prefix) :]).include


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...], for_folders: bool) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    if for_folders:  # pathspec knows only files, and would not let `!*/` bring back a folder
        return _compiled(tuple(line.rstrip().removesuffix("/") for line in lines), False)
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):  # git passes over a line that it cannot read
        valid = [line for line in lines if len(lines) > 1 and len(_compiled((line,), False))]
        return GitIgnoreSpec.from_lines(valid)


def discover(paths: Iterable[Path], settings_for: SettingsFor, force_exclude: bool) -> Discovered:
    """A path that is named is checked whatever its suffix and, without `force_exclude`, whatever excludes it."""
    search = Search(Workspace(), settings_for)
    files: list[Path] = []
    for given in paths:
        path = Path(os.path.abspath(given))
        if _is_missing(path):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(given))
        if not (force_exclude and is_excluded(path, settings_for)):
            files += search.files(path) if os.path.isdir(path) else [path]
    return Discovered(_without_aliases(files), [error.finding() for _, error in sorted(search.problems.items())])


def _is_missing(path: Path) -> bool:
    """A path that is there but out of our reach is unreadable, not missing."""
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return True
    except OSError:
        pass
    return False


def _without_aliases(files: list[Path]) -> list[Path]:
    real_folder = lru_cache(maxsize=None)(os.path.realpath)
    by_target: dict[str, Path] = {}
    for is_link, name, path in sorted((os.path.islink(path), str(path), path) for path in files):
        folder, last = os.path.split(name)
        by_target.setdefault(os.path.realpath(name) if is_link else os.path.join(real_folder(folder), last), path)
    return sorted(by_target.values(), key=lambda path: path.parts)


def is_excluded(path: Path, settings_for: SettingsFor) -> bool:
    """Whether `exclude` covers a path, or it lies in a folder that a search of its project would skip."""
    is_folder = os.path.isdir(path)
    settings = settings_for(path / "__init__.py" if is_folder else path)
    if matches_exclude(path, settings, is_folder):
        return True
    top = settings.root or Path.cwd()
    folders = [folder for folder in (path, *path.parents)[not is_folder :] if top in folder.parents]
    return any(_is_skipped(each.name, [name for name in _MARKS if os.path.exists(each / name)]) for each in folders)


def matches_exclude(path: Path, settings: Settings, is_folder: bool = False) -> bool:
    if not settings.exclude:
        return False
    top = settings.root or Path.cwd()
    # Outside that folder only the patterns without a slash can match, and only a last name.
    inside = str(path).startswith(os.path.join(top, ""))
    lines = settings.exclude if inside else tuple(line for line in settings.exclude if "/" not in line.rstrip("/"))
    return bool(_Patterns(top if inside else path.parent, lines).verdict(path, is_folder))


def _is_skipped(name: str, entries: Iterable[str]) -> bool:
    if name in _NEVER_CODE or name.endswith(".egg-info") or "pyvenv.cfg" in entries or "conda-meta" in entries:
        return True
    return name in _NOT_CODE_UNLESS_PACKAGE and "__init__.py" not in entries


class Search:
    """Walks folders for code, leaving out what `.gitignore` and `exclude` name."""

    def __init__(self, workspace: Workspace, settings_for: SettingsFor) -> None:
        self._workspace = workspace
        self._settings_for = settings_for
        self.problems: dict[Path, UnreadableError] = {}
        self.entered: set[Path] = set()

    def files(self, top: Path, enter: Callable[[Path], bool] = lambda _: True) -> Iterator[Path]:
        """The files below `top`, the nearest first, in the subfolders that `enter` accepts."""
        # Whoever names an excluded folder wants it checked, so the patterns that cover all of it are set aside.
        named = self._settings_for(top / "__init__.py")
        lifted = named if matches_exclude(top, named, is_folder=True) else None
        pending = deque([(top, self._inherited(top))])
        while pending:
            folder, ignores = pending.popleft()
            entries = self._entries(folder)
            if folder != top and _is_skipped(folder.name, entries):
                continue
            self.entered.add(folder)
            ignores = self._own(folder, entries, ignores)
            settings = self._settings_for(folder / "__init__.py") if entries else named
            for entry in entries:
                is_folder = entry.endswith("/")
                if entry[:-1] in _NEVER_CODE or not (is_folder or entry.endswith((".py", ".ipynb"))):
                    continue
                path = folder / entry
                if _is_ignored(path, is_folder, ignores):
                    continue
                if settings != lifted and matches_exclude(path, settings, is_folder):
                    continue
                if not is_folder:
                    yield path
                elif enter(path):
                    pending.append((path, ignores))

    def _entries(self, folder: Path) -> tuple[str, ...]:
        try:
            return self._workspace.entries(folder)
        except UnreadableError as error:
            self.problems[folder] = error
            return ()

    def _own(self, folder: Path, entries: Iterable[str], above: list[_Patterns]) -> list[_Patterns]:
        """The patterns that hold in a folder, the weakest first. A repository inside another starts afresh."""
        patterns = [self._read(folder, ".git/info/exclude")] if ".git" in entries else above
        return [*patterns, self._read(folder, ".gitignore")] if ".gitignore" in entries else patterns

    def _inherited(self, top: Path) -> list[_Patterns]:
        """The patterns of the folders over `top` in its repository."""
        above = []
        for folder in top.parents:
            above.append(folder)
            if self._workspace.is_dir(folder / ".git") or self._workspace.is_file(folder / ".git"):
                patterns = [self._read(folder, ".git/info/exclude")]
                patterns += [self._read(each, ".gitignore") for each in reversed(above)]
                return [] if any(_is_ignored(each, True, patterns) for each in (top, *above)) else patterns
        return []

    def _read(self, folder: Path, name: str) -> _Patterns:
        try:
            lines = decode_leniently(self._workspace.read_bytes(folder / name)).split("\n")
        except UnreadableError:
            lines = []
        return _Patterns(folder, tuple(line for line in lines if line.strip() and not line.startswith("#")))


def _is_ignored(path: Path, is_folder: bool, ignores: list[_Patterns]) -> bool:
    verdicts = (patterns.verdict(path, is_folder) for patterns in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)
