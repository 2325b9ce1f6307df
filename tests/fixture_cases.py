"""Load the folders under fixtures/, with what each declares in case.yaml and in its `# expect:` marks."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
DEFAULT_VERDICTS = {"faulty": "diverges", "correct": "exact"}
CHOICES = {
    "resumes": ("exact", "diverges", "crashes", "not-run"),
    "stopped_by": ("SIGKILL", "SIGTERM", "SIGINT"),
    "strict": (True, False),
}
KEYS = {*CHOICES, "why", "also", "no_fix"}
MARK = re.compile(r"#\s*expect:\s*(RSM\d{3}(?:\s*,\s*RSM\d{3})*)")


@dataclass(frozen=True, order=True)
class Mark:
    """A finding that a fixture expects. `file` is relative to the fixture's folder, with forward slashes."""

    file: str
    row: int
    code: str


@dataclass(frozen=True)
class Case:
    """One fixture: fixtures/<rule>/<kind>/<shape>/."""

    folder: Path
    rule: str
    kind: str
    shape: str
    resumes: str
    why: str
    strict: bool
    also: tuple[str, ...]
    marks: tuple[Mark, ...]
    no_fix: str
    """Why no fix is sure, though the rule has one."""

    @property
    def id(self) -> str:
        return f"{self.rule}/{self.kind}/{self.shape}"

    @property
    def faulty(self) -> bool:
        return self.kind == "faulty"

    @property
    def script(self) -> Path:
        return self.folder / "train.py"


def read_declaration(folder: Path) -> dict:
    """The checked content of a folder's case.yaml; empty if it has none."""
    path = folder / "case.yaml"
    if not path.is_file():
        return {}
    declared = yaml.safe_load(path.read_text(encoding="utf-8")) or {}
    if not isinstance(declared, dict):
        raise ValueError(f"{path}: expected a mapping")
    for key, value in declared.items():
        if key not in KEYS:
            raise ValueError(f"{path}: unknown key {key!r}")
        if key in CHOICES and value not in CHOICES[key]:
            raise ValueError(f"{path}: {key} must be one of {CHOICES[key]}, not {value!r}")
    if declared.get("resumes") == "not-run" and not declared.get("why"):
        raise ValueError(f"{path}: `resumes: not-run` needs `why`")
    return declared


def read_marks(folder: Path) -> tuple[Mark, ...]:
    """Every `# expect:` mark in a folder's Python files, in order."""
    marks = []
    for path in folder.rglob("*.py"):
        for row, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if found := MARK.search(line):
                file = path.relative_to(folder).as_posix()
                marks += [Mark(file, row, code.strip()) for code in found[1].split(",")]
    return tuple(sorted(marks))


def load_case(folder: Path) -> Case:
    folder = folder.resolve()
    kind = folder.parent.name
    if kind not in DEFAULT_VERDICTS:
        raise ValueError(f"{folder}: a fixture stands in a folder named faulty or correct")
    declared = read_declaration(folder)
    return Case(
        folder=folder,
        rule=folder.parent.parent.name,
        kind=kind,
        shape=folder.name,
        resumes=declared.get("resumes", DEFAULT_VERDICTS[kind]),
        why=declared.get("why", ""),
        strict=declared.get("strict", False),
        also=tuple(declared.get("also", ())),
        marks=read_marks(folder),
        no_fix=declared.get("no_fix", ""),
    )


def all_cases(root: Path = FIXTURES) -> list[Case]:
    """Every fixture at or below `root`, sorted by id."""
    folders = {script.parent for script in root.resolve().rglob("train.py")}
    cases = [load_case(folder) for folder in folders if folder.parent.name in DEFAULT_VERDICTS]
    return sorted(cases, key=lambda case: case.id)
