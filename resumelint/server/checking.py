"""One check of all the open buffers. It runs off the event loop, and sends nothing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from resumelint.config.catalogue import RuleInfo
from resumelint.config.finder import SettingsFinder
from resumelint.config.options import Options
from resumelint.errors import ConfigError
from resumelint.findings import Finding, Location
from resumelint.lint.api import check
from resumelint.lint.linter import Progress
from resumelint.lint.registry import plugin_rules
from resumelint.project.root import is_install_folder
from resumelint.results import RunSummary
from resumelint.server.documents import Snapshot

OPTIONS = Options(force_exclude=True, jobs=1)
"""An editor opens excluded files too. One job, because a process with threads cannot safely fork."""


@dataclass(frozen=True)
class Mark:
    """A finding, and one place where the editor shows it."""

    finding: Finding
    location: Location

    @property
    def is_pointer(self) -> bool:
        """The finding itself stands in a file that is not open, where it would be overlooked."""
        return self.location != self.finding.location


@dataclass
class Checked:
    """What was found in one snapshot. Marks and loops are listed by the URI of their file."""

    snapshot: Snapshot
    marks: dict[str, list[Mark]] = field(default_factory=dict)
    loops: dict[str, list[RunSummary]] = field(default_factory=dict)
    rules: dict[str, RuleInfo] = field(default_factory=dict)
    """Those that found something."""
    problems: list[str] = field(default_factory=list)
    """What is wrong with the settings."""
    errors: list[str] = field(default_factory=list)
    """Internal errors, and plugins that raised."""


def check_buffers(snapshot: Snapshot, progress: Progress) -> Checked:
    """`progress` may raise, to give the work up."""
    checked = Checked(snapshot)
    paths = [path for path in snapshot.sources if not any(map(is_install_folder, path.parents))]
    try:
        if paths:
            _add(checked, paths, progress)
    except ConfigError:
        # One project's settings must not silence another's files.
        for path in paths:
            try:
                _add(checked, [path], progress)
            except ConfigError as error:
                checked.problems.append(str(error))
    return checked


def _add(checked: Checked, paths: list[Path], progress: Progress) -> None:
    snapshot = checked.snapshot
    report = check(paths, OPTIONS, sources=snapshot.sources, progress=progress)
    checked.problems += report.warnings
    checked.errors += report.errors
    finder = SettingsFinder(OPTIONS, plugin_rules)
    for finding in report.findings:
        rules = finder.for_file(finding.location.path).rules
        if finding.code in rules.keys:
            checked.rules[finding.code] = rules.info(finding.code)
        for edit in finding.fix.edits if finding.fix else ():
            snapshot[edit.location.path]  # read now, while it is the text that the edit was made for
        for mark in _marks(finding, snapshot):
            marks = checked.marks.setdefault(snapshot[mark.location.path].uri, [])
            marks += [] if mark in marks else [mark]
    for run in report.runs:
        loops = checked.loops.setdefault(snapshot[run.location.path].uri, [])
        if run.has_loop and all(run.location != other.location for other in loops):
            loops.append(run)


def _marks(finding: Finding, snapshot: Snapshot) -> Iterator[Mark]:
    if finding.location.cell is None:
        yield Mark(finding, finding.location)
    if snapshot[finding.location.path].uri not in snapshot.buffers:
        first: dict[str, Location] = {}
        for related in sorted(finding.related, key=lambda related: related.incidental):
            first.setdefault(snapshot[related.location.path].uri, related.location)
        yield from (Mark(finding, location) for uri, location in first.items() if uri in snapshot.buffers)
