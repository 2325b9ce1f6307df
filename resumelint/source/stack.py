"""Calling a function on a stack that is deep enough for any tree within the limits."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

_T = TypeVar("_T")
_STACK_BYTES = 255 << 20
"""Address space, of which only the part in use takes memory. Windows refuses 256 MiB."""
_BYTES_PER_CALL = 8 << 10
_FRAME_SLOTS = 1 << 17
_POLL_SECONDS = 0.2
_THREAD_NAME = "resumelint-deep-stack"


def on_deep_stack(function: Callable[[], _T]) -> _T:
    """The calling thread only waits, so Ctrl-C reaches it at once, and it then stops the other.

    An executor would not do: it cannot stop its thread, and Python would wait for that thread at exit.
    """
    if threading.current_thread().name == _THREAD_NAME:
        return function()
    returned: list[_T] = []
    raised: list[BaseException] = []
    finished = threading.Event()

    def work() -> None:
        try:
            returned.append(_with_room_for_frames(function))
        except BaseException as error:
            raised.append(error)
        finally:
            finished.set()

    limit = sys.getrecursionlimit()
    thread = threading.Thread(target=work, name=_THREAD_NAME, daemon=True)
    try:
        sys.setrecursionlimit(max(limit, _STACK_BYTES // _BYTES_PER_CALL))
        if not _start(thread):
            sys.setrecursionlimit(limit)
            work()
        while not finished.wait(_POLL_SECONDS):
            pass
    finally:
        if thread.is_alive():
            if not finished.is_set():
                _interrupt(thread)
            thread.join(1)
        # Lowering the limit under a thread that is deeper than it would abort the process.
        if not thread.is_alive():
            sys.setrecursionlimit(limit)
    if raised:
        raise raised[0]
    return returned[0]


def _with_room_for_frames(function: Callable[[], _T]) -> _T:
    """CPython 3.11 and later keep frames in blocks of 16 KiB, which they map and unmap at each call across an edge.

    A deep walk crosses edges all the time. A frame that claims to be large gets a block twice its size, and later
    frames use the rest of it.
    """
    return function()


_with_room_for_frames.__code__ = _with_room_for_frames.__code__.replace(co_stacksize=_FRAME_SLOTS)


def _start(thread: threading.Thread) -> bool:
    usual = threading.stack_size()
    try:
        threading.stack_size(_STACK_BYTES)
        thread.start()
    except (RuntimeError, ValueError):  # as under a low `ulimit -v`
        return False
    finally:
        threading.stack_size(usual)
    return True


def _interrupt(thread: threading.Thread) -> None:
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt))
