"""The settings that hold for each file: the nearest configuration file, with the options laid over it."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from resumelint.config import file as config_file
from resumelint.config.catalogue import UNUSED_NOQA
from resumelint.config.file import ConfigFile
from resumelint.config.options import Options, StrPath
from resumelint.config.selection import Choice, RuleSet
from resumelint.config.settings import AnalysisSettings
from resumelint.errors import ConfigError
from resumelint.lint.registry import plugin_rules

if TYPE_CHECKING:
    from resumelint.lint.baseline import Entry


def absolute(path: StrPath) -> Path:
    return Path(os.path.abspath(path))


class Config:
    """One configuration file, or none, together with the options."""

    def __init__(self, file: ConfigFile, options: Options) -> None:
        self._root = file.path.parent if file.path else None
        self.rules = _load_extensions(file)
        self.warnings = file.unknown_libraries()
        self.baseline = _load_baseline(file, options)

        _require_rules(self.rules, file.choice, lambda key: f"{file.path}: `{key}`")
        given = Choice(options.select, options.extend_select, options.ignore)
        self.codes = self.rules.enabled([file.choice, given], file.strict or options.strict)
        self._per_file = [self._per_file_entry(file, pattern) for pattern in file.per_file_ignores]

        rebased = (_rebase(pattern, self._root) for pattern in options.exclude)
        exclude = (*file.exclude, *(pattern for pattern in rebased if pattern is not None))
        for pattern in exclude:
            _matcher(pattern, f"{file.path}: `exclude`" if pattern in file.exclude else "--exclude")
        # A suppression is unused only if its rule finds nothing there, so RSM902 needs every rule to run.
        to_run = frozenset(self.rules.keys) - {UNUSED_NOQA} if UNUSED_NOQA in self.codes else self.codes
        self.settings = AnalysisSettings(
            codes=to_run,
            root=self._root,
            exclude=exclude,
            source_roots=file.source_roots,
            versions=file.versions,
            model_files=file.model_files,
            plugins=file.plugins,
        )

    def codes_for(self, path: Path) -> frozenset[str]:
        """The rules that are on in this file, after `per-file-ignores`."""
        if not self._per_file:
            return self.codes
        name = path.relative_to(self._root) if self._root and path.is_relative_to(self._root) else path
        return self.codes.difference(*(codes for matches, codes in self._per_file if matches(name.as_posix())))

    def _per_file_entry(self, file: ConfigFile, pattern: str) -> tuple[Callable[[str], bool], frozenset[str]]:
        where = f'{file.path}: `per-file-ignores."{pattern}"`'
        selectors = file.per_file_ignores[pattern]
        self.rules.require(selectors, where)
        codes = frozenset(code for selector in selectors for code in self.rules.matching(selector))
        # As in ruff, a leading `!` means every file but these.
        inverted = pattern.startswith("!")
        matches = _matcher(pattern.removeprefix("!"), where)
        return (lambda name: matches(name) != inverted), codes


class Configs:
    """Finds the `Config` of a file, reading each folder and each configuration file once."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._by_folder: dict[Path, Config] = {}
        self._only: Config | None = None
        if options.config is not None:
            self._only = Config(config_file.named(absolute(options.config)), options)
        elif options.isolated:
            self._only = Config(ConfigFile(), options)

    def for_file(self, path: Path) -> Config:
        return self.for_folder(path.parent)

    def for_folder(self, folder: Path) -> Config:
        if self._only is not None:
            return self._only
        unseen = []
        while folder not in self._by_folder:
            unseen.append(folder)
            file = config_file.in_folder(folder)
            if file is not None or folder.parent == folder:
                self._by_folder[folder] = Config(file or ConfigFile(), self._options)
            else:
                folder = folder.parent
        config = self._by_folder[folder]
        self._by_folder.update(dict.fromkeys(unseen, config))
        return config

    def settings_for(self, path: Path) -> AnalysisSettings:
        return self.for_file(path).settings

    def known_rules(self) -> RuleSet:
        """The rules of the configurations read so far. Each may have plugins of its own."""
        configs = [self._only] if self._only else list(dict.fromkeys(self._by_folder.values()))
        plugins = dict.fromkeys(config.settings.plugins for config in configs or [self.for_folder(Path.cwd())])
        return RuleSet(info for modules in plugins for info in plugin_rules(modules))

    def require_given_rules(self) -> None:
        """Raise ConfigError for a rule in the options that no configuration read so far knows."""
        given = Choice(self._options.select, self._options.extend_select, self._options.ignore)
        _require_rules(self.known_rules(), given, lambda key: f"--{key}")


def _load_extensions(file: ConfigFile) -> RuleSet:
    """Load the model files and plugins now, so that a fault in one stops the run before it starts."""
    if file.model_files:
        from resumelint.libraries.models import load_models

        load_models(file.model_files)
    return RuleSet(plugin_rules(file.plugins))


def _load_baseline(file: ConfigFile, options: Options) -> list[Entry]:
    path = file.baseline if options.baseline is None else absolute(options.baseline)
    if path is None or options.no_baseline:
        return []
    from resumelint.lint import baseline

    return baseline.load(path)


def _require_rules(rules: RuleSet, choice: Choice, where: Callable[[str], str]) -> None:
    rules.require(choice.select or (), where("select"))
    rules.require(choice.extend_select, where("extend-select"))
    rules.require(choice.ignore, where("ignore"))


def _matcher(pattern: str, where: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([pattern]).match_file
    except ValueError as error:
        raise ConfigError(f"{where}: `{pattern}` is not a valid pattern") from error


def _rebase(pattern: str, root: Path | None) -> str | None:
    """Restate a pattern that is relative to the working directory for `root`. None if it lies outside."""
    if "/" not in pattern.rstrip("/"):
        return pattern
    if pattern.startswith("!"):
        inner = _rebase(pattern[1:], root)
        return None if inner is None else f"!{inner}"
    here = Path.cwd()
    if Path(pattern).is_relative_to(here):
        pattern = os.path.relpath(pattern, here)
    parts = list(absolute(Path(glob.escape(str(here)), pattern.lstrip("/"))).parts)
    for name in (root or here).parts:
        if not parts or parts[0] == "**":
            break
        if not fnmatchcase(name, parts.pop(0)):
            return None
    return "/" + "/".join(parts) if parts else "*"
