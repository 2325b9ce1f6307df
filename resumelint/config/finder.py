"""Finding the settings of each file: the nearest configuration file, with the options laid over it."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from resumelint.config.catalogue import UNUSED_NOQA, RuleInfo
from resumelint.config.file import ConfigFile, in_folder, named
from resumelint.config.options import Options, absolute
from resumelint.config.selection import Choice, RuleSet
from resumelint.config.settings import Settings, matcher
from resumelint.errors import ConfigError


class SettingsFinder:
    """Reads each folder and each configuration file once. Raises ConfigError.

    `plugin_rules` loads the plugins that a file names, and those that are installed.
    """

    def __init__(self, options: Options, plugin_rules: Callable[[tuple[str, ...]], Iterable[RuleInfo]]) -> None:
        self._options = options
        self._given = Choice(options.select, options.extend_select, options.ignore)
        self._plugin_rules = plugin_rules
        self._by_folder: dict[str, Settings] = {}
        self.found: list[Settings] = []
        self._only: Settings | None = None
        if options.config is not None:
            self._only = self._settings(named(absolute(options.config)))
        elif options.isolated:
            self._only = self._settings(ConfigFile(None, {}))

    def for_file(self, path: Path) -> Settings:
        return self._only or self._for_folder(os.path.dirname(path))

    def known_rules(self) -> RuleSet:
        """The rules of the configurations read so far. Each may have plugins of its own."""
        found = self.found or [self._for_folder(os.getcwd())]
        return RuleSet(info for settings in found for info in self._plugin_rules(settings.plugins))

    def require_given_rules(self) -> None:
        """Raise ConfigError for a rule in the options that no configuration read so far knows."""
        self.known_rules().require_choice(self._given, lambda key: f"--{key}")

    def _for_folder(self, folder: str) -> Settings:
        if folder not in self._by_folder:
            file, parent = in_folder(Path(folder)), os.path.dirname(folder)
            if file is None and parent != folder:
                self._by_folder[folder] = self._for_folder(parent)
            else:
                self._by_folder[folder] = self._settings(file or ConfigFile(None, {}))
        return self._by_folder[folder]

    def _settings(self, file: ConfigFile) -> Settings:
        options, rules = self._options, RuleSet(self._plugin_rules(file.strings("plugins")))
        select = file.strings("select") if "select" in file.table else None
        choice = Choice(select, file.strings("extend-select"), file.strings("ignore"))
        rules.require_choice(choice, lambda key: f"{file.path}: `{key}`")
        enabled = rules.enabled([choice, self._given], file.flag("strict") or options.strict)
        baseline = file.location("baseline")
        if options.baseline is not None:
            baseline = absolute(options.baseline)
        settings = Settings(
            # A suppression is unused only if its rule finds nothing there, so RSM902 needs every rule to run.
            codes=frozenset(rules.keys) - {UNUSED_NOQA} if UNUSED_NOQA in enabled else enabled,
            root=file.root,
            exclude=_exclude(file, options),
            source_roots=file.existing("source-roots", "folder"),
            versions=file.versions(),
            model_files=file.existing("model-files", "file"),
            plugins=file.strings("plugins"),
            file=file.path,
            rules=rules,
            enabled=enabled,
            per_file_ignores=_per_file_ignores(file, rules),
            baseline=None if options.no_baseline else baseline,
        )
        self.found.append(settings)
        return settings


def _per_file_ignores(file: ConfigFile, rules: RuleSet) -> dict[str, frozenset[str]]:
    ignores = {}
    for pattern, selectors in file.lists("per-file-ignores").items():
        where = f'{file.path}: `per-file-ignores."{pattern}"`'
        rules.require(selectors, where)
        _valid(pattern.removeprefix("!"), where)
        ignores[pattern] = frozenset(code for selector in selectors for code in rules.matching(selector))
    return ignores


def _exclude(file: ConfigFile, options: Options) -> tuple[str, ...]:
    own = [_valid(pattern, f"{file.path}: `exclude`") for pattern in file.strings("exclude")]
    rebased = (_rebase(pattern, file.root) for pattern in options.exclude)
    return *own, *(_valid(pattern, "--exclude") for pattern in rebased if pattern is not None)


def _valid(pattern: str, where: str) -> str:
    try:
        matcher(pattern)
    except ValueError as error:
        raise ConfigError(f"{where}: `{pattern}` is not a valid pattern") from error
    return pattern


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
