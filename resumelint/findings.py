"""What a check reports: findings, where they stand, and the edits that repair them."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Severity = Literal["error", "warning"]
Applicability = Literal["safe", "unsafe"]


@dataclass(frozen=True, order=True)
class Position:
    """A row and a column, both from 1. Columns count code points."""

    row: int
    column: int


@dataclass(frozen=True)
class Location:
    """A stretch of a file, `end` excluded. In a notebook, rows count within `cell` (from 1)."""

    path: Path
    start: Position
    end: Position
    cell: int | None = None


@dataclass(frozen=True)
class Related:
    """Another place that explains a finding, such as where the state is built, saved or restored."""

    location: Location
    message: str
    incidental: bool = False
    """It explains nothing, and only ties the finding to a file that the run passes through."""


@dataclass(frozen=True)
class TextEdit:
    """Put `content` in place of the text at `location`. An empty location inserts."""

    location: Location
    content: str


@dataclass(frozen=True)
class Fix:
    """Edits, in one file or several, that are applied together or not at all."""

    message: str
    applicability: Applicability
    edits: tuple[TextEdit, ...]
    changes_draws: bool = False
    """After the fix, a given seed may give other random draws."""
    doubts: tuple[str, ...] = ()
    """Why it is unsafe: what the edit depends on that could not be shown."""


@dataclass(frozen=True)
class NoFix:
    """Why a rule that has a fix offers none here."""

    reason: str
    instead: str = ""
    """The code to write by hand, in the user's own names."""


@dataclass(frozen=True)
class Finding:
    """One hazard. `message` says what happens after a resume, `help` what to do about it."""

    code: str
    name: str
    severity: Severity
    message: str
    help: str
    location: Location
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    no_fix: NoFix | None = None
    replaces: tuple[Finding, ...] = field(default=(), compare=False, repr=False)
    """What older rules say of the same cause. A comment or a baseline that accepts one of them accepts this too."""
