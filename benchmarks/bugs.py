"""Lint publicly fixed resume bugs before and after their fixes, and count those that resumelint finds."""

from __future__ import annotations

import argparse
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import yaml

from benchmarks.commands import BenchmarkError, exit_with, share, table
from benchmarks.corpus import checkout_command, checkout_name, choose
from benchmarks.linter import Reported, added_codes, lint
from benchmarks.scratch import scratch_copy

TARGET = 0.6
# Rules that report a special case of a kind, and so find a bug of that kind too.
NARROWER = {
    "attribute-not-saved": ("best-metric-reset", "counter-not-restored", "custom-state-not-saved"),
    "saved-not-restored": ("best-metric-reset", "counter-not-restored", "loader-not-restored"),
}


class Outcome(Enum):
    MISSED = "missed"
    STAYS = "still reported after the fix"
    GONE = "gone after the fix"


@dataclass(frozen=True)
class Bug:
    """An entry of `bugs.yaml`, which explains the fields."""

    repository: str
    before: str
    after: str
    files: list[str]
    fault: str
    kind: str
    why: str
    source: str

    @property
    def name(self) -> str:
        return checkout_name(self.repository, self.before)

    def is_found_by(self, finding: Reported) -> bool:
        return finding.name in (self.kind, *NARROWER.get(self.kind, ())) and self.fault in finding.files

    def findings(self, checkouts: Path, commit: str) -> list[Reported]:
        folder = checkouts / checkout_name(self.repository, commit)
        for file in self.files:
            if not (folder / file).is_file():
                raise BenchmarkError(f"{folder / file} is missing; --checkout-commands shows how to get it")
        with scratch_copy(folder) as scratch:
            return lint(scratch.folder, *self.files)


BUGS = [Bug(**entry) for entry in yaml.safe_load(Path(__file__).with_name("bugs.yaml").read_text(encoding="utf-8"))]


def trial(bug: Bug, checkouts: Path) -> Outcome:
    """Prints the outcome with the findings that decide it; for a miss, with whatever was reported instead."""
    reported = bug.findings(checkouts, bug.before)
    found = list(filter(bug.is_found_by, reported))
    if found:
        # A fix may leave another fault of the same kind, so it is enough that a rule fires less often.
        left = filter(bug.is_found_by, bug.findings(checkouts, bug.after))
        outcome = Outcome.GONE if added_codes(left, found) else Outcome.STAYS
    else:
        outcome = Outcome.MISSED
    lines = [f"    {each.file}:{each.line}  {each.code} {each.message}" for each in found or reported]
    print(f"{outcome.value}  {bug.name}/{bug.fault}  {bug.kind}: {bug.why}", *lines, sep="\n", flush=True)
    return outcome


def row(kind: str, outcomes: list[Outcome]) -> tuple[str, str, str]:
    found = len(outcomes) - outcomes.count(Outcome.MISSED)
    return kind, share(found, len(outcomes)), share(outcomes.count(Outcome.GONE), found)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--checkouts", type=Path, metavar="FOLDER", help="the folder that holds the checkouts")
    source.add_argument("--checkout-commands", action="store_true", help="print the commands that make them")
    parser.add_argument(
        "--project",
        action="append",
        default=[],
        metavar="NAME",
        help="only this repository's bugs, or NAME@commit for one of them; may be repeated",
    )
    options = parser.parse_args()
    names = choose([bug.name for bug in BUGS], options.project)
    bugs = [bug for bug in BUGS if bug.name in names]
    if options.checkout_commands:
        commands = (checkout_command(bug.repository, commit) for bug in bugs for commit in (bug.before, bug.after))
        print("\n".join(dict.fromkeys(commands)))
        return True
    by_kind: dict[str, list[Outcome]] = {}
    for bug in bugs:
        by_kind.setdefault(bug.kind, []).append(trial(bug, options.checkouts.resolve()))
    every = [outcome for outcomes in by_kind.values() for outcome in outcomes]
    rows = [row(kind, by_kind[kind]) for kind in sorted(by_kind)]
    print("\n" + table(["kind", "found before the fix", "gone after it"], [*rows, row("all", every)]))
    return Outcome.STAYS not in every and every.count(Outcome.GONE) >= TARGET * len(every)


if __name__ == "__main__":
    exit_with(main)
