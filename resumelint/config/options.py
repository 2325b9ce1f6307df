"""The options of one call of `check` or `fix`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

StrPath = str | os.PathLike[str]


def absolute(name: StrPath) -> Path:
    """Unlike `resolve`, it follows no link."""
    return Path(os.path.abspath(name))


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field is the command-line option of the same name, and is laid over the configuration file."""

    select: Sequence[str] | None = None
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    strict: bool = False
    exclude: Sequence[str] = ()
    """Patterns in gitignore form, relative to the working directory."""
    force_exclude: bool = False
    config: StrPath | None = None
    isolated: bool = False
    baseline: StrPath | None = None
    no_baseline: bool = False
    ignore_noqa: bool = False
    jobs: int | None = None
    no_cache: bool = False

    def __post_init__(self) -> None:
        # A string is a sequence of strings too, and would be taken letter by letter.
        for name in ("select", "extend_select", "ignore", "exclude"):
            if isinstance(getattr(self, name), str):
                raise TypeError(f"`{name}` must be a list of strings, not one string")
