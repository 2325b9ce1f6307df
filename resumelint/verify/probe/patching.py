"""Getting between the user's code and a library, without importing that library."""

from __future__ import annotations

import functools
import importlib.util
import os
import sys
import types
from collections.abc import Callable
from typing import Any


def when_imported(name: str, action: Callable[[Any], None]) -> None:
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Finder(name, action))


def before(owner: Any, name: str, notice: Callable[..., object]) -> None:
    """Have `notice` called with the arguments of each call of `owner.name`."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def noticed(*args: Any, **kwargs: Any) -> Any:
        notice(*args, **kwargs)
        return original(*args, **kwargs)

    setattr(owner, name, noticed)


def around(owner: Any, name: str, call: Callable[..., Any]) -> None:
    """Have `call` stand in for `owner.name`. It is given the original, and then the arguments."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def replaced(*args: Any, **kwargs: Any) -> Any:
        return call(original, *args, **kwargs)

    if isinstance(owner, types.ModuleType):
        replaced.__module__ = owner.__name__  # where pickle must look for it
    setattr(owner, name, replaced)


def path_of(target: Any) -> str | None:
    """Of a path or an open file."""
    name = target if isinstance(target, (str, os.PathLike)) else getattr(target, "name", None)
    return os.path.abspath(name) if isinstance(name, (str, os.PathLike)) else None


class _Finder:
    def __init__(self, name: str, action: Callable[[Any], None]) -> None:
        self._name, self._action, self._searching = name, action, False

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name != self._name or self._searching:
            return None
        self._searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def exec_module(module: Any) -> None:
                execute(module)
                if module.__name__ == name:
                    self._action(module)

            spec.loader.exec_module = exec_module
        return spec
