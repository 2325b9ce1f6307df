"""The built-in rules, as `rules/*.yaml` describes them. A rule's YAML is parsed only when its text is needed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from resumelint.findings import Finding, Location, Related, Severity

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the rules inside the package; a checkout holds them beside it.
RULES_DIR = _PACKAGE / "_rules" if (_PACKAGE / "_rules").is_dir() else _PACKAGE.parent / "rules"

UNREADABLE_FILE = "RSM901"
UNUSED_NOQA = "RSM902"
NOT_FOLLOWED = "RSM903"
OUT_OF_BUDGET = "RSM904"
ONLY_IF_SELECTED = (UNUSED_NOQA, NOT_FOLLOWED)

_CODE_LINE = re.compile(rb"^code: *[\"']?(\w+)", re.MULTILINE)
_STRICT_LINE = re.compile(rb"^strict: *true\b", re.MULTILINE)


@dataclass(frozen=True)
class Message:
    """One wording of a rule's finding, with `{fields}` for the user's own names."""

    text: str
    help: str = ""


@dataclass(frozen=True)
class Source:
    """A public page that bears a rule out."""

    title: str
    url: str


@dataclass(frozen=True)
class RuleInfo:
    """What a rule is called, how much it matters, and the text of its page."""

    code: str
    name: str
    severity: Severity = "warning"
    strict: bool = False
    """Off unless `--strict` is given or the rule is selected by its exact code or name."""
    fix: Literal["none", "safe", "unsafe"] = "none"
    summary: str = ""
    messages: Mapping[str, Message] = field(default_factory=dict, hash=False)
    finds: str = ""
    consequence: str = ""
    silent: tuple[str, ...] = ()
    fix_notes: str = ""
    evidence: str = ""
    """`run` if the hazard is shown by running, `source` if it is read from the library's source."""
    sources: tuple[Source, ...] = ()
    faulty: str = ""
    correct: str = ""
    requirements: tuple[str, ...] = ()
    """The pins that the examples are linted with."""
    correct_requirements: tuple[str, ...] | None = None
    """The pins for the correct example, where they differ."""


class RuleKey(NamedTuple):
    """As much of a rule as choosing it takes."""

    code: str
    name: str
    strict: bool


@cache
def index() -> Mapping[str, RuleKey]:
    """Every built-in rule by code, in order. Each run needs this, so it is read without a YAML parser."""
    keys = []
    for path in RULES_DIR.glob("*.yaml"):
        data = path.read_bytes()
        code = _CODE_LINE.search(data)
        if code is None:
            raise ValueError(f"{path} has no line `code: ...`")
        keys.append(RuleKey(code[1].decode(), path.stem, _STRICT_LINE.search(data) is not None))
    return {key.code: key for key in sorted(keys)}


@cache
def rule(code: str) -> RuleInfo:
    """The built-in rule with this code. Raises KeyError if there is none."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return _rule_info(yaml.load((RULES_DIR / f"{index()[code].name}.yaml").read_bytes(), loader))


def finding(code: str, variant: str, location: Location, related: tuple[Related, ...] = (), **fields: str) -> Finding:
    """A finding of one of resumelint's own rules, which have no check."""
    info = rule(code)
    text, advice = (part.format_map(fields) for part in astuple(info.messages[variant]))
    return Finding(code, info.name, info.severity, text, advice, location, related)


def modelled_libraries() -> list[str]:
    return [path.stem.replace("_", "-") for path in (RULES_DIR / "libraries").glob("*.yaml")]


def all_rules() -> Mapping[str, RuleInfo]:
    """Every built-in rule by code, in order."""
    return {code: rule(code) for code in index()}


def _rule_info(entry: dict[str, Any]) -> RuleInfo:
    values: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in entry.items() if value is not None
    }
    values["messages"] = {variant: Message(**message) for variant, message in values.get("messages", {}).items()}
    values["sources"] = tuple(Source(**source) for source in values.get("sources", ()))
    return RuleInfo(**values)
