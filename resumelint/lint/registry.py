"""Finds the rules: the built-in ones by their names in the catalogue, and those that plugins register."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from resumelint.config import catalogue
from resumelint.config.catalogue import RuleInfo
from resumelint.errors import ConfigError

if TYPE_CHECKING:
    from resumelint.findings import Fix
    from resumelint.lint.rule import Rule

GROUP = "resumelint.rules"
_CODE = re.compile(r"[A-Z]{1,3}[0-9]{3}")


@cache
def builtin_rules() -> list[Rule]:
    from resumelint.lint.rule import Rule

    rules = []
    for code, key in catalogue.index().items():
        if code.startswith("RSM9"):
            continue
        name = key.name.replace("-", "_")
        module = import_module(f"resumelint.checks.{name}")
        has_repair = (Path(__file__).parent.parent / "repairs" / f"{name}.py").exists()
        rules.append(
            Rule(
                catalogue.rule(code),
                module.check,
                _late(name) if has_repair else None,
                getattr(module, "YIELDS_TO", ()),
                getattr(module, "NEEDS_RESUME", True),
                getattr(module, "NEEDS_LOOP", True),
                getattr(module, "TAKES_OVER", ()),
            )
        )
    return rules


def _late(rule: str) -> Callable[..., Fix]:
    """The rule's repair, imported only when there is something to repair."""
    return lambda *args: import_module("resumelint.repairs._choice").repair(rule, *args)


def entry_points() -> list[tuple[str, str]]:
    """Each registered name and `module:attribute`. Importing importlib.metadata would cost more than a small run."""
    marker = f"[{GROUP}]".encode()
    for folder in sys.path:
        for path in Path(folder or ".").glob("*-info/entry_points.txt"):
            with suppress(OSError):
                if marker in path.read_bytes():
                    from importlib import metadata

                    return sorted({(point.name, point.value) for point in metadata.entry_points(group=GROUP)})
    return []


@cache
def load_plugins(modules: tuple[str, ...]) -> list[tuple[str, Rule]]:
    """Every plugin's rules, each with the plugin's name."""
    found: list[tuple[str, Rule]] = []
    for name, target in [*entry_points(), *((module, module) for module in modules)]:
        for rule in _rules_of(name, target):
            known = next((other for _, other in found if other.info.code == rule.info.code), None)
            if known is rule:
                continue
            if known or rule.info.code.startswith("RSM") or not _CODE.fullmatch(rule.info.code):
                raise ConfigError(
                    f"plugin {name}: the code {rule.info.code} is taken, or is not 1 to 3 capitals and 3 digits"
                )
            found.append((name, rule))
    return found


def _rules_of(name: str, target: str) -> list[Rule]:
    from resumelint.lint.rule import Rule

    module, _, attribute = target.partition(":")
    try:
        given = getattr(import_module(module), attribute or "RULES")
        rules = [given] if isinstance(given, Rule) else list(given)
    except Exception as error:
        raise ConfigError(f"plugin {name} cannot be loaded: {type(error).__name__}: {error}") from error
    if not all(isinstance(rule, Rule) for rule in rules):
        raise ConfigError(f"plugin {name}: {attribute or 'RULES'} must be a Rule or a list of them")
    return rules


def plugin_rules(modules: tuple[str, ...]) -> list[RuleInfo]:
    return [rule.info for _, rule in load_plugins(modules)]
