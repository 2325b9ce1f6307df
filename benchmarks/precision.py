"""Compare every finding on the corpus with the committed verdicts."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks.commands import BenchmarkError, exit_with, share, table
from benchmarks.corpus import Project, chosen_projects, project_parser
from benchmarks.linter import lint
from benchmarks.scratch import scratch_copy

TARGET = 0.95
VERDICTS_FILE = Path(__file__).with_name("verdicts.yaml")
_HEADER = (
    "# A model-labelled verdict on each finding, from reading the source: true, false, or null until it is judged.\n"
)


class Key(NamedTuple):
    project: str
    file: str
    rule: str
    line: int

    def __str__(self) -> str:
        return f"{self.project}/{self.file}:{self.line} {self.rule}"


class Verdict(NamedTuple):
    is_true: bool | None
    reason: str


@dataclass(frozen=True)
class Comparison:
    new: list[Key]
    gone: list[Key]
    unjudged: list[Key]
    true: list[Key]
    false: list[Key]

    @property
    def holds(self) -> bool:
        settled = not (self.new or self.gone or self.unjudged)
        return settled and len(self.true) >= TARGET * (len(self.true) + len(self.false))


def read_verdicts(path: Path) -> dict[Key, Verdict]:
    try:
        entries = yaml.safe_load(path.read_text(encoding="utf-8")) or []
        pairs = [(Key(*(e[name] for name in Key._fields)), Verdict(e["verdict"], e["reason"])) for e in entries]
    except (OSError, yaml.YAMLError, KeyError, TypeError) as error:
        raise BenchmarkError(f"{path} cannot be read: {error!r}") from error
    verdicts: dict[Key, Verdict] = {}
    for key, verdict in pairs:
        if key in verdicts:
            raise BenchmarkError(f"{path}: {key} stands twice")
        if verdict.is_true is not None and not (isinstance(verdict.is_true, bool) and verdict.reason):
            raise BenchmarkError(f"{path}: {key} needs a verdict of true or false, and a reason")
        verdicts[key] = verdict
    return verdicts


def write_verdicts(path: Path, verdicts: dict[Key, Verdict]) -> None:
    entries = [{**key._asdict(), "verdict": v.is_true, "reason": v.reason} for key, v in sorted(verdicts.items())]
    path.write_text(_HEADER + yaml.safe_dump(entries, sort_keys=False, width=110), encoding="utf-8")


def find(projects: Iterable[Project]) -> dict[Key, str]:
    """The messages by key. Findings of one rule on one line share a verdict."""
    found: dict[Key, str] = {}
    for project in projects:
        with scratch_copy(project.folder) as scratch:
            findings = lint(scratch.folder, "--no-cache", ".")
        for finding in findings:
            key = Key(project.name, finding.file, finding.code, finding.line)
            found[key] = f"{found[key]} / {finding.message}" if key in found else finding.message
    return found


def compare(found: Collection[Key], verdicts: dict[Key, Verdict], projects: Collection[str]) -> Comparison:
    def judged(answer: bool | None) -> list[Key]:
        return sorted(key for key in found if key in verdicts and verdicts[key].is_true is answer)

    new = sorted(key for key in found if key not in verdicts)
    gone = sorted(key for key in verdicts if key.project in projects and key not in found)
    return Comparison(new, gone, judged(None), judged(True), judged(False))


def report(comparison: Comparison, found: dict[Key, str], verdicts: dict[Key, Verdict]) -> None:
    for key in comparison.new:
        print(f"new       {key}  {found[key]}")
    for key in comparison.gone:
        print(f"gone      {key}  (verdict: {verdicts[key].is_true})")
    for key in comparison.unjudged:
        print(f"unjudged  {key}  {found[key]}")
    for key in comparison.false:
        print(f"false     {key}  {verdicts[key].reason}")
    groups = comparison.true, comparison.false, comparison.new + comparison.unjudged
    for column in ("rule", "project"):
        names = sorted({getattr(key, column) for key in found})
        rows = [(name, *(sum(getattr(key, column) == name for key in group) for group in groups)) for name in names]
        print("\n" + table([column, "true", "false", "unjudged"], rows))
    judged = len(comparison.true) + len(comparison.false)
    print(f"\nTrue: {share(len(comparison.true), judged)} judged findings; the target is {TARGET:.0%}.")
    print(f"New: {len(comparison.new)}. Gone: {len(comparison.gone)}. Unjudged: {len(comparison.unjudged)}.")


def main() -> bool:
    parser = project_parser(__doc__)
    parser.add_argument("--verdicts", type=Path, default=VERDICTS_FILE, metavar="FILE", help="another verdict file")
    parser.add_argument("--add-new", action="store_true", help="add new findings to the verdicts, as unjudged")
    parser.add_argument("--drop-gone", action="store_true", help="delete the verdicts on findings that are gone")
    options = parser.parse_args()
    verdicts = read_verdicts(options.verdicts)
    projects = chosen_projects(options)
    found = find(projects)
    comparison = compare(found, verdicts, {project.name for project in projects})
    report(comparison, found, verdicts)
    if options.add_new:
        verdicts |= {key: Verdict(None, "") for key in comparison.new}
    if options.drop_gone:
        verdicts = {key: verdict for key, verdict in verdicts.items() if key not in comparison.gone}
    if options.add_new or options.drop_gone:
        write_verdicts(options.verdicts, verdicts)
    return comparison.holds


if __name__ == "__main__":
    exit_with(main)
