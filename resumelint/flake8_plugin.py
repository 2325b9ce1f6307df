"""The flake8 plugin: the findings of `check` whose main place is in the file that flake8 hands over.

Files share their callers and imports, so all that flake8 was given is checked at once, before it forks its workers.
"""

from __future__ import annotations

import ast
import codecs
import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress

import resumelint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import ClassVar

# flake8 has no other channel for a failure, and an exception would abort its whole run.
_FAILURE = "RSM901 resumelint could not check this file: "
_Line = tuple[int, int, str]


class Plugin:
    """flake8 calls a plugin once for each file only if it asks for `tree`."""

    _options: ClassVar[Namespace | None] = None
    _asked: ClassVar[object] = None
    """The paths that `_ready` is for. A program that uses flake8's API gives new ones with each call."""
    _ready: ClassVar[dict[Path, tuple[bytes, list[_Line]]]] = {}
    """Each file as it was read, and what was found in it."""

    def __init__(self, tree: ast.AST, filename: str, lines: Sequence[str]) -> None:
        self._filename = filename
        self._lines = lines

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        cls._options, cls._asked, cls._ready = options, object(), {}
        if "flake8.api.legacy" not in sys.modules and not getattr(options, "bug_report", False):
            cls._check_all()  # through that API, the paths are not known yet

    def run(self) -> Iterator[tuple[int, int, str, type[Plugin]]]:
        from resumelint.config.options import absolute
        from resumelint.report.console import printable

        try:
            self._check_all()
            found = self._check(absolute(self._filename))
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, resumelint.ConfigError) else f"internal error: {error!r}"
            found = [(1, 0, _FAILURE + cause)]
        for row, column, text in found:
            yield row, column, printable(text), type(self)

    @classmethod
    def _check_all(cls) -> None:
        # After a failure each file is checked alone, which shows the failure on those that it concerns.
        with suppress(Exception, SystemExit):
            if cls._options is None or cls._options.filenames is cls._asked:
                return
            cls._asked, cls._ready = cls._options.filenames, {}
            if len(files := _files_of(cls._options)) > 1:
                from resumelint.lint.linter import Linter
                from resumelint.source.garbage import collecting_seldom
                from resumelint.source.limits import UnreadableError

                jobs = cls._options.jobs
                options = cls._our_options(None if jobs.is_auto else max(1, jobs.n_jobs))
                with collecting_seldom():
                    linter = Linter(files, options, write=False)
                    for path, found in _by_file(linter.lint(linter.workspace)).items():
                        with suppress(UnreadableError):
                            cls._ready[path] = linter.workspace.read_bytes(path), found
                    gc.freeze()  # or flake8's collections would go over our trees again and again

    def _check(self, path: Path) -> list[_Line]:
        data = "".join(self._lines).encode(_declared_encoding(self._lines), errors="backslashreplace")
        read, found = self._ready.pop(path, (None, []))
        # flake8 hands a file over without its byte order mark and with LF.
        if read is not None and read.removeprefix(codecs.BOM_UTF8).splitlines() == data.splitlines():
            return found
        return _by_file(resumelint.check([path], self._our_options(1), sources={path: data})).get(path, [])

    @classmethod
    def _our_options(cls, jobs: int | None) -> resumelint.Options:
        ignore_noqa = bool(cls._options and cls._options.disable_noqa)
        return resumelint.Options(jobs=jobs, force_exclude=True, ignore_noqa=ignore_noqa)


def _files_of(options: Namespace) -> list[str]:
    """The files on disk that flake8 will hand over. None with standard input, which may stand in for one of them."""
    from flake8.discover_files import expand_paths  # type: ignore[import-untyped]

    found = list(
        expand_paths(
            paths=options.filenames,
            stdin_display_name=options.stdin_display_name,
            filename_patterns=options.filename,
            exclude=(*options.exclude, *options.extend_exclude),
        )
    )
    return [] if "-" in found else list(filter(os.path.isfile, found))


def _by_file(report: resumelint.Report) -> dict[Path, list[_Line]]:
    """An error is shown on the file that it names, or else on the first."""
    lines: dict[Path, list[_Line]] = {path: [] for path in report.files}
    by_target = {os.path.realpath(path): found for path, found in lines.items()}
    for finding in report.findings:
        start, found = finding.location.start, by_target.get(os.path.realpath(finding.location.path), [])
        found.append((start.row, start.column - 1, f"{finding.code} {finding.message}"))
    for error in report.errors:
        path = next((path for path in lines if error.startswith(f"{path}:")), report.files[0])
        lines[path].append((1, 0, _FAILURE + error))
    return lines


def _declared_encoding(lines: Sequence[str]) -> str:
    """flake8 has decoded the lines, but a coding line still says how the bytes are to be read."""
    import tokenize

    try:
        return tokenize.detect_encoding((line.encode(errors="replace") for line in lines).__next__)[0]
    except SyntaxError:
        return "utf-8"
