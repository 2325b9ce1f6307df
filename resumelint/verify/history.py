"""What one launch did: the steps that were watched, and the saves between them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from resumelint.verify.outcome import Crash

Print = list[float]
"""A tensor's fingerprint: the hash of its bits, its norm, then its projections."""


@dataclass(frozen=True)
class Step:
    """One update by an optimizer. All but `gradients` and `batches` is as it was just before the update."""

    names: list[str]
    weights: list[Print | None]
    gradients: list[Print | None]
    optimizer: dict[str, Print | None] = field(default_factory=dict)
    """By the parameter's index, or the group's, and the key."""
    rates: list[float] = field(default_factory=list)
    batches: list[Print] = field(default_factory=list)
    random: dict[str, int] = field(default_factory=dict)
    scale: float | None = None
    held: dict[str, Print | None] = field(default_factory=dict)
    """Buffers, and weights that no optimizer trains."""
    variables: dict[str, list[Any]] = field(default_factory=dict)
    """Each number in the user's frames: its value, and the file and row that its frame has reached."""
    roles: dict[str, str] = field(default_factory=dict)
    """Which state each of the user's optimizers, schedulers and loaders stands for."""
    on_cpu: bool = True
    epsilon: float = 0.0
    """The precision of the coarsest weights."""


@dataclass(frozen=True)
class Contents:
    training_state: bool = False
    has_weights: bool = False
    weights: dict[str, Print | None] = field(default_factory=dict)
    counters: dict[str, int] = field(default_factory=dict)


@dataclass
class Save:
    """What was written between two steps."""

    files: dict[Path, Contents] = field(default_factory=dict)
    """In the order of writing, under their last names."""
    captured: bool = False
    training_state: bool = False
    background: bool = False

    def rename(self, source: Path, target: Path) -> None:
        for path in [path for path in self.files if path.is_relative_to(source)]:
            self.files[target / path.relative_to(source)] = self.files.pop(path)

    def main_file(self) -> Path:
        """The file with the most of a checkpoint in it. A copy of the best so far is the last resort."""

        def worth(path: Path) -> tuple[bool, ...]:
            contents = self.files[path]
            is_text = path.suffix in (".json", ".txt", ".yaml", ".csv", ".log", "")
            return contents.training_state, path.suffix == ".distcp", contents.has_weights, not is_text

        return max(reversed(self.files), key=lambda path: (worth(path), "best" not in path.name.lower()))

    def checkpoints(self) -> list[Path]:
        """What `{checkpoint}` may stand for, the likelier first: the main file, or the folder that it is a part of."""
        main = self.main_file()
        contents = self.files[main]
        beside = [path for path in self.files if path != main and path.is_relative_to(main.parent)]
        is_whole = contents.training_state and contents.has_weights
        is_numbered = re.search(r"\d", main.parent.name) and not re.search(r"\d", main.name)
        is_part = bool(beside) and (not is_whole or bool(is_numbered))
        return [main.parent, main] if is_part else [main, main.parent]


@dataclass
class History:
    start: int = 0
    """How many steps the checkpoint that it was started from should hold."""
    last: int = 0
    steps: dict[int, dict[int, Step]] = field(default_factory=dict)
    """By rank, then by the step's number."""
    saves: dict[int, Save] = field(default_factory=dict)
    """By the number of the step before."""
    times: dict[int, float] = field(default_factory=dict)
    loaded: list[Path] = field(default_factory=list)
    """The files of an earlier launch that it read."""
    sources: set[Path] = field(default_factory=set)
    status: int | None = None
    """Its exit status, if it ended by itself."""
    aborted: bool = False
    timed_out: bool = False
    hung: bool = False
    crash: Crash | None = None
    output: str = ""

    @property
    def lead(self) -> dict[int, Step]:
        return self.steps[min(self.steps)] if self.steps else {}
