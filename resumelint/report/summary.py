"""The closing lines of a run: what was checked, what was found, and what can be fixed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from resumelint.config.catalogue import NOT_FOLLOWED, OUT_OF_BUDGET
from resumelint.findings import Finding
from resumelint.lint.api import FixReport
from resumelint.lint.linter import Report
from resumelint.report.console import place, printable, relative

DRAWS_NOTE = "a given seed may give other random draws after this fix"
_MOST_NAMED = 3
_LONGEST_NAME = 40


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some(items: list[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def shortened(name: str, longest: int) -> str:
    """The end of a dotted name says the most."""
    return name if len(name) <= longest else f"...{name[3 - longest :].lstrip('.')}"


def is_fixable(finding: Finding, unsafe: bool) -> bool:
    return finding.fix is not None and (unsafe or finding.fix.applicability == "safe")


def of_runs(report: Report) -> str:
    """So that silence about a trainer that was never seen is not taken for a clean bill."""
    files = f"Checked {count(len(report.files), 'file')}"
    runs = [run for run in report.runs if run.has_loop]
    pairs = len(report.runs) - len(runs)
    alone = f"; {count(pairs, 'checkpoint')} judged without a loop" if pairs else ""
    if not runs:
        return f"{files}: no training run{alone}."
    resuming = sum(run.resumes for run in runs)
    verb = "resumes" if resuming == 1 else "resume"
    return f"{files}: {count(len(runs), 'training run')}, of which {resuming} {verb}{alone}."


def of_coverage(report: Report) -> Iterator[str]:
    """How much state was followed, what was not, and which code was left unchecked."""
    rows = [(run, row) for run in report.runs for row in run.state]
    lost: dict[str, list[str]] = {}
    for run, row in sorted(rows, key=lambda each: not each[0].resumes):
        if not row.followed:
            where = place(row.note_at or row.built or run.location, column=False)
            name = shortened(row.name, _LONGEST_NAME)
            lost.setdefault(f"{row.note.removesuffix(', not followed')}, {where}", []).append(f"`{name}`")
    if rows:
        followed = sum(row.followed for _, row in rows)
        share = f"Followed {followed} of {count(len(rows), 'piece')} of state"
        named = [f"{some(names)} ({reason})" for reason, names in list(lost.items())[:_MOST_NAMED]]
        more = sum(map(len, list(lost.values())[_MOST_NAMED:]))
        named += [f"{more} more (see --inventory)"] if more else []
        yield printable(f"{share}. Not followed: {'; '.join(named)}." if lost else f"{share}.")
    unchecked = [
        f"{words} {some(places)}"
        for code, words in (
            (OUT_OF_BUDGET, "the analysis ran out of budget at"),
            (NOT_FOLLOWED, "no run was found round the restore at"),
        )
        if (places := [place(each.location, column=False) for each in report.unchecked if each.code == code])
    ]
    if unchecked:
        yield f"Not checked: {'; '.join(unchecked)}."


def of_check(report: Report, unsafe: bool) -> list[str]:
    lines = [of_runs(report), *of_coverage(report)]
    if isinstance(report, FixReport):
        lines += of_fixes(report)
    errors = sum(finding.severity == "error" for finding in report.findings)
    tally = [count(n, noun) for n, noun in ((errors, "error"), (len(report.findings) - errors, "warning")) if n]
    found = f"Found {' and '.join(tally)}" if tally else "No findings"
    if isinstance(report, FixReport) and report.fixed:
        found = f"{' and '.join(tally)} left" if tally else "No findings left"
    lines.append(f"{found} ({report.baselined} more in the baseline)." if report.baselined else f"{found}.")
    # After --fix, a fix that is still on offer is one that a note has explained.
    if not isinstance(report, FixReport):
        lines += _offer(report, unsafe)
    return lines + _unsafe_offer(report.findings, unsafe)


def of_fixes(report: FixReport) -> list[str]:
    fixed = f"Fixed {count(len(report.fixed), 'finding')} in {count(len(report.changes), 'file')}."
    return [fixed] if report.fixed else []


def of_diff(report: FixReport, unsafe: bool) -> list[str]:
    fixed = f"Would fix {count(len(report.fixed), 'finding')} in {count(len(report.changes), 'file')}"
    return [
        *of_coverage(report),
        f"{fixed}, and leave {len(report.findings)}.",
        *_unsafe_offer(report.findings, unsafe),
    ]


def fix_notes(report: FixReport) -> list[str]:
    draws = [
        f"{relative(finding.location.path)}: {finding.code}: {DRAWS_NOTE}"
        for finding in report.fixed
        if finding.fix and finding.fix.changes_draws
    ]
    here = re.compile(rf"(?<!\S){re.escape(os.path.join(os.getcwd(), ''))}")
    return list(dict.fromkeys([*(here.sub("", note) for note in report.notes), *draws]))


def _offer(report: Report, unsafe: bool) -> Iterator[str]:
    if fixes := [finding.fix for finding in report.findings if finding.fix and is_fixable(finding, unsafe)]:
        yield f"[*] {len(fixes)} fixable with --fix{' --unsafe-fixes' if unsafe else ''}."
    if others := {edit.location.path for fix in fixes for edit in fix.edits} - set(report.files):
        checked = set(map(os.path.realpath, report.files))
        if names := sorted(relative(path) for path in others if os.path.realpath(path) not in checked):
            yield printable(f"Only checked files are fixed, so name {some(names)} too.")


def _unsafe_offer(findings: Iterable[Finding], unsafe: bool) -> list[str]:
    hidden = sum(is_fixable(finding, True) and not is_fixable(finding, unsafe) for finding in findings)
    return [f"{hidden} fixable only with --fix --unsafe-fixes."] if hidden else []
