"""What analysing one file yields. Plain data, so that it can be cached and sent between processes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from resumelint.findings import Finding, Location

Status = Literal["yes", "no", "unknown"]


@dataclass(frozen=True)
class StateRow:
    """One piece of training state in the inventory."""

    name: str
    role: str
    built: Location | None
    saved: Status
    saved_at: Location | None
    restored: Status
    restored_at: Location | None
    codes: tuple[str, ...] = ()
    """The rules that fire for this state."""
    note: str = ""
    """Why a status is unknown, or why the state needs no saving."""
    note_at: Location | None = None
    followed: bool = True
    """False where its save or its restore is out of sight, so that no rule can vouch for it."""


@dataclass(frozen=True)
class Gap:
    """A place where the analysis lost track, and why."""

    reason: str
    location: Location | None


@dataclass(frozen=True)
class RunSummary:
    """What was understood of one training run."""

    location: Location
    """The training loop."""
    resumes: bool
    checkpoints: str
    """When it saves, in words: "checkpoint every 500 steps (mid-epoch)"."""
    state: tuple[StateRow, ...]
    gaps: tuple[Gap, ...]
    has_loop: bool = True
    """False for a checkpoint that is judged by its saver and its loader alone. `location` is then in the loader."""


@dataclass(frozen=True)
class RunResult:
    """The outcome of following one entry point."""

    root: str | None
    """None for a module's top level; otherwise the key of the trainer that nothing in its file calls."""
    reached: tuple[str, ...]
    """The keys of the functions and classes in other files that this run entered."""
    summary: RunSummary | None
    """None where there is no training run, as in a data preparation script."""
    findings: tuple[Finding, ...]
    restores: tuple[Location, ...] = ()
    """The restores that the walk came to, if it resumes or was cut short."""


@dataclass(frozen=True)
class FileResult:
    """Everything found by starting in one file. Findings may stand in the files it imports."""

    runs: tuple[RunResult, ...] = ()
    unreadable: tuple[Finding, ...] = ()
    """RSM901, for the file itself or for one that a run imports."""
    errors: tuple[str, ...] = ()
    """Internal errors and plugins that raised. Each names the file; any makes the exit status 2."""
    restores: tuple[Location, ...] = ()
    """Where the file itself restores training state, whether or not a walk comes there."""
    pairs: tuple[RunResult, ...] = ()
    """The checkpoints that are judged without their loop. One without a summary has what the checks found."""
