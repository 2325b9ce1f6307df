"""`--show-settings` and `--verbose`: what a run was based on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from resumelint import __version__
from resumelint.config.settings import Settings, SettingsFor
from resumelint.lint.linter import Report
from resumelint.report.console import place, printable


def as_text(path: Path, settings: Settings) -> Iterator[str]:
    yield f"Resolved settings for: {_quoted(path)}"
    if settings.file:
        yield f"Settings path: {_quoted(settings.file)}"
    yield ""
    rules = (key for code, key in settings.rules.keys.items() if settings.reports(code, path))
    yield from _list("rules", (f"{key.name} ({key.code})" for key in rules))
    ignores = settings.per_file_ignores.items()
    yield from _list(
        "per-file-ignores", (f"{_quoted(pattern)}: {' '.join(sorted(codes))}" for pattern, codes in ignores)
    )
    yield from _list("exclude", map(_quoted, settings.exclude))
    yield f"baseline = {_quoted(settings.baseline) if settings.baseline else 'none'}"
    yield from _list("source-roots", map(_quoted, settings.source_roots))
    yield from _list("versions", (_quoted(f"{name}=={release}") for name, release in settings.versions))
    yield from _list("model-files", map(_quoted, settings.model_files))
    yield from _list("plugins", map(_quoted, settings.plugins))


def as_log(report: Report, settings_for: SettingsFor) -> Iterator[str]:
    yield f"debug: resumelint {__version__}"
    for path in report.files:
        file = settings_for(path).file
        yield printable(f"debug: checked {path} with {file or 'the default settings'}")
    for run in report.runs:
        kind = "training run" if run.has_loop else "checkpoint without a loop"
        yield f"debug: {kind} at {place(run.location, column=False)} {'resumes' if run.resumes else 'does not resume'}"


def _list(key: str, items: Iterable[str]) -> list[str]:
    rows = [f"    {item}," for item in items]
    return [f"{key} = [", *rows, "]"] if rows else [f"{key} = []"]


def _quoted(value: object) -> str:
    return f'"{printable(str(value))}"'
