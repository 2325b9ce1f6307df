"""The budgets on callers. Each takes a whole walk, and the base class of a framework may have hundreds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from resumelint.config import catalogue
from resumelint.findings import Finding, Location, Position
from resumelint.lint.schedule import Schedule
from resumelint.lint.tasks import Task
from resumelint.results import FileResult

MAX_CALLERS = 32
MAX_UNFINISHED_CALLERS = 2
_FIRST_ROUND = 4


def perform_in_rounds(
    schedule: Schedule,
    tasks: Sequence[Task],
    named: Collection[Path],
    jobs: int | None,
    progress: Callable[[int, int], None] | None,
) -> tuple[dict[Path, FileResult], list[Finding]]:
    """The results, and an RSM904 for each caller that was left out. A named file never is.

    The rounds double in size, and are the same for any number of workers and any state of the cache.
    """
    callers = [task for task in tasks if task.path not in named]
    turn, waiting = [*(task for task in tasks if task.path in named), *callers[:_FIRST_ROUND]], callers[_FIRST_ROUND:]
    results: dict[Path, FileResult] = {}

    def advance(done: int, _: int) -> None:
        if progress:
            progress(len(results) + done, len(tasks))

    while turn:
        results |= schedule.perform(turn, jobs, advance)
        done = [results[task.path] for task in callers if task.path in results]
        if len(done) >= MAX_CALLERS or sum(map(_is_unfinished, done)) >= MAX_UNFINISHED_CALLERS:
            break
        turn, waiting = waiting[: len(done)], waiting[len(done) :]
    places = (Location(task.path, Position(1, 1), Position(1, 1)) for task in waiting)
    return results, [
        catalogue.finding(catalogue.OUT_OF_BUDGET, "default", place, reason="too many callers") for place in places
    ]


def _is_unfinished(result: FileResult) -> bool:
    """No run of it resumes, and one was given up."""
    runs = [(run.summary, run.findings) for run in result.runs if run.summary]
    given_up = any(each.code == catalogue.OUT_OF_BUDGET for _, findings in runs for each in findings)
    return given_up and not any(summary.resumes for summary, _ in runs)
