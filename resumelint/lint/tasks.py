"""One unit of work: analysing a file, or only making sure that it parses."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from resumelint.config.settings import Settings
from resumelint.errors import ConfigError
from resumelint.project.restores import restores_in
from resumelint.results import FileResult
from resumelint.source.garbage import collect_young
from resumelint.source.stack import on_deep_stack
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Observations, Workspace

Analyser = Callable[[Path, Workspace, Settings], FileResult]
Done = tuple[Observations, FileResult]
_left_garbage = False
"""An analysis is cleared away by the next task, so that the last one, often the only one, costs nothing."""


@dataclass(frozen=True)
class Task:
    path: Path
    settings: Settings
    analyse: bool
    """False for a file that is no entry point, but mentions state and so has to be readable."""


def analyse_file(path: Path, workspace: Workspace, settings: Settings) -> FileResult:
    from resumelint.lint.engine import analyse_file as analyse  # imports libcst

    return analyse(path, workspace, settings)


def preload(analyser: Analyser) -> None:
    """Import the engine once, so that forked workers need not each do it."""
    if analyser is analyse_file:
        importlib.import_module("resumelint.lint.engine")


def perform(task: Task, workspace: Workspace, analyser: Analyser) -> Done:
    """An internal error becomes part of the result. Only a ConfigError, which holds for every file, is raised."""

    def work() -> Done:
        global _left_garbage
        if _left_garbage:
            collect_young()
            workspace.release()
        _left_garbage = task.analyse
        with workspace.recording() as observations:
            return observations, _guarded(task, workspace, analyser)

    return on_deep_stack(work)


def _guarded(task: Task, workspace: Workspace, analyser: Analyser) -> FileResult:
    try:
        if not task.analyse:
            workspace.check_syntax(task.path)
            return FileResult(restores=restores_in(task.path, workspace))
        workspace.parse(task.path)
        return replace(analyser(task.path, workspace, task.settings), restores=restores_in(task.path, workspace))
    except UnreadableError as error:
        return FileResult(unreadable=(error.finding(),))
    except (ConfigError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in libcst's Rust code is no Exception, nor is a plugin's `sys.exit`
        return FileResult(errors=(internal_error(task.path, error),))


def internal_error(path: Path, error: BaseException) -> str:
    import traceback

    *_, (frame, row) = traceback.walk_tb(error.__traceback__)
    place = f"{Path(frame.f_code.co_filename).name}:{row}"
    return f"{path}: internal error: {type(error).__name__}: {error} (at {place})"
