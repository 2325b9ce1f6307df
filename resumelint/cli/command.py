"""The `resumelint` command."""

from __future__ import annotations

import gc
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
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
from resumelint.report.console import Console
from resumelint.report.progress import ProgressLine
from resumelint.source.garbage import collecting_seldom
from resumelint.source.workspace import Workspace

CLEAN, FINDINGS, FAILED, INTERRUPTED = 0, 1, 2, 130


@collecting_seldom()
def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _main(argv)
    finally:
        if argv is None:  # the process is ours, and Python would collect every tree on its way out
            gc.freeze()


def _main(argv: Sequence[str] | None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    out, err = Console(sys.stdout), Console(sys.stderr)
    try:
        status = _run(words, out, err)
        if out.failure is None:
            return status
        err.problem("error", f"cannot write the output: {out.failure.strerror}")
    except ConfigError as error:
        err.problem("error", str(error))
    except FileNotFoundError as error:
        err.problem("error", f"{error.filename}: no such file or folder" if error.filename else str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        import traceback

        # Python's own exit status for a crash is 1, which would pass for "findings".
        err.problem("error", "internal error")
        err.lines(traceback.format_exc().splitlines())
    return FAILED


def _run(words: list[str], out: Console, err: Console) -> int:
    if arguments.asks_to_verify(words):
        from resumelint.cli import verify

        return verify.run(words[1:], out, err)
    return _Command(arguments.parse(words), out, err).run()


class _Command:
    """One run of the command. Each mode returns the exit status."""

    def __init__(self, args: Namespace, out: Console, err: Console) -> None:
        self.args, self.out, self.err = args, out, err
        self.options = arguments.options_of(args)
        self.progress = ProgressLine(err)
        self.as_json = args.output_format == "json"
        self.paths: list[Path] = [Path(path) for path in args.paths or ["."]]
        self.sources: dict[Path, bytes] = {}
        if args.stdin:
            self.paths = [absolute(args.stdin_filename or arguments.STDIN)]
            self.sources = {self.paths[0]: sys.stdin.buffer.read()}

    def run(self) -> int:
        args = self.args
        if args.explain is not None or args.list_rules:
            return self._describe_rules()
        if args.add_noqa:
            return self._add_noqa()
        if args.write_baseline is not None:
            return self._write_baseline()
        if args.inventory:
            return self._inventory()
        if args.diff:
            return self._diff()
        if args.fix:
            return self._fix()
        return self._show(self._check(), self.sources, self.out)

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
            self.err.problem("note", note)
        return report

    def _fix(self) -> int:
        report = self._repair(write=not self.args.stdin)
        texts = {**self.sources, **{path: after for path, (_, after) in report.changes.items()}}
        if not self.args.stdin:
            return self._show(report, texts, self.out)
        # As with ruff, the repaired source takes standard output.
        self.out.raw(texts[self.paths[0]])
        return self._show(report, texts, self.err)

    def _diff(self) -> int:
        from resumelint.report import diff

        report = self._repair(write=False)
        diff.show(report.changes, self.out)
        unreadable = self._show_unreadable(report)
        self.err.lines(summary.of_diff(report, self.args.unsafe_fixes))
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
        (self.err if self.as_json else self.out).lines([summary.of_runs(report)])
        return self._finish(report, failing=unreadable)

    def _add_noqa(self) -> int:
        from resumelint.lint import adoption

        with self.progress as progress:
            added, report = adoption.add_noqa(Linter(self.paths, self.options), progress)
        self.err.lines([f"Suppressed {summary.count(added, 'finding')}."])
        return self._show(report, {}, self.out)

    def _write_baseline(self) -> int:
        from resumelint.lint import adoption

        name = self.args.write_baseline
        with self.progress as progress:
            written, report = adoption.write_baseline(Linter(self.paths, self.options), absolute(name), progress)
        self.err.problem("note", f"the baseline {name} now holds {summary.count(written, 'finding')}")
        return self._finish(report, failing=False)

    def _describe_rules(self) -> int:
        from resumelint.report import rules as pages

        rules = SettingsFinder(self.options, plugin_rules).known_rules()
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
        for_people = self.args.output_format in arguments.TEXT_FORMATS
        if report.findings or not for_people:
            self._show_findings(report.findings, Workspace(texts), out)
        (out if for_people else self.err).lines(summary.of_check(report, self.args.unsafe_fixes))
        severities = {"error", self.args.fail_on}
        return self._finish(report, failing=any(finding.severity in severities for finding in report.findings))

    def _show_findings(self, findings: Sequence[Finding], workspace: Workspace, out: Console) -> None:
        from resumelint.report import concise, full, github, json, sarif, statistics

        form, unsafe = self.args.output_format, self.args.unsafe_fixes
        if self.args.statistics and self.as_json:
            out.json(statistics.as_json(findings, unsafe))
        elif self.args.statistics:
            out.lines(statistics.as_text(findings, unsafe, out.paint))
        elif form == "json":
            out.json(json.as_json(findings))
        elif form == "sarif":
            out.json(sarif.as_json(findings, workspace, SettingsFinder(self.options, plugin_rules).for_file))
        elif form == "github":
            out.commands(github.as_commands(findings))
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

    def _finish(self, report: Report, failing: bool) -> int:
        # A hook is handed excluded files at every commit, and has no reason to remark on it.
        if not report.files and not self.options.force_exclude:
            self.err.problem("warning", "no Python files found under the given paths")
        for warning in report.warnings:
            self.err.problem("warning", warning)
        for error in report.errors:
            self.err.problem("error", error)
        if report.errors:
            return FAILED
        return FINDINGS if failing and not self.args.exit_zero else CLEAN
