"""What the user's own stack frames hold, by name."""

from __future__ import annotations

import functools
import os
import sys
import types
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

_DEPTH, _MOST_VALUES, _MOST_ITEMS, _MOST_IN_A_LIST = 4, 4000, 200, 8
_NOT_THE_USERS = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep, "<")
_OPAQUE = (type, types.ModuleType, types.FunctionType, types.MethodType, types.FrameType)


class Variable(NamedTuple):
    name: str
    value: Any
    file: str
    row: int
    """The row that its frame has reached."""
    depth: int


@functools.cache
def is_users(file: str) -> bool:
    """A program that is run from an installed package is the user's too."""
    if file.endswith(".pyx"):  # a Cython library's frames have relative names
        return False
    main = getattr(sys.modules.get("__main__"), "__file__", None)
    if main and file.startswith(os.path.dirname(os.path.abspath(main)) + os.sep) and "-packages" in main:
        return True
    return not file.startswith(_NOT_THE_USERS) and "-packages" + os.sep not in file


def frames(start: types.FrameType | None = None) -> Iterator[types.FrameType]:
    """From the innermost outwards."""
    frame: types.FrameType | None = start or sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def user_files() -> list[str]:
    files = (attributes(module).get("__file__") for module in list(sys.modules.values()))
    return [file for file in files if isinstance(file, str) and file.endswith(".py") and is_users(file)]


def attributes(value: object) -> dict[str, Any]:
    """Runs no property and no `__getattr__` of the user's."""
    try:
        found = object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
    return found if isinstance(found, dict) else {}


def reachable(start: types.FrameType | None = None) -> Iterator[Variable]:
    """The variables, then their attributes and items, so that each object comes under its shortest name."""
    queue: deque[Variable] = deque()
    for frame in frames(start):
        if is_users(file := frame.f_code.co_filename):
            scope = {**frame.f_globals, **frame.f_locals}
            queue += (Variable(name, scope[name], file, frame.f_lineno, 0) for name in scope if name[:2] != "__")
    seen: set[int] = set()
    while queue and len(seen) < _MOST_VALUES:
        variable = queue.popleft()
        kind = type(variable.value)
        if issubclass(kind, (int, float, type(None))):
            yield variable
        elif id(variable.value) not in seen and not issubclass(kind, (str, bytes, *_OPAQUE)):
            seen.add(id(variable.value))
            yield variable
            if variable.depth < _DEPTH:
                name, value, file, row, depth = variable
                is_sequence = kind in (list, tuple)
                # The numbers in a list are data, and those deep in a library's objects are the library's affair.
                has_counters = not is_sequence and (not depth or kind is dict or _is_users_class(kind))
                for suffix, part in parts(value, _MOST_IN_A_LIST if is_sequence else _MOST_ITEMS):
                    if has_counters or not issubclass(type(part), (int, float, type(None))):
                        queue.append(Variable(name + suffix, part, file, row, depth + 1))


def _is_users_class(kind: type) -> bool:
    file = attributes(sys.modules.get(kind.__module__)).get("__file__")
    return isinstance(file, str) and is_users(file)


def parts(value: Any, most: int) -> list[tuple[str, Any]]:
    kind = type(value)
    if issubclass(kind, dict):
        return [(f"[{key!r}]", item) for key, item in islice(dict.items(value), most) if type(key) in (str, int)]
    if kind in (list, tuple):
        return [(f"[{index}]", item) for index, item in enumerate(value[:most])]
    return [(f".{name}", item) for name, item in list(attributes(value).items())[:most] if str(name)[:1] != "_"]
