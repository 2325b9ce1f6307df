"""The interface between the engine and a rule, built in or from a plugin."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from resumelint.config.catalogue import RuleInfo
from resumelint.findings import Fix

if TYPE_CHECKING:
    from resumelint.checks.hazard import Hazard
    from resumelint.edits.editor import Editor
    from resumelint.run.run import Run


@dataclass(frozen=True)
class Rule:
    info: RuleInfo
    check: Callable[[Run], Iterable[Hazard]]
    repair: Callable[[Run, Hazard, Editor], Fix] | None = None
    """Makes edits and returns `editor.fix(...)`, or raises `NoFixError` where no edit is sure."""
    yields_to: tuple[str, ...] = ()
    """The codes of more specific rules. Where one of them reports the same subject, this one is silent."""
    needs_resume: bool = True
    """It is asked only about runs that resume."""
    needs_loop: bool = True
    """If not, it is also asked about a saver and a loader whose loop is not in sight."""
    takes_over: tuple[str, ...] = ()
    """The codes of rules that reported its causes before it existed. While it is on, it speaks in their place."""
