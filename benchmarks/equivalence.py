"""Check that neither the cache nor the choice of files by their summaries changes a finding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

from benchmarks.commands import BenchmarkError, exit_with, table
from benchmarks.corpus import Project, chosen_projects, project_parser
from benchmarks.linter import lint
from benchmarks.scratch import scratch_copy
from resumelint.config.catalogue import all_rules
from resumelint.config.settings import Settings
from resumelint.findings import Finding
from resumelint.lint import runner
from resumelint.project.discovery import discover


def differences(expected: Iterable[Hashable], actual: Iterable[Hashable]) -> list[str]:
    wanted, got = Counter(expected), Counter(actual)
    return [f"lost {item}" for item in wanted - got] + [f"gained {item}" for item in got - wanted]


def analyse(folder: Path, surveyed: bool) -> tuple[Finding, ...]:
    """The command line has no switch for analysing every file, so this goes to the runner."""
    settings = Settings(codes=frozenset(all_rules()))
    files = discover([folder], lambda _: settings, force_exclude=False).files
    outcome = runner.run(files, lambda _: settings, cache=False, surveyed=surveyed)
    if outcome.errors:
        raise BenchmarkError("\n".join(outcome.errors))
    return outcome.findings


def compare(project: Project) -> tuple[int, dict[str, list[str]]]:
    """The number of findings, and what each other way of running changes."""
    with scratch_copy(project.folder) as scratch:
        folder = scratch.folder
        expected = lint(folder, "--strict", "--no-cache", ".")
        return len(expected), {
            "empty cache": differences(expected, lint(folder, "--strict", ".")),
            "warm cache": differences(expected, lint(folder, "--strict", ".")),
            "every file analysed": differences(analyse(folder, surveyed=True), analyse(folder, surveyed=False)),
        }


def main() -> bool:
    results = {project.name: compare(project) for project in chosen_projects(project_parser(__doc__).parse_args())}
    changes = [
        f"{name}, {way}: {line}" for name, (_, ways) in results.items() for way, lines in ways.items() for line in lines
    ]
    for change in changes:
        print(change)
    rows = [
        (name, count, *("differs" if lines else "same" for lines in ways.values()))
        for name, (count, ways) in results.items()
    ]
    print(table(["project", "findings", "empty cache", "warm cache", "every file analysed"], rows))
    return not changes


if __name__ == "__main__":
    exit_with(main)
