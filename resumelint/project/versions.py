"""Which release of a library a script runs with, as far as its project says."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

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
    "environment*.y*ml": declarations.conda_environment,
    "conda*.y*ml": declarations.conda_environment,
}
_REQUIREMENTS = ("*requirements*.txt", "requirements*.in", "constraints*.txt")
_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_INSTALLED = re.compile(r"([^-]+)-([^-]+?)(?:-py[\d.]+)?\.(?:dist|egg)-info")


@dataclass(frozen=True)
class Verdict:
    affected: bool | None
    """None if no version is known, or if a declared range lies partly inside."""
    origin: str
    """Such as "accelerate 1.14.0, pinned in requirements.txt". Empty if nothing is known."""


class _Rank(IntEnum):
    """The sources of a version, the most trusted first."""

    CONFIGURED = 0
    LOCKED = 1
    PINNED = 2
    INSTALLED = 3
    DECLARED = 4


@dataclass(frozen=True)
class _Claim:
    """What one source says of one library."""

    rank: _Rank
    source: str
    declaration: Declaration


class Versions:
    """Looks in the folders from `entry` up to the project's root. Among equal sources, the nearest counts."""

    def __init__(self, workspace: Workspace, entry: Path, settings: Settings) -> None:
        self._workspace = workspace
        self._entry = entry
        self._settings = settings

    def within(self, library: str, specifier: str) -> Verdict:
        """Whether the release in use is among those of `specifier`."""
        claims = self._best(library)
        if not claims:
            return Verdict(None, "")
        affected = SpecifierSet(specifier)
        answers = {
            affected.contains(release, prereleases=True) for claim in claims for release in _samples(claim, affected)
        }
        releases = " or ".join(dict.fromkeys(c.declaration.pin or c.declaration.specifier for c in claims))
        origin = f"{library} {releases}, {claims[0].rank.name.lower()} in {claims[0].source}"
        return Verdict(answers.pop() if len(answers) == 1 else None, origin)

    def allows(self, library: str, version: str) -> bool:
        """Whether what is known leaves this release possible."""
        claims = self._best(library)
        return not claims or any(_allowed(claim).contains(version, prereleases=True) for claim in claims)

    def depends_on(self, library: str) -> bool:
        """Whether the library is declared, locked, or in the project's virtual environment."""
        claims = self._claims.get(canonicalize_name(library), ())
        return any(claim.declaration.required and not claim.declaration.side for claim in claims)

    def _best(self, library: str) -> list[_Claim]:
        """The most trusted source's claims. It has several where the release depends on the platform."""
        claims = self._claims.get(canonicalize_name(library), [])
        claims = [c for c in [c for c in claims if not c.declaration.side] or claims if c.declaration.specifier]
        best = min(claims, key=lambda claim: claim.rank, default=None)
        rivals = [claim for claim in claims if best and claim.source == best.source]
        return [c for c in rivals if best and (c.rank == best.rank or best.declaration.conditional)]

    @cached_property
    def _root(self) -> Path:
        return find_project(self._workspace, self._entry, self._settings).root

    @cached_property
    def _claims(self) -> dict[str, list[_Claim]]:
        claims = [
            _Claim(_Rank.CONFIGURED, "the resumelint settings", declare(name, f"=={v}" if v[:1].isdigit() else v))
            for name, v in self._settings.versions
        ]
        if self._entry.suffix != ".ipynb":
            inline = declarations.inline_script(self._text(self._entry))
            claims += self._declared(inline, f"the script metadata of {self._entry.name}")
        for folder in self._entry.parents:
            if folder.is_relative_to(self._root):
                claims += [*self._in_files(folder), *self._installed(folder)]
        by_name: dict[str, list[_Claim]] = {}
        for claim in claims:
            by_name.setdefault(claim.declaration.name, []).append(claim)
        return by_name

    def _in_files(self, folder: Path) -> Iterator[_Claim]:
        for pattern, read in _LOCK_FILES.items():
            for path in self._matching(folder, pattern):
                yield from (_Claim(_Rank.LOCKED, self._name(path), each) for each in self._read(path, read))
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

    def _in_requirements(self, path: Path, required: bool, side: bool, seen: set[object]) -> Iterator[_Claim]:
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
    def _declared(found: Declarations, source: str) -> list[_Claim]:
        return [_Claim(_Rank.PINNED if each.pin else _Rank.DECLARED, source, each) for each in found]

    def _installed(self, folder: Path) -> Iterator[_Claim]:
        """The names of the metadata folders say it all, so nothing in the environment is opened."""
        for environment in (folder / name for name in _ENVIRONMENTS):
            if not self._workspace.is_dir(environment):
                continue
            for library_folder in (*self._matching(environment / "lib", "py*"), environment / "Lib"):
                for match in filter(
                    None, map(_INSTALLED.fullmatch, self._workspace.names(library_folder / "site-packages"))
                ):
                    yield _Claim(_Rank.INSTALLED, self._name(environment), declare(match[1], f"=={match[2]}"))

    def _matching(self, folder: Path, pattern: str) -> list[Path]:
        return [folder / name for name in self._workspace.names(folder) if fnmatchcase(name, pattern)]

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._root)).as_posix()

    def _text(self, path: Path) -> str:
        try:
            return decode_leniently(self._workspace.read_bytes(path))
        except UnreadableError:
            return ""


def _allowed(claim: _Claim) -> SpecifierSet:
    pin = claim.declaration.pin
    version = _version(pin) if pin else None
    return SpecifierSet(f"=={version.base_version}" if version else claim.declaration.specifier)


def _samples(claim: _Claim, affected: SpecifierSet) -> list[Version]:
    """Releases that a claim allows: at least one from each stretch between the bounds of both sets.

    A development or local build counts as its release, so 2.1.0+cu121 and 2.1.0rc1 are both 2.1.0.
    """
    allowed = _allowed(claim)
    candidates = {Version("0"), Version("99999")}
    for bound in filter(None, (_version(each.version.removesuffix(".*")) for each in (*allowed, *affected))):
        parts = (*bound.release, 0, 0, 0)[: max(3, len(bound.release))]
        following = [(*parts[:index], parts[index] + 1) for index in range(len(parts))]
        candidates.update(Version(".".join(map(str, release))) for release in (parts, *following))
    return [release for release in candidates if allowed.contains(release, prereleases=True)]


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except (InvalidVersion, ValueError):
        return None
