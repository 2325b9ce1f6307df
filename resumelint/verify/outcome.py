"""What `verify` found."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from resumelint.findings import Finding

Verdict = Literal["exact", "diverges", "crashes", "inconclusive"]

WEIGHTS, OPTIMIZER, RATE, BATCHES = "weights", "optimizer", "learning rate", "batches"
RANDOM, COUNTERS, GRADIENTS, SCALE = "random state", "counters", "gradients", "loss scale"
OTHER_WEIGHTS, SAVED, LENGTH, CHECKPOINT = "other weights", "saved files", "length of the run", "checkpoint"

MID_EPOCH, EPOCH_END, LATER_EPOCH, LONGER_NAME = "mid-epoch", "epoch-end", "later-epoch", "longer-name"
SECOND_RESUME, DURING_SAVE, SIGTERM = "second-resume", "during-save", "sigterm"
KILL_POINTS = (MID_EPOCH, EPOCH_END, LATER_EPOCH, LONGER_NAME, SECOND_RESUME, DURING_SAVE, SIGTERM)
ANY_SAVE = "after-save"
"""Stands for the first three kinds in a run whose epochs cannot be seen."""


@dataclass(frozen=True)
class Difference:
    """State that is not the same after a resume. Steps are those of the unbroken run, from 1."""

    state: str
    step: int
    detail: str
    names: tuple[str, ...] = ()
    """The parameters, buffers, variables or files that differ."""
    rank: int = 0
    decisive: bool = True
    """It shows that the run diverges. The others can only explain why."""


@dataclass(frozen=True)
class Frame:
    path: Path
    row: int
    code: str


@dataclass(frozen=True)
class Crash:
    error: str
    frames: tuple[Frame, ...]
    """The traceback's frames in the user's code, the innermost last."""


@dataclass(frozen=True)
class KillPoint:
    """One kill, and the restart after it."""

    kind: str
    verdict: Verdict
    step: int
    """How many steps were finished at the kill."""
    checkpoint: str | None = None
    compared: int = 0
    """How many steps were compared."""
    differences: tuple[Difference, ...] = ()
    crash: Crash | None = None
    note: str = ""
    counts: bool = True
    """Whether it decides the verdict. A kill during a save does so only when asked for."""


@dataclass(frozen=True)
class Verification:
    verdict: Verdict
    reason: str
    kill_points: tuple[KillPoint, ...] = ()
    not_tried: tuple[tuple[str, str], ...] = ()
    """Each kind of kill point that was left out, and why."""
    findings: tuple[Finding, ...] = ()
    """What the linter finds in the files that ran, strict rules included."""
    confirmed: tuple[Finding, ...] = ()
    """The findings whose effect the run showed."""
    scratch: Path | None = None
    """The scratch folder, if it was kept."""

    @property
    def exact(self) -> bool:
        return self.verdict == "exact"


class Inconclusive(Exception):
    """The run gives no verdict. The message says why, and what to change."""
