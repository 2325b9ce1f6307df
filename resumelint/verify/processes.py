"""Ends what `verify` started. Run as a script, this is the janitor, which cleans up even if `verify` is killed.

So it imports nothing of resumelint.
"""

from __future__ import annotations

import os
import shutil
import sys
import time
from contextlib import suppress

import psutil

MARK = "RESUMELINT_SCRATCH"
"""Each launch has the scratch folder in this variable, by which a process that left its parent is still known."""


def family(scratch: str, leader: int | None = None) -> list[psutil.Process]:
    """The living processes that carry the mark or are in the session of `leader`, and their descendants."""
    found: set[psutil.Process] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process in found or not process.is_running():
                continue
            if os.getsid(process.pid) == leader or process.environ().get(MARK) == scratch:
                found |= {process, *process.children(recursive=True)}
    return [process for process in found if _is_alive(process)]


def kill(scratch: str, leader: int | None = None) -> None:
    """All are stopped before any is killed, so that none sees another die and saves, or starts it again."""
    deadline = time.monotonic() + 30
    while (members := family(scratch, leader)) and time.monotonic() < deadline:
        for act in (psutil.Process.suspend, psutil.Process.kill):
            for process in members:
                with suppress(psutil.Error):
                    act(process)
        while any(map(_is_alive, members)) and time.monotonic() < deadline:
            time.sleep(0.01)


def remove(folder: str) -> None:
    """Remove a folder, even one that the command made read-only. Links are not followed."""
    for parent, names, _ in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            if not os.path.islink(path):
                os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


if __name__ == "__main__":
    sys.stdin.read()  # ends when `verify` does
    kill(sys.argv[1])
    if sys.argv[2] != "keep":
        remove(sys.argv[1])
