"""The trainers of trainers.yaml, their harmful mutations, and the rules that are right for each."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from benchmarks.commands import BenchmarkError
from benchmarks.corpus import Project
from benchmarks.mutations import Mutation, list_mutations
from benchmarks.scratch import Scratch

TRAINERS_FILE = Path(__file__).with_name("trainers.yaml")

# Without its save, a key is read that is never written (RSM306). Without its restore, state is written and never
# loaded (RSM305), unless it was being rebuilt, when it is simply missing.
RIGHT_RULES = {
    ("optimizer", "save"): {"RSM301", "RSM306"},
    ("optimizer", "restore"): {"RSM305", "RSM504"},
    ("scheduler", "save"): {"RSM302", "RSM306"},
    ("scheduler", "restore"): {"RSM305", "RSM302", "RSM308"},
    ("scaler", "save"): {"RSM303", "RSM306"},
    ("scaler", "restore"): {"RSM305"},
    ("ema", "save"): {"RSM304", "RSM306"},
    ("ema", "restore"): {"RSM305"},
    ("loader", "save"): {"RSM102", "RSM306"},
    ("loader", "restore"): {"RSM103", "RSM102"},
    ("counter", "save"): {"RSM401", "RSM306"},
    ("counter", "restore"): {"RSM401", "RSM305"},
    ("best", "save"): {"RSM404", "RSM306"},
    ("best", "restore"): {"RSM404", "RSM305"},
    ("set_epoch", "restore"): {"RSM204"},
}


@dataclass(frozen=True)
class Trainer:
    project: Project
    entry: str
    helpers: tuple[str, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, by `file:line`."""
    also_right: dict[str, list[str]] = field(default_factory=dict)
    """Rule codes, by `file:line`."""

    @property
    def title(self) -> str:
        return f"{self.project.name}/{self.entry}"

    def mutations(self) -> list[Mutation]:
        """All of them, also those left out."""
        found = []
        for file in (self.entry, *self.helpers):
            try:
                found += list_mutations(file, (self.project.folder / file).read_bytes())
            except (OSError, SyntaxError) as error:
                raise BenchmarkError(f"{self.project.name}/{file}: {error}") from error
        if stale := {*self.left_out, *self.also_right} - {mutation.place for mutation in found}:
            raise BenchmarkError(f"{self.title}: no mutation stands at {', '.join(sorted(stale))}")
        return found

    def harmful(self) -> list[Mutation]:
        return [mutation for mutation in self.mutations() if mutation.place not in self.left_out]

    def right_rules(self, mutation: Mutation) -> set[str]:
        return RIGHT_RULES[mutation.role, mutation.side] | set(self.also_right.get(mutation.place, ()))


def listed_trainers() -> list[dict[str, Any]]:
    return list(yaml.safe_load(TRAINERS_FILE.read_text(encoding="utf-8")))


def trainers_of(project: Project) -> list[Trainer]:
    return [
        Trainer(
            project,
            entry["entry"],
            tuple(entry.get("helpers", ())),
            {place: group["why"] for group in entry.get("left_out", ()) for place in group["at"]},
            {place: group["codes"] for group in entry.get("also_right", ()) for place in group["at"]},
        )
        for entry in listed_trainers()
        if entry["project"] == project.name
    ]


def warn_of_absent(projects: list[Project]) -> None:
    """A figure from some of the trainers must not pass for the whole."""
    if absent := {entry["project"] for entry in listed_trainers()} - {project.name for project in projects}:
        print(f"note: without the trainers of {', '.join(sorted(absent))}", file=sys.stderr)


@contextmanager
def mutated(scratch: Scratch, mutation: Mutation) -> Iterator[None]:
    """Apply a mutation for the length of the block, then undo it and whatever else was changed."""
    path = scratch.folder / mutation.file
    path.write_bytes(mutation.apply(path.read_bytes()))
    try:
        yield
    finally:
        scratch.reset()
