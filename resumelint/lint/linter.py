"""Runs the analysis on the named paths, and keeps what the configuration, the comments and the baseline let through."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from resumelint.config.catalogue import UNREADABLE_FILE, UNUSED_NOQA, modelled_libraries
from resumelint.config.finder import SettingsFinder
from resumelint.config.options import Options, StrPath, absolute
from resumelint.config.settings import Settings
from resumelint.edits.journal import recover
from resumelint.errors import nearest
from resumelint.findings import Finding
from resumelint.lint import runner
from resumelint.lint.registry import plugin_rules
from resumelint.project.discovery import discover, is_excluded
from resumelint.results import RunSummary
from resumelint.source.workspace import Workspace

if TYPE_CHECKING:
    from resumelint.lint.baseline import Entry

Progress = Callable[[int, int], None]
"""Is told how many files are done, and how many there are."""


@dataclass(frozen=True)
class Report:
    """What checking some paths found."""

    findings: tuple[Finding, ...]
    """In order of file and place, without those that are suppressed or in the baseline."""
    runs: tuple[RunSummary, ...]
    """What was understood of each training run."""
    errors: tuple[str, ...]
    """Internal errors, plugins that raised, and files that could not be written."""
    files: tuple[Path, ...]
    """The files that were checked."""
    baselined: int
    """How many findings the baseline accepted."""
    unchecked: tuple[Finding, ...] = field(default=(), kw_only=True)
    """Each spent budget (RSM904) and each restore outside any run (RSM903), whether or not those rules are on."""
    warnings: tuple[str, ...] = field(default=(), kw_only=True)
    """Settings that have no effect, and what became of an interrupted fix."""


class Linter:
    """The files that some paths stand for, with their settings. Raises ConfigError or FileNotFoundError."""

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        options: Options,
        sources: Mapping[Path, bytes] | None = None,
        write: bool = True,
    ) -> None:
        self.options = options
        self.finder = SettingsFinder(options, plugin_rules)
        self.settings_for = self.finder.for_file
        self.workspace = Workspace({absolute(path): data for path, data in (sources or {}).items()})
        named = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
        self.files, self._problems = self._discover(named)
        # Read all the settings now, so that a fault in them stops the run before it starts.
        in_use = {settings.file: settings for settings in map(self.settings_for, self.files)}.values()
        self.finder.require_given_rules()
        warnings = [warning for settings in in_use for warning in _model_warnings(settings)]
        self._baseline = cache(_load_baseline)
        for settings in in_use:
            if settings.baseline:
                self._baseline(settings.baseline)
        self._warnings = (*dict.fromkeys(warnings), *(() if sources else recover(self.files, write)))

    def lint(self, workspace: Workspace, progress: Progress | None = None) -> Report:
        outcome = runner.run(
            self.files,
            self.settings_for,
            workspace=workspace,
            jobs=self.options.jobs,
            cache=not self.options.no_cache,
            progress=progress,
        )
        found = [*self._problems, *outcome.findings]
        # Where the analysis failed, a comment may only seem unused.
        audited = [] if outcome.errors else self._audited(found)
        new, baselined = self._sift(found, audited, workspace) if found or audited else ([], 0)
        return Report(
            tuple(new),
            outcome.runs,
            outcome.errors,
            tuple(self.files),
            baselined,
            unchecked=outcome.unchecked,
            warnings=self._warnings,
        )

    def is_named(self, path: Path) -> bool:
        """Whether the file is one of those being checked. No other is ever written."""
        return os.path.realpath(path) in self._real_files

    @cached_property
    def _real_files(self) -> frozenset[str]:
        return frozenset(map(os.path.realpath, self.files))

    def _discover(self, named: Sequence[Path]) -> tuple[list[Path], list[Finding]]:
        settings_for, force = self.settings_for, self.options.force_exclude
        unsaved = [path for path in map(absolute, named) if path in self.workspace.overlay]
        on_disk = discover([path for path in named if absolute(path) not in unsaved], settings_for, force)
        kept = [path for path in unsaved if not (force and is_excluded(path, settings_for))]
        return list(dict.fromkeys([*on_disk.files, *kept])), on_disk.problems

    def _sift(self, found: list[Finding], audited: list[Path], workspace: Workspace) -> tuple[list[Finding], int]:
        """The findings to report, and how many more the baseline accepts."""
        from resumelint.lint import baseline
        from resumelint.lint.suppressions import unsuppressed
        from resumelint.source.layout import Layouts

        layouts = Layouts(workspace)
        if not self.options.ignore_noqa:
            found = unsuppressed(found, {path: self.settings_for(path).rules for path in audited}, layouts)
        enabled = sorted(filter(self._is_enabled, found), key=_place)
        new = []
        for file, group in groupby(enabled, lambda finding: self.settings_for(finding.location.path).baseline):
            new += baseline.not_accepted(self._baseline(file) if file else (), list(group), layouts)
        return new, len(enabled) - len(new)

    def _audited(self, findings: Sequence[Finding]) -> list[Path]:
        """The files in which unused suppressions are looked for."""
        unreadable = {finding.location.path for finding in findings if finding.code == UNREADABLE_FILE}
        return [
            path for path in self.files if UNUSED_NOQA in self.settings_for(path).enabled and path not in unreadable
        ]

    def _is_enabled(self, finding: Finding) -> bool:
        return self.settings_for(finding.location.path).reports(finding.code, finding.location.path)


def _load_baseline(file: Path) -> Sequence[Entry]:
    from resumelint.lint import baseline  # most runs have neither a baseline nor a finding

    return baseline.load(file)


def _model_warnings(settings: Settings) -> list[str]:
    """Loads the model files, and warns of each library in `versions` whose release no model can ask for."""
    names = [name for name, _ in settings.versions if name not in modelled_libraries()]
    if not (names or settings.model_files):
        return []
    from resumelint.libraries.models import load_models

    known = load_models(settings.model_files).libraries()
    unknown = (f"`{name}`{nearest(name, known)}" for name in names if name not in known)
    return [f"{settings.file}: `versions`: no model knows the releases of {each}" for each in unknown]


def _place(finding: Finding) -> tuple[Path, int, int, int, str]:
    location = finding.location
    return location.path, location.cell or 0, location.start.row, location.start.column, finding.code
