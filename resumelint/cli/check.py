"""`resumelint [check] [OPTIONS] [PATH...]`"""

from __future__ import annotations

import io
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from resumelint.cli import arguments
from resumelint.config.catalogue import UNREADABLE_FILE, UNUSED_NOQA
from resumelint.config.finder import SettingsFinder
from resumelint.config.options import absolute
from resumelint.errors import ConfigError
from resumelint.findings import Finding
from resumelint.lint import api
from resumelint.lint.linter import Linter, Report
from resumelint.lint.registry import plugin_rules
from resumelint.report import summary
from resumelint.report.console import Console, printable
from resumelint.report.progress import ProgressLine
from resumelint.source.workspace import Workspace

CLEAN, FINDINGS, FAILED = 0, 1, 2
_NO_FILES = "no Python files found under the given paths"


def run(words: Sequence[str], out: Console, err: Console) -> int:
    args = arguments.parse(words)
    for console in (out, err):
        console.use_colour(args.color)
    command = _Command(args, out, err)
    if args.output_file is None:
        return command.run()
    from resumelint.cli import output_file

    output_file.require_free(args.output_file, command.linter)
    # The file is written last, so that a run which cannot start leaves the old report whole.
    text = io.StringIO()
    command.out = command.aside = Console(text)
    command.out.use_colour("never")
    status = command.run()
    output_file.write(args.output_file, text.getvalue())
    return status


class _Command:
    """One run of the command. Each mode returns the exit status."""

    def __init__(self, args: Namespace, out: Console, err: Console) -> None:
        self.args, self.stdout, self.err = args, out, err
        # The report goes `out`, or `aside` where a patch or repaired source takes standard output.
        self.out, self.aside = out, err
        self.options = arguments.options_of(args)
        self.progress = ProgressLine(Console(io.StringIO()) if args.quiet else err)
        self.for_people = args.output_format in arguments.TEXT_FORMATS
        self.as_json = args.output_format == "json"
        self.paths: list[Path] = [Path(path) for path in args.paths or ["."]]
        self.sources: dict[Path, bytes] = {}
        if args.stdin:
            if sys.stdin is None:
                raise ConfigError("standard input is closed")
            self.paths = [absolute(args.stdin_filename or arguments.STDIN)]
            self.sources = {self.paths[0]: sys.stdin.buffer.read()}

    def run(self) -> int:
        args = self.args
        if args.explain is not None or args.list_rules:
            return self._describe_rules()
        if args.show_files:
            return self._show_files()
        if args.show_settings:
            return self._show_settings()
        if args.add_noqa:
            return self._add_noqa()
        if args.write_baseline is not None:
            return self._write_baseline()
        if args.inventory:
            return self._inventory()
        if args.diff:
            return self._diff()
        if args.fix or args.fix_only:
            return self._fix()
        return self._show(self._check(), self.sources, self.out)

    def linter(self) -> Linter:
        """The files and their settings, for a look that changes nothing."""
        return Linter(self.paths, self.options, self.sources, write=False)

    @cached_property
    def _finder(self) -> SettingsFinder:
        return SettingsFinder(self.options, plugin_rules)

    def _check(self) -> Report:
        with self.progress as progress:
            return api.check(self.paths, self.options, sources=self.sources, progress=progress)

    def _repair(self, write: bool) -> api.FixReport:
        with self.progress as progress:
            unsafe = self.args.unsafe_fixes
            report = api.fix(
                self.paths, self.options, unsafe=unsafe, write=write, sources=self.sources, progress=progress
            )
        for note in summary.fix_notes(report):
            self._remark("note", note)
        return report

    def _fix(self) -> int:
        report = self._repair(write=not self.args.stdin)
        texts = {**self.sources, **{path: after for path, (_, after) in report.changes.items()}}
        if self.args.stdin:
            self.stdout.raw(texts[self.paths[0]])
        out = self.aside if self.args.stdin else self.out
        if not self.args.fix_only:
            return self._show(report, texts, out)
        self._show_unreadable(report)
        self._summarise(summary.of_fixes(report), out)
        return self._finish(report, failing=False)

    def _diff(self) -> int:
        from resumelint.report import diff

        report = self._repair(write=False)
        diff.show(report.changes, self.stdout)
        unreadable = self._show_unreadable(report)
        self._summarise(summary.of_diff(report, self.args.unsafe_fixes), self.aside)
        return self._finish(report, failing=bool(report.changes) or unreadable)

    def _inventory(self) -> int:
        from resumelint.report import inventory

        # RSM902 makes every rule run, and the table is to show only those that are on.
        self.options = replace(self.options, ignore=[*self.options.ignore, UNUSED_NOQA])
        report = self._check()
        if self.as_json:
            self.out.json(inventory.as_json(report.runs))
        else:
            self.out.lines(inventory.as_text(report.runs, self.out.paint))
        unreadable = self._show_unreadable(report)
        self._summarise([summary.of_runs(report)], self.out)
        return self._finish(report, failing=unreadable)

    def _add_noqa(self) -> int:
        from resumelint.lint import adoption

        with self.progress as progress:
            added, report = adoption.add_noqa(Linter(self.paths, self.options), progress)
        self._summarise([f"Suppressed {summary.count(added, 'finding')}."], self.err)
        return self._show(report, {}, self.out)

    def _write_baseline(self) -> int:
        from resumelint.lint import adoption

        name = self.args.write_baseline
        with self.progress as progress:
            written, report = adoption.write_baseline(Linter(self.paths, self.options), absolute(name), progress)
        self._remark("note", f"the baseline {name} now holds {summary.count(written, 'finding')}")
        return self._finish(report, failing=False)

    def _show_files(self) -> int:
        files = self.linter().files
        self.out.lines(printable(str(path)) for path in files)
        if not files:
            self._remark("warning", _NO_FILES)
        return CLEAN

    def _show_settings(self) -> int:
        from resumelint.report import settings

        linter = self.linter()
        if not linter.files:
            raise ConfigError(_NO_FILES)
        self.out.lines(settings.as_text(linter.files[0], linter.settings_for(linter.files[0])))
        return CLEAN

    def _describe_rules(self) -> int:
        from resumelint.report import rules as pages

        rules = self._finder.known_rules()
        if self.args.list_rules:
            infos = [rules.info(code) for code in rules.keys]
            document: object = [pages.as_json(info) for info in infos]
            text = pages.listing(infos)
        else:
            info = rules.exactly(self.args.explain, "--explain")
            document, text = pages.as_json(info), pages.page(info).splitlines()
        if self.as_json:
            self.out.json(document)
        else:
            self.out.lines(text)
        return CLEAN

    def _show(self, report: Report, texts: dict[Path, bytes], out: Console) -> int:
        if report.findings or not self.for_people:
            self._show_findings(report.findings, Workspace(texts), out)
        self._summarise(summary.of_check(report, self.args.unsafe_fixes), out)
        severities = {"error", self.args.fail_on}
        return self._finish(report, failing=any(finding.severity in severities for finding in report.findings))

    def _show_findings(self, findings: Sequence[Finding], workspace: Workspace, out: Console) -> None:
        from resumelint.report import concise, full, github, gitlab, json, sarif, statistics

        form, unsafe = self.args.output_format, self.args.unsafe_fixes
        if self.args.statistics and self.as_json:
            out.json(statistics.as_json(findings, unsafe))
        elif self.args.statistics:
            out.lines(statistics.as_text(findings, unsafe, out.paint))
        elif form == "json":
            out.json(json.as_json(findings))
        elif form == "sarif":
            out.json(sarif.as_json(findings, workspace, self._finder.for_file))
        elif form == "github":
            out.commands(github.as_commands(findings))
        elif form == "gitlab":
            out.json(gitlab.as_json(findings, workspace))
        elif form == "junit":
            from resumelint.report import junit

            out.lines(junit.as_xml(findings))
        elif form == "concise":
            out.lines(concise.as_text(findings, unsafe, out.paint))
        else:
            out.lines(full.as_text(findings, workspace, out.paint))

    def _show_unreadable(self, report: Report) -> bool:
        """The modes that list no findings must still say which files they know nothing about."""
        from resumelint.report import concise

        unreadable = [finding for finding in report.findings if finding.code == UNREADABLE_FILE]
        self.err.lines(concise.as_text(unreadable, False, self.err.paint))
        return bool(unreadable)

    def _summarise(self, lines: Iterable[str], out: Console) -> None:
        if not self.args.quiet:
            (out if self.for_people else self.err).lines(lines)

    def _remark(self, kind: str, message: str) -> None:
        if not self.args.quiet:
            self.err.problem(kind, message)

    def _finish(self, report: Report, failing: bool) -> int:
        if self.args.verbose:
            from resumelint.report import settings

            self.err.lines(settings.as_log(report, self._finder.for_file))
        # A hook is handed excluded files at every commit, and has no reason to remark on it.
        if not report.files and not self.options.force_exclude:
            self._remark("warning", _NO_FILES)
        for warning in report.warnings:
            self._remark("warning", warning)
        for error in report.errors:
            self.err.problem("error", error)
        if report.errors:
            return FAILED
        return FINDINGS if failing and not self.args.exit_zero else CLEAN
