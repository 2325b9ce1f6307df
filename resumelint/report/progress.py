"""The line that shows how far a long run has got."""

from __future__ import annotations

import time
from collections.abc import Callable

from resumelint.report.console import Console

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_ERASE = "\r\x1b[K"


class ProgressLine:
    """A context that gives the callback for `check`, and takes the line away again when it ends."""

    def __init__(self, console: Console, clock: Callable[[], float] = time.monotonic) -> None:
        self._console, self._clock = console, clock
        self._next_draw = clock() + _QUIET_SECONDS
        self._drawn = False

    def __enter__(self) -> Callable[[int, int], None] | None:
        return self._draw if self._console.is_terminal else None

    def __exit__(self, *exception: object) -> None:
        if self._drawn:
            self._console.write(_ERASE)

    def _draw(self, done: int, total: int) -> None:
        if (now := self._clock()) >= self._next_draw:
            self._console.write(f"{_ERASE}Checking: {done}/{total} files")
            self._next_draw, self._drawn = now + _REDRAW_SECONDS, True


class StageLine:
    """A context that gives the callback for `verify_resume`. Off a terminal, each stage has one line."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._stage, self._next_draw = "", 0.0

    def __enter__(self) -> Callable[[str], None]:
        return self._draw

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            self._console.write(_ERASE)

    def _draw(self, text: str) -> None:
        stage, now = text.partition(":")[0], time.monotonic()
        if self._console.is_terminal and (stage != self._stage or now >= self._next_draw):
            self._console.write(f"{_ERASE}Verifying: {text}")
            self._next_draw = now + _REDRAW_SECONDS
        elif stage != self._stage:
            self._console.write(f"Verifying: {stage}\n")
        self._stage = stage
