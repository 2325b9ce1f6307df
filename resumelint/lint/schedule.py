"""Getting the result of each task in the cheapest way: from memory, from the cache, here, or in a worker."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from resumelint.config.settings import Settings
from resumelint.lint.cache import Slot, cache_folder
from resumelint.lint.tasks import Analyser, Done, Task, perform, preload
from resumelint.results import FileResult
from resumelint.source.text import UnreadableError, is_notebook
from resumelint.source.workspace import Observations, Question, Workspace

_BYTES_PER_WORKER = 60_000
"""Below this much source to analyse, a worker costs more than it saves."""
_PARSE_ONLY_SHARE = 10
_MAX_JOBS = 16


class Schedule:
    def __init__(
        self,
        workspace: Workspace,
        analyser: Analyser,
        cache: bool,
        key_of: Callable[[Settings], str],
        memory: dict[str, Done],
    ) -> None:
        self._workspace = workspace
        self._analyser = analyser
        self._cache = cache
        self._memory = memory
        self._key_of = key_of
        self._asked: dict[tuple[tuple[Question, str], str], tuple[tuple[Question, str], str]] = {}
        self._disk = Workspace() if workspace.overlay else workspace
        self.observations: Observations = {}
        """All that the results rest on."""

    def perform(
        self, tasks: Sequence[Task], jobs: int | None, progress: Callable[[int, int], None] | None
    ) -> dict[Path, FileResult]:
        results: dict[Path, FileResult] = {}

        def accept(task: Task, done: Done) -> None:
            self.observations.update(done[0])
            results[task.path] = done[1]
            if progress:
                progress(len(results), len(tasks))

        def deliver(task: Task, done: Done) -> None:
            # A worker may have read a file that was being changed. Edits must fit the text that we hold.
            if not self._workspace.agrees_with(done[0]):
                done = perform(task, self._workspace, self._analyser)
            self._keep(task, done)
            accept(task, done)

        for task in tasks:
            if known := self._known(task):
                accept(task, known)
        # Neighbours share the modules that they parse, and the short tasks at the end keep every worker busy.
        pending = sorted((task for task in tasks if task.path not in results), key=lambda task: not task.analyse)
        self._hand_out(pending, jobs, deliver)
        for task in pending:
            if task.path not in results:
                deliver(task, perform(task, self._workspace, self._analyser))
        if len(pending) > 1 and (slot := self._slot(pending[0])):
            slot.prune()
        return results

    def _hand_out(self, tasks: list[Task], jobs: int | None, deliver: Callable[[Task, Done], None]) -> None:
        """Give the tasks to workers if that pays."""
        count = min(jobs or processors(), len(tasks))
        if count > 1 and (count := min(count, sum(map(self._weight, tasks)) // _BYTES_PER_WORKER)) > 1:
            from resumelint.lint import workers

            if any(task.analyse for task in tasks):
                preload(self._analyser)
            workers.perform_all(tasks, self._workspace, self._analyser, count, deliver)

    def _weight(self, task: Task) -> int:
        try:
            # A notebook is mostly outputs. Other files are not decoded yet, as their text would stay in memory.
            workspace, path = self._workspace, task.path
            size = len(workspace.read(path).text if is_notebook(path) else workspace.read_bytes(path))
        except UnreadableError:
            return 0
        return size if task.analyse else size // _PARSE_ONLY_SHARE

    def _known(self, task: Task) -> Done | None:
        done = self._memory.get(self._key(task))
        if done and self._workspace.agrees_with(done[0]):
            return done
        slot = self._slot(task)
        done = slot.load(self._workspace) if slot else None
        if done:
            self._memory[self._key(task)] = done
        return done

    def _keep(self, task: Task, done: Done) -> None:
        if done[1].errors:
            return
        # A worker's answers are copies, and most tasks ask the same.
        self._memory[self._key(task)] = dict(self._asked.setdefault(each, each) for each in done[0].items()), done[1]
        # What rests on text that is not saved would only push out the result for the text that is.
        if (slot := self._slot(task)) and self._disk.agrees_with(done[0]):
            slot.store(*done)

    def _slot(self, task: Task) -> Slot | None:
        folder = cache_folder(self._workspace, task.path, task.settings) if self._cache else None
        return Slot(folder, "file", self._key(task)) if folder else None

    def _key(self, task: Task) -> str:
        return f"{task.path}\0{task.analyse}\0{self._key_of(task.settings)}"


def processors() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MAX_JOBS)
