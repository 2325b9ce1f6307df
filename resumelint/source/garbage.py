"""Keeping Python's garbage collector off the syntax trees, which are many objects that live long."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_WORTH_COLLECTING = 400_000
"""New objects, which take about 50 MB."""
_OBJECTS_PER_COLLECTION = 2_000_000
_NEVER = 1 << 30


@contextmanager
def without_collection() -> Iterator[None]:
    """A parser makes many objects and no garbage, so collecting while it runs is wasted time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """No object becomes old by itself, so `collect_young` finds all the garbage made since it was last called."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and _OBJECTS_PER_COLLECTION, _NEVER, _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def collect_young() -> None:
    """Call it between analyses. What survives is left to reference counting."""
    objects, collections, _ = gc.get_count()
    if collections or objects > _WORTH_COLLECTING:
        gc.collect(1)
