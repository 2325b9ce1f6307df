"""The line that counts files on a terminal while a long run is under way."""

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
