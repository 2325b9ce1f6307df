"""What a check yields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from resumelint.findings import Severity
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
    covers: Sequence[object] = ()
    """Further subjects that the same cause harms, about which the rules that yield to this one are silent too."""
