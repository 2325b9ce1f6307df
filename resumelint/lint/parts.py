"""Checking a vast tree one part at a time, so that memory does not grow with it."""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from pathlib import Path

from resumelint.lint.memory import Surveys
from resumelint.lint.plan import Plan
from resumelint.lint.schedule import Schedule
from resumelint.project import summaries

_FILES_PER_PART = 600


def is_vast(files: Sequence[Path]) -> bool:
    """Their summaries could not all be kept for the next check anyway."""
    return len(files) > summaries.KEPT_FILES


def plan_in_parts(
    files: Sequence[Path],
    plan: Plan,
    schedule: Schedule,
    surveys: Surveys,
    jobs: int | None,
    progress: Callable[[int, int], None] | None,
) -> None:
    """Each part's own entry points are analysed while its summaries are at hand. The schedule keeps the results."""
    for start in range(0, len(files), _FILES_PER_PART):
        part = files[start : start + _FILES_PER_PART]
        plan.add(part, jobs)
        own = frozenset(part)
        schedule.perform([task for task in plan.tasks if task.path in own], jobs, None)
        surveys.forget()
        gc.collect()
        if progress:
            progress(start + len(part), len(files))
