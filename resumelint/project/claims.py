"""What the lock files, requirements and environment of a project say of each library."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from fnmatch import fnmatchcase
from pathlib import Path

from packaging.utils import canonicalize_name

from resumelint.config.settings import Settings
from resumelint.project import declarations
from resumelint.project.declarations import Declaration, Declarations, declare, is_side
from resumelint.project.root import find_project
from resumelint.source.encoding import decode_leniently
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace

_Reader = Callable[[str], Declarations]
_LOCK_FILES: dict[str, _Reader] = {
    "uv.lock": declarations.toml_lock,
    "poetry.lock": declarations.toml_lock,
    "pdm.lock": declarations.toml_lock,
    "pylock.toml": declarations.toml_lock,
    "pylock.*.toml": declarations.toml_lock,
    "Pipfile.lock": declarations.pipfile_lock,
}
_PROJECT_FILES: dict[str, _Reader] = {
    "pyproject.toml": declarations.pyproject,
    "setup.cfg": declarations.setup_cfg,
    "setup.py": declarations.setup_py,
    "Pipfile": declarations.pipfile,
    "*env*.y*ml": declarations.conda_environment,
    "conda*.y*ml": declarations.conda_environment,
    "requirements*.y*ml": declarations.conda_environment,
}
_REQUIREMENTS = ("*requirements*.txt", "requirements*.in", "constraints*.txt")
_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_INSTALLED = re.compile(r"([^-]+)-([^-]+?)(?:-py[\d.]+)?\.(?:dist|egg)-info")


class _Rank(IntEnum):
    """The sources of a version, the most trusted first."""

    CONFIGURED = 0
    LOCKED = 1
    PINNED = 2
    INSTALLED = 3
    DECLARED = 4


@dataclass(frozen=True)
class Claim:
    """What one source says of one library."""

    rank: _Rank
    source: str
    declaration: Declaration


class Claims:
    """Looks in the folders from `entry` up to the project's root, the nearest first."""

    def __init__(self, workspace: Workspace, entry: Path, settings: Settings) -> None:
        self._workspace = workspace
        self._root = find_project(workspace, entry, settings).root
        self._all = [
            Claim(_Rank.CONFIGURED, "the resumelint settings", declare(name, f"=={v}" if v[:1].isdigit() else v))
            for name, v in settings.versions
        ]
        if entry.suffix != ".ipynb":
            inline = declarations.inline_script(self._text(entry))
            self._all += self._declared(inline, f"the script metadata of {entry.name}")
        for folder in entry.parents:
            if folder.is_relative_to(self._root):
                self._all += [*self._in_files(folder), *self._installed(folder)]

    def about(self, library: str) -> list[Claim]:
        name = canonicalize_name(library)
        return [claim for claim in self._all if claim.declaration.name == name]

    def _in_files(self, folder: Path) -> Iterator[Claim]:
        for pattern, read in _LOCK_FILES.items():
            for path in self._matching(folder, pattern):
                yield from (Claim(_Rank.LOCKED, self._name(path), each) for each in self._read(path, read))
        listed = [path for pattern in _REQUIREMENTS for path in self._matching(folder, pattern)]
        listed.sort(key=lambda path: path.name != "requirements.txt")
        seen: set[object] = set()
        for path in (*listed, *self._matching(folder / "requirements", "*.txt")):
            yield from self._in_requirements(path, not path.name.startswith("constraints"), is_side(path.name), seen)
        for pattern, read in _PROJECT_FILES.items():
            for path in self._matching(folder, pattern):
                yield from self._declared(self._read(path, read), self._name(path))

    def _read(self, path: Path, read: _Reader) -> Declarations:
        return tuple(replace(each, side=True) if is_side(path.name) else each for each in read(self._text(path)))

    def _in_requirements(self, path: Path, required: bool, side: bool, seen: set[object]) -> Iterator[Claim]:
        key = (self._workspace.real_path(path), required, side)
        if key in seen:
            return
        seen.add(key)
        text = self._text(path)
        found = tuple(replace(each, required=required, side=side) for each in declarations.requirements_file(text))
        yield from self._declared(found, self._name(path))
        for name, requires in declarations.included_files(text):
            if "\0" not in name:
                included = Path(os.path.abspath(path.parent / name))
                yield from self._in_requirements(included, required and requires, side, seen)

    @staticmethod
    def _declared(found: Declarations, source: str) -> list[Claim]:
        return [Claim(_Rank.PINNED if each.pin else _Rank.DECLARED, source, each) for each in found]

    def _installed(self, folder: Path) -> Iterator[Claim]:
        """The names of the metadata folders say it all, so nothing in the environment is opened."""
        for environment in (folder / name for name in _ENVIRONMENTS):
            if not self._workspace.is_dir(environment):
                continue
            for library_folder in (*self._matching(environment / "lib", "py*"), environment / "Lib"):
                for match in filter(
                    None, map(_INSTALLED.fullmatch, self._workspace.names(library_folder / "site-packages"))
                ):
                    yield Claim(_Rank.INSTALLED, self._name(environment), declare(match[1], f"=={match[2]}"))

    def _matching(self, folder: Path, pattern: str) -> list[Path]:
        return [folder / name for name in self._workspace.names(folder) if fnmatchcase(name, pattern)]

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._root)).as_posix()

    def _text(self, path: Path) -> str:
        try:
            return decode_leniently(self._workspace.read_bytes(path))
        except UnreadableError:
            return ""
