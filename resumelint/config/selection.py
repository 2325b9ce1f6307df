"""Choosing rules by code, prefix, name or `ALL`, with ruff's precedence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from resumelint.config import catalogue
from resumelint.config.catalogue import ONLY_IF_SELECTED, UNREADABLE_FILE, RuleInfo, RuleKey
from resumelint.errors import ConfigError, nearest

ALL = "ALL"


class Choice(NamedTuple):
    """What one layer, the configuration file or the command line, says about the rules to run."""

    select: Sequence[str] | None = None
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()


def covers(selector: str, code: str, name: str) -> bool:
    """Whether `selector` stands for the rule with this code and name."""
    return selector in (ALL, name) or (selector != "" and code.startswith(selector))


class RuleSet:
    """The built-in rules and those of plugins."""

    def __init__(self, plugin_rules: Iterable[RuleInfo] = ()) -> None:
        self._plugin_rules = {info.code: info for info in plugin_rules}
        plugin_keys = {code: RuleKey(code, info.name, info.strict) for code, info in self._plugin_rules.items()}
        self.keys: Mapping[str, RuleKey] = {**catalogue.index(), **plugin_keys}

    def info(self, code: str) -> RuleInfo:
        return self._plugin_rules.get(code) or catalogue.rule(code)

    def matching(self, selector: str) -> frozenset[str]:
        return frozenset(key.code for key in self.keys.values() if covers(selector, key.code, key.name))

    def require(self, selectors: Iterable[str], where: str) -> None:
        """Raise ConfigError for a selector that stands for no rule."""
        for selector in selectors:
            if not self.matching(selector):
                raise ConfigError(f"{where}: unknown rule `{selector}`{self.hint(selector)}")

    def require_choice(self, choice: Choice, where: Callable[[str], str]) -> None:
        for key, selectors in zip(("select", "extend-select", "ignore"), choice, strict=True):
            self.require(selectors or (), where(key))

    def exactly(self, selector: str, where: str) -> RuleInfo:
        """The one rule with this code or name."""
        for key in self.keys.values():
            if selector.lower() in (key.code.lower(), key.name.lower()):
                return self.info(key.code)
        raise ConfigError(f"{where}: unknown rule `{selector}`{nearest(selector, self._words())}")

    def hint(self, selector: str) -> str:
        return nearest(selector, [ALL, *self._words()])

    def enabled(self, layers: Iterable[Choice], strict: bool) -> frozenset[str]:
        """The codes left on after each layer in turn. A layer with a `select` starts afresh."""
        codes = {code for code in self.keys if not self._is_opt_in(code, strict)}
        for layer in layers:
            if layer.select is not None:
                # Narrowing the rules must not make a file that was never read look clean.
                codes = {UNREADABLE_FILE}
            steps = [(selector, True) for selector in (*(layer.select or ()), *layer.extend_select)]
            steps += [(selector, False) for selector in layer.ignore]
            # The more specific selector wins. The sort is stable, so `ignore` wins a tie.
            for selector, turn_on in sorted(steps, key=lambda step: self._specificity(step[0])):
                if turn_on:
                    codes |= self._turned_on_by(selector, strict)
                else:
                    codes -= self.matching(selector)
        return frozenset(codes)

    def _words(self) -> list[str]:
        return [word for key in self.keys.values() for word in (key.code, key.name)]

    def _is_opt_in(self, code: str, strict: bool) -> bool:
        return code in ONLY_IF_SELECTED or (self.keys[code].strict and not strict)

    def _is_exact(self, selector: str) -> bool:
        return selector in self._words()

    def _specificity(self, selector: str) -> tuple[bool, int]:
        if self._is_exact(selector):
            return True, 0
        return False, 0 if selector == ALL else len(selector)

    def _turned_on_by(self, selector: str, strict: bool) -> frozenset[str]:
        codes = self.matching(selector)
        if selector == ALL or self._is_exact(selector):
            return codes
        return frozenset(code for code in codes if not self._is_opt_in(code, strict))
