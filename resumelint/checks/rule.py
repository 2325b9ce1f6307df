"""The interface between the engine and a rule, built in or from a plugin."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from resumelint.config.catalogue import RuleInfo
from resumelint.findings import Fix, Severity

if TYPE_CHECKING:
    from resumelint.edits.editor import Editor
    from resumelint.run.run import Run
    from resumelint.trace.events import Place


@dataclass
class Hazard:
    """What a check yields. The engine makes a `Finding` of it."""

    place: Place
    """Where the edit belongs."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Values for the `{fields}` of the message."""
    variant: str = "default"
    """Which of the rule's messages to use."""
    related: Sequence[tuple[Place | None, str]] = ()
    severity: Severity | None = None
    """Set where this case differs from the rule's own severity."""
    subject: object = None
    """The `State` or `Counter` at fault. It links the finding to the inventory, and to other rules' findings."""
    setting: str = ""
    """The setting of the script's flags under which the hazard arises, in words."""
    involves_checkpoint: bool = True
    """An edit to the code that saves or loads can cause it, so it is reported for those files too."""
    detail: Any = None
    """Whatever else the rule's repair needs."""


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
