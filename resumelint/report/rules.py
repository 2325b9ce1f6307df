"""A rule's page, for `--explain`, SARIF help and the manual, and the list of all rules."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from resumelint.config.catalogue import ONLY_IF_SELECTED, RuleInfo

_FIXES = {"none": "none", "safe": "`--fix`", "unsafe": "`--fix --unsafe-fixes`"}
_EVIDENCE = {"run": "shown by running", "source": "read from the library's source"}


def when_on(info: RuleInfo) -> str:
    return "if selected" if info.code in ONLY_IF_SELECTED else "strict" if info.strict else "default"


def page(info: RuleInfo) -> str:
    """In Markdown that also reads well as plain text."""
    correct_pins = info.requirements if info.correct_requirements is None else info.correct_requirements
    sections = {
        "What it finds": _wrap(info.finds),
        "After a resume": _wrap(info.consequence),
        "Faulty": _example(info.faulty, info.requirements),
        "Correct": _example(info.correct, correct_pins),
        "When it stays silent": "\n".join(_wrap(reason, "- ", "  ") for reason in info.silent),
        "The fix": _wrap(info.fix_notes),
        "Sources": "\n".join(f"- [{source.title}]({source.url})" for source in info.sources),
    }
    parts = [f"# {info.code} {info.name}", _wrap(info.summary), _facts(info)]
    parts += [f"## {heading}\n\n{body}" for heading, body in sections.items() if body]
    return "\n\n".join(filter(None, parts)) + "\n"


def listing(infos: Sequence[RuleInfo]) -> list[str]:
    width = max(len(info.name) for info in infos)
    rows = [("code", "name", "severity", "on", "fix", "summary")]
    rows += [(info.code, info.name, info.severity, when_on(info), info.fix, info.summary) for info in infos]
    return [
        f"{code:6}  {name:{width}}  {severity:8}  {on:11}  {fix:6}  {summary}".rstrip()
        for code, name, severity, on, fix, summary in rows
    ]


def as_json(info: RuleInfo) -> dict[str, object]:
    return {
        "code": info.code,
        "name": info.name,
        "severity": info.severity,
        "on": when_on(info),
        "fix": info.fix,
        "summary": info.summary,
        "explanation": page(info),
    }


def _facts(info: RuleInfo) -> str:
    on = {"default": "by default", "strict": "with `--strict`, or if selected"}.get(when_on(info), "if selected")
    facts = [f"Severity: {info.severity}", f"On: {on}", f"Fix: {_FIXES[info.fix]}"]
    if info.evidence in _EVIDENCE and not info.code.startswith("RSM9"):
        facts.append(f"Evidence: {_EVIDENCE[info.evidence]}")
    return "\n".join(f"- {fact}" for fact in facts)


def _example(script: str, pins: Sequence[str]) -> str:
    if not script:
        return ""
    intro = f"With {', '.join(f'`{pin}`' for pin in pins)}:\n\n" if pins else ""
    return f"{intro}```python\n{script.rstrip()}\n```"


def _wrap(text: str, first: str = "", rest: str = "") -> str:
    wrapper = textwrap.TextWrapper(100, first, rest, break_long_words=False, break_on_hyphens=False)
    return "\n\n".join(wrapper.fill(paragraph) for paragraph in text.splitlines() if paragraph.strip())
