"""Summarising many named files in workers, ahead of the plan, which would do it one file after another."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from resumelint.config.settings import SettingsFor
from resumelint.lint.memory import Surveys
from resumelint.lint.schedule import processors
from resumelint.project.summaries import Portable, Summaries, is_kept
from resumelint.source.stack import on_deep_stack

_FILES_PER_WORKER = 60
"""With fewer, a worker costs more than it saves."""
_FILES_PER_BATCH = 20


def summarise_ahead(files: Sequence[Path], settings_for: SettingsFor, surveys: Surveys, jobs: int | None) -> None:
    """It only saves time: the plan summarises whatever was not done here."""
    fresh = [path for path in files if not is_kept(path)]
    count = min(jobs or processors(), len(fresh) // _FILES_PER_WORKER)
    if count < 2:
        return
    from resumelint.lint.workers import in_forks

    work = [(path, surveys[settings_for(path)]) for path in fresh]
    batches = [work[start : start + _FILES_PER_BATCH] for start in range(0, len(work), _FILES_PER_BATCH)]

    def summarise(batch: int) -> list[Portable | None]:
        return on_deep_stack(lambda: [_portable(survey.summaries, path) for path, survey in batches[batch]])

    def deliver(batch: int, made: list[Portable | None]) -> None:
        for (path, survey), each in zip(batches[batch], made, strict=True):
            if each:
                survey.adopt(path, each)

    in_forks(summarise, len(batches), surveys.workspace, count, deliver)


def _portable(summaries: Summaries, path: Path) -> Portable | None:
    with suppress(Exception):  # the plan meets it again, and reports it
        return summaries.portable(path)
    return None
