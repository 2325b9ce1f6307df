"""Accepting the findings that a project has today, with comments or with a baseline."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from resumelint.config.catalogue import UNREADABLE_FILE, UNUSED_NOQA
from resumelint.edits.write import write
from resumelint.findings import Finding
from resumelint.lint import baseline
from resumelint.lint.linter import Linter, Progress, Report
from resumelint.lint.suppressions import noqa_edits
from resumelint.source.layout import Layouts


def add_noqa(linter: Linter, progress: Progress | None) -> tuple[int, Report]:
    """Put a `noqa` comment on each finding in the named files. Returns how many it silenced, and what is left."""
    report = linter.lint(linter.workspace, progress)
    by_file: dict[Path, list[Finding]] = {}
    for finding in report.findings:
        if finding.code not in (UNREADABLE_FILE, UNUSED_NOQA) and linter.is_named(finding.location.path):
            by_file.setdefault(finding.location.path, []).append(finding)

    layouts = Layouts(linter.workspace)
    silenced: set[Finding] = set()
    failures: list[str] = []
    for path, findings in by_file.items():
        if layout := layouts.of(path):
            change = layout.source.data, layout.source.apply(noqa_edits(layout, findings))
            failure = write({path: change}, [frozenset({path})])
            failures += failure
            silenced.update(() if failure else findings)
    left = tuple(finding for finding in report.findings if finding not in silenced)
    return len(silenced), replace(report, findings=left, errors=(*report.errors, *failures))


def write_baseline(linter: Linter, path: Path, progress: Progress | None) -> tuple[int, Report]:
    """Record every finding in `path`. Returns how many entries it holds, and the findings, which are now accepted.

    The entries of files and rules that this run did not check are kept.
    """
    # Loading also refuses to write over a file that is not a baseline.
    old = baseline.load(path) if os.path.exists(path) and os.path.getsize(path) else []
    report = linter.lint(linter.workspace, progress)
    kept = [entry for entry in old if os.path.exists(entry.file) and not _was_checked(entry, linter, report)]
    layouts = Layouts(linter.workspace)
    current = [baseline.entry_for(finding, layouts) for finding in report.findings]
    already = baseline.accepted(kept, current)
    entries = kept + [entry for index, entry in enumerate(current) if index not in already]
    baseline.save(path, entries)
    return len(entries), report


def _was_checked(entry: baseline.Entry, linter: Linter, report: Report) -> bool:
    if report.errors or not linter.is_named(entry.file):
        return False
    return entry.code in linter.settings_for(entry.file).enabled
