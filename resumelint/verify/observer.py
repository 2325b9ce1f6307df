"""Follows one launch to its end: answers the probe, and writes the history."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

from resumelint.verify.history import Contents, History, Save, Step
from resumelint.verify.launch import Launch, Message
from resumelint.verify.outcome import Crash, Frame, Inconclusive
from resumelint.verify.plan import Kill, Plan
from resumelint.verify.scratch import Scratch

_POLL_SECONDS, _QUIET_SECONDS, _MOST_WAITS = 0.1, 1.0, 8
_MOST_WARM_UP = 10
_LAUNCHERS_ERRORS = ("torch.distributed.elastic.", "subprocess.CalledProcessError")
_USE_OUT = "Send its output to {out}, as in `--output-dir {out}`"


class Goal(Protocol):
    """What a launch is for."""

    def watches(self, step: int, history: History) -> bool: ...

    def is_met(self, step: int, history: History, launch: Launch) -> bool:
        """Whether the launch can be killed before `step`."""


class Observer:
    def __init__(
        self, scratch: Scratch, plan: Plan, goal: Goal, kill: Kill | None, progress: Callable[[int], None]
    ) -> None:
        """`kill` is what the launch starts from, if it is a restart."""
        self._scratch, self._plan, self._goal, self._progress = scratch, plan, goal, progress
        start = kill.saved_at if kill else 0
        self.history = History(start, last=start)
        self._checkpoint = kill.save.main_file() if kill else None
        self._loads: set[tuple[int, str]] = set()
        self._counts: dict[int, int] = {}
        self._data_pass: int | None = None
        self._written: set[Path] = set()
        self._original = cache(lambda file: str(scratch.original(file)))
        self._waits = 0
        self._held: int | None = None
        """The step whose save is being waited for."""
        self._is_over = False

    def follow(self, launch: Launch, seconds: float) -> History:
        self._launch, history = launch, self.history
        self._deadline = time.monotonic() + seconds
        while not self._is_over and not history.timed_out:
            status = launch.status
            if message := launch.receive(_POLL_SECONDS):
                self._handle(message)
            elif status is not None:
                history.status = status
                break
            elif not history.times:
                launch.require_probe()
            history.timed_out = time.monotonic() > self._deadline
        if history.timed_out:
            times = list(history.times.values())
            longest = max((later - earlier for earlier, later in pairwise(times)), default=0.0)
            history.hung = not times or time.monotonic() - times[-1] > max(3 * longest, seconds / 10)
        history.output = launch.output()
        # gloo's threads now and then abort a process on its way out, after all its work is done.
        history.aborted = not history.crash and "terminate called without an active exception" in launch.output(200)
        history.saves = {step: save for step, save in history.saves.items() if save.captured and save.files}
        return history

    def _handle(self, message: Message) -> None:
        fields = {key: value for key, value in message.fields.items() if key not in ("event", "waits")}
        answer = getattr(self, f"_on_{message.fields['event']}")(**fields)
        if not self._is_over:
            message.answer(bool(answer))

    def _on_step(self, rank: int, data_pass: int | None) -> bool:
        history = self.history
        step = self._counts[rank] = self._counts.get(rank, history.start) + 1
        if rank == min(self._counts) and data_pass != self._data_pass:
            if self._data_pass is not None:
                self._plan.begins_epoch(step)
            self._plan.has_epochs, self._data_pass = True, data_pass
        save = history.saves.get(step - 1)
        if step == min(self._counts.values()) and step > history.last:  # the last rank to get here
            history.last, history.times[step] = step, time.monotonic()
            self._progress(step)
            if save and save.captured and step - 1 > history.start:
                self._finish(step - 1, save)
            self._is_over = self._goal.is_met(step, history, self._launch)
        has_saved = bool(save and save.captured and (save.files or save.training_state))
        return has_saved or self._plan.watches(step) or self._goal.watches(step, history)

    def _finish(self, step: int, save: Save) -> None:
        if (save.background or (save.training_state and not save.files)) and self._waits < _MOST_WAITS:
            self._waits, self._held = self._waits + 1, step
            self._wait_for_quiet(save)
            self._held = None
        elif save.background:
            return
        save.files = {path: each for path, each in save.files.items() if self._scratch.holds(path)}
        kept = {path: each for path, each in save.files.items() if path.exists()}
        if save.files:
            self._plan.has_saved(step, Save(kept or save.files, True, save.training_state))

    def _wait_for_quiet(self, save: Save) -> None:
        """Hold the step until a save in the background has stopped writing."""
        sizes = None
        while time.monotonic() < self._deadline:
            if message := self._launch.receive(_QUIET_SECONDS):
                self._handle(message)
            elif sizes == (sizes := [path.stat().st_size for path in save.files if path.exists()]):
                return

    def _on_record(self, rank: int, record: dict[str, Any]) -> None:
        for variable in record.get("variables", {}).values():
            variable[1] = self._original(variable[1])
        self.history.steps.setdefault(rank, {})[self._counts[rank]] = Step(**record)

    def _save(self, rank: int | None) -> tuple[int, Save]:
        step = self._counts.get(rank, self.history.last) if rank is not None else self.history.last
        step = step if self._held is None else self._held
        return step, self.history.saves.setdefault(step, Save())

    def _on_capture(self, rank: int | None, training_state: bool) -> None:
        _, save = self._save(rank)
        save.captured = True
        save.training_state |= training_state

    def _on_write(self, rank: int | None, path: str, contents: Any, background: bool | None = None) -> None:
        file = Path(path)
        self._written.add(file)
        step, save = self._save(rank)
        if background is None and step > self.history.start and self._scratch.holds(file):
            self._plan.begins_write(step, save, file)
        known = save.files.pop(file, Contents())
        save.files[file] = Contents(**contents) if contents else known
        save.background |= bool(background)

    def _on_rename(self, rank: int | None, source: str, target: str) -> None:
        self._written.add(Path(target))
        for save in list(self.history.saves.values())[-2:]:
            save.rename(Path(source), Path(target))

    def _on_read(self, rank: int, path: str) -> None:
        file, history = Path(path), self.history
        is_earlier = self._scratch.holds(file) and not self._scratch.was_there(file) and file not in self._written
        if not is_earlier or not file.is_file():  # a folder is also opened to be removed
            return
        if file not in history.loaded:
            history.loaded.append(file)
        if file == self._checkpoint:
            self._drop_warm_up(rank, "read")

    def _drop_warm_up(self, rank: int, load: str) -> None:
        """Steps before the first load only make an optimizer's state, or warm up the kernels."""
        history = self.history
        if (rank, load) not in self._loads and 0 < self._counts.get(rank, 0) - history.start <= _MOST_WARM_UP:
            self._counts[rank] = history.last = history.start
            history.steps.pop(rank, None)
        self._loads.add((rank, load))

    def _on_restore(self, rank: int, path: str) -> None:
        history = self.history
        if history.start:
            self._drop_warm_up(rank, "restore")
        if not history.start and not history.last and self._scratch.was_there(Path(path)):
            raise Inconclusive(
                f"The command was stopped, as it resumes from {self._scratch.shown(path)}, which was there before. "
                f"{_USE_OUT}, so that it starts afresh."
            )

    def _on_refused(self, verb: str, path: str) -> None:
        raise Inconclusive(f"The command was stopped before it could {verb} {path}. {_USE_OUT}.")

    def _on_sources(self, files: list[str]) -> None:
        self.history.sources.update(map(self._scratch.original, files))

    def _on_crash(self, error: str, frames: list[list[Any]], files: list[str]) -> None:
        """The first counts: those after it are other ranks that lost their peer."""
        if self.history.crash is None and not error.startswith(_LAUNCHERS_ERRORS):
            self._on_sources(files)
            stack = tuple(Frame(self._scratch.original(file), row, code) for file, row, code in frames)
            self.history.crash = Crash(self._scratch.shown(error), stack)
