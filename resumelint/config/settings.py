"""The part of the configuration that decides what the analysis of a file yields."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class AnalysisSettings:
    """Hashable, and part of the cache key. All paths are absolute."""

    codes: frozenset[str]
    """The rules to run."""
    root: Path | None = None
    """The folder of the configuration file, if there is one."""
    exclude: tuple[str, ...] = ()
    """Patterns in gitignore form, relative to `root`."""
    source_roots: tuple[Path, ...] = ()
    versions: tuple[tuple[str, str], ...] = ()
    """Library name and version, from `[tool.resumelint.versions]`."""
    model_files: tuple[Path, ...] = ()
    plugins: tuple[str, ...] = ()
    """Modules that hold rules, besides those registered through an entry point."""
