"""The settings that hold for a file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from resumelint.config.selection import RuleSet


@dataclass(frozen=True)
class Settings:
    """One configuration file, or none, with the options laid over it. All paths are absolute.

    Only the fields that decide what an analysis yields are compared, and they are part of the cache's key.
    """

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

    file: Path | None = field(default=None, compare=False)
    rules: RuleSet = field(default_factory=RuleSet, compare=False)
    enabled: frozenset[str] = field(default=frozenset(), compare=False)
    """The rules to report. RSM902 makes more than these run."""
    per_file_ignores: Mapping[str, frozenset[str]] = field(default_factory=dict, compare=False)
    baseline: Path | None = field(default=None, compare=False)

    def reports(self, code: str, path: Path) -> bool:
        """Whether the rule is on in this file, after `per-file-ignores`."""
        name = path.relative_to(self.root) if self.root and path.is_relative_to(self.root) else path
        # As in ruff, a leading `!` means every file but these.
        return code in self.enabled and not any(
            code in codes and matcher(pattern.removeprefix("!"))(name.as_posix()) != pattern.startswith("!")
            for pattern, codes in self.per_file_ignores.items()
        )


SettingsFor = Callable[[Path], Settings]


@cache
def matcher(pattern: str) -> Callable[[str], bool]:
    """Raises ValueError if the pattern is not in gitignore form."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines([pattern]).match_file
