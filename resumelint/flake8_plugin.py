"""The flake8 plugin: the findings of `check` whose main place is in the file that flake8 hands over."""

from __future__ import annotations

import ast
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence

import resumelint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from resumelint.lint.memory import Sweep

# flake8 has no other channel for a failure, and an exception would abort its whole run.
_FAILURE_CODE = "RSM901"


class Plugin:
    """flake8 calls a plugin once for each file only if it asks for `tree`."""

    _ignore_noqa = False
    _sweep: Sweep | None = None

    def __init__(self, tree: ast.AST, filename: str, lines: Sequence[str]) -> None:
        self._filename = filename
        self._lines = lines

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        cls._ignore_noqa = options.disable_noqa
        cls._sweep = None

    def run(self) -> Iterator[tuple[int, int, str, type[Plugin]]]:
        from resumelint.report.console import printable

        try:
            found = list(self._check())
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, resumelint.ConfigError) else f"internal error: {error!r}"
            found = [(1, 0, f"{_FAILURE_CODE} resumelint could not check this file: {cause}")]
        for row, column, text in found:
            yield row, column, printable(text), type(self)

    def _check(self) -> Iterator[tuple[int, int, str]]:
        from resumelint.config.options import absolute
        from resumelint.lint.memory import Sweep
        from resumelint.source.garbage import freezing_survivors

        path = absolute(self._filename)
        # flake8 has its own pool of processes, and they may not start others.
        options = resumelint.Options(jobs=1, force_exclude=True, ignore_noqa=self._ignore_noqa)
        data = "".join(self._lines).encode(_declared_encoding(self._lines), errors="backslashreplace")
        sweep = Plugin._sweep = Plugin._sweep or Sweep()
        with sweep.at(path), freezing_survivors():
            report = resumelint.check([path], options, sources={path: data})
        for finding in report.findings:
            if os.path.realpath(finding.location.path) == os.path.realpath(path):
                start = finding.location.start
                yield start.row, start.column - 1, f"{finding.code} {finding.message}"
        for error in report.errors:
            yield 1, 0, f"{_FAILURE_CODE} resumelint could not check this file: {error}"


def _declared_encoding(lines: Sequence[str]) -> str:
    """flake8 has decoded the lines, but a coding line still says how the bytes are to be read."""
    import tokenize

    try:
        return tokenize.detect_encoding((line.encode(errors="replace") for line in lines).__next__)[0]
    except SyntaxError:
        return "utf-8"
