"""Calling a function on a stack that is deep enough for any tree within the limits."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

_T = TypeVar("_T")
_STACK_BYTES = (255 << 20, 64 << 20)
"""Address space, of which only the part in use takes memory. Windows refuses 256 MiB, and `ulimit -v` may too."""
_BYTES_PER_CALL = 8 << 10
_POLL_SECONDS = 0.2
_THREAD_NAME = "resumelint-deep-stack"


def on_deep_stack(function: Callable[[], _T]) -> _T:
    """The calling thread only waits, so Ctrl-C reaches it at once, and it then stops the other."""
    if threading.current_thread().name == _THREAD_NAME:
        return function()
    returned: list[_T] = []
    raised: list[BaseException] = []
    finished = threading.Event()

    def work() -> None:
        try:
            returned.append(function())
        except BaseException as error:
            raised.append(error)
        finally:
            finished.set()

    limit = sys.getrecursionlimit()
    thread = None
    try:
        for size in _STACK_BYTES:
            sys.setrecursionlimit(max(limit, size // _BYTES_PER_CALL))
            thread = threading.Thread(target=work, name=_THREAD_NAME, daemon=True)
            if _start(thread, size):
                break
        else:
            sys.setrecursionlimit(limit)
            work()
        while not finished.wait(_POLL_SECONDS):
            pass
    finally:
        if thread is not None and thread.is_alive():
            if not finished.is_set():
                _interrupt(thread)
            thread.join(1)
        # Lowering the limit under a thread that is deeper than it would abort the process.
        if thread is None or not thread.is_alive():
            sys.setrecursionlimit(limit)
    if raised:
        raise raised[0]
    return returned[0]


def _start(thread: threading.Thread, size: int) -> bool:
    usual = threading.stack_size()
    try:
        threading.stack_size(size)
        thread.start()
    except (RuntimeError, ValueError):
        return False
    finally:
        threading.stack_size(usual)
    return True


def _interrupt(thread: threading.Thread) -> None:
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt))
