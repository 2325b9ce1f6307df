"""Which release of a library a script runs with, as far as its project says."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from resumelint.config.settings import Settings
from resumelint.source.workspace import Workspace

if TYPE_CHECKING:
    from resumelint.project.claims import Claim, Claims


@dataclass(frozen=True)
class Verdict:
    affected: bool | None
    """None if no version is known, or if a declared range lies partly inside."""
    origin: str
    """Such as "accelerate 1.14.0, pinned in requirements.txt". Empty if nothing is known."""


class Versions:
    """Among equal sources, the one nearest to `entry` counts."""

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
        claims = self._claims.about(library)
        return any(claim.declaration.required and not claim.declaration.side for claim in claims)

    def _best(self, library: str) -> list[Claim]:
        """The most trusted source's claims. It has several where the release depends on the platform."""
        claims = self._claims.about(library)
        claims = [c for c in [c for c in claims if not c.declaration.side] or claims if c.declaration.specifier]
        best = min(claims, key=lambda claim: claim.rank, default=None)
        rivals = [claim for claim in claims if best and claim.source == best.source]
        return [c for c in rivals if best and (c.rank == best.rank or best.declaration.conditional)]

    @cached_property
    def _claims(self) -> Claims:
        from resumelint.project.claims import Claims  # slow to import, and many runs ask for no release

        return Claims(self._workspace, self._entry, self._settings)


def _allowed(claim: Claim) -> SpecifierSet:
    pin = claim.declaration.pin
    version = _version(pin) if pin else None
    return SpecifierSet(f"=={version.base_version}" if version else claim.declaration.specifier)


def _samples(claim: Claim, affected: SpecifierSet) -> list[Version]:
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
