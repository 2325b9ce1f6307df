"""Takes out the findings that a comment silences or a baseline accepts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from resumelint.findings import Finding
from resumelint.lint import baseline
from resumelint.lint.configs import Configs
from resumelint.lint.suppressions import Suppressions, may_suppress
from resumelint.source.layout import Layouts
from resumelint.source.workspace import Workspace


class Silencer:
    """Serves one state of the files."""

    def __init__(self, workspace: Workspace, configs: Configs) -> None:
        self._configs = configs
        self._layouts = Layouts(workspace)
        self._suppressions: dict[Path, Suppressions | None] = {}

    def unsuppressed(self, findings: Iterable[Finding]) -> list[Finding]:
        return [
            finding
            for finding in findings
            if not ((comments := self._comments(finding.location.path)) and comments.silences(finding))
        ]

    def unused_suppressions(self, files: Iterable[Path]) -> list[Finding]:
        return [
            finding
            for path in files
            if (comments := self._comments(path))
            for finding in comments.unused(self._configs.for_file(path).rules)
        ]

    def not_in_baseline(self, findings: Sequence[Finding]) -> list[Finding]:
        by_file: dict[Path, list[Finding]] = {}
        for finding in findings:
            by_file.setdefault(finding.location.path, []).append(finding)
        new = []
        for path, found in by_file.items():
            known = [entry for entry in self._configs.for_file(path).baseline if entry.file == path]
            current = [baseline.entry_for(finding, self._layouts.of(path)) for finding in found] if known else []
            accepted = baseline.accepted(known, current)
            new += [finding for index, finding in enumerate(found) if index not in accepted]
        return new

    def _comments(self, path: Path) -> Suppressions | None:
        if path not in self._suppressions:
            source = self._layouts.source(path)
            layout = self._layouts.of(path) if source and may_suppress(source) else None
            self._suppressions[path] = Suppressions(layout) if layout else None
        return self._suppressions[path]
