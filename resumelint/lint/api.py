"""`check` and `fix`. The command, the flake8 plugin, the hooks and the codemod are shells over these two."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from resumelint.config.options import Options, StrPath
from resumelint.findings import Finding
from resumelint.lint.linter import Linter, Progress, Report
from resumelint.source.workspace import Workspace


@dataclass(frozen=True)
class FixReport(Report):
    """What repairing some paths did. `findings` are those that are left, placed in the repaired text."""

    fixed: tuple[Finding, ...]
    changes: Mapping[Path, tuple[bytes, bytes]]
    """Each changed file's bytes, before and after."""
    notes: tuple[str, ...]
    """Why a fix was left out or rolled back."""


def check(
    paths: StrPath | Iterable[StrPath] = ".",
    options: Options | None = None,
    *,
    sources: Mapping[Path, bytes] | None = None,
    progress: Progress | None = None,
) -> Report:
    """Check files and folders. `sources` gives files whose content is not, or not yet, on disk.

    Without `sources`, a fix that a killed run left half written is first finished or undone.
    Raises ConfigError for bad settings and FileNotFoundError for a missing path.
    """
    linter = Linter(paths, options or Options(), sources)
    return linter.lint(linter.workspace, progress)


def fix(
    paths: StrPath | Iterable[StrPath] = ".",
    options: Options | None = None,
    *,
    unsafe: bool = False,
    write: bool = True,
    sources: Mapping[Path, bytes] | None = None,
    progress: Progress | None = None,
) -> FixReport:
    """Repair what `check` finds, changing no file outside `paths`. With `write=False`, only work out the changes.

    Raises as `check` does, and ValueError if it is asked to write over files that `sources` stands in for.
    """
    from resumelint.edits.apply import UncheckedError, repair
    from resumelint.edits.write import write as write_files

    if write and sources:
        raise ValueError("`sources` are not on disk, so they need `write=False`")
    linter = Linter(paths, options or Options(), sources, write)
    reports: dict[frozenset[tuple[Path, bytes]], Report] = {}

    def lint(workspace: Workspace) -> Report:
        state = frozenset(workspace.overlay.items())
        if state not in reports:
            reports[state] = linter.lint(workspace, progress)
        return reports[state]

    def findings(workspace: Workspace) -> tuple[Finding, ...]:
        known = lint(linter.workspace).errors
        if error := next((error for error in lint(workspace).errors if error not in known), None):
            raise UncheckedError(error)
        return lint(workspace).findings

    repaired = repair(linter.workspace, findings, linter.is_named, unsafe)
    failures = write_files(repaired.changes, repaired.groups) if write else []
    changes = {path: change for path, change in repaired.changes.items() if not failures or _holds(path, change[1])}
    after = lint(linter.workspace.with_overlay({path: change[1] for path, change in changes.items()}))
    return FixReport(
        findings=after.findings if failures else tuple(repaired.remaining),
        runs=after.runs,
        errors=(*after.errors, *failures),
        files=after.files,
        baselined=after.baselined,
        unchecked=after.unchecked,
        warnings=after.warnings,
        fixed=tuple(finding for finding in repaired.fixed if not failures or _edited(finding) <= changes.keys()),
        changes=changes,
        notes=tuple(repaired.notes),
    )


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.read_bytes() == data
    except OSError:
        return False


def _edited(finding: Finding) -> set[Path]:
    return {edit.location.path for edit in finding.fix.edits} if finding.fix else set()
