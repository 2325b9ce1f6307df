"""What a walk remembers of state that never changes in place: a step gives a new value, and the loop rebinds it."""

from __future__ import annotations

from dataclasses import dataclass, field

from resumelint.libraries.models import ClassModel
from resumelint.trace.events import Event
from resumelint.trace.values import Cell, Choice, Term, Value

Path = tuple[object, ...]
"""The keys that lead from the top of a tree to one of its parts."""


@dataclass(eq=False)
class Advance:
    """A call that computes `new` from `old`. It advances state if the loop then puts the one in place of the other."""

    event: Event
    kind: ClassModel
    old: Value
    new: Value
    rule: Value | None = None
    """What tells an optimizer how to update."""
    count: Value | None = None
    """The number of updates, where one tree holds that along with the optimizer's state."""
    towards: Value | None = None
    """For a blend of unknown purpose, what is blended in."""


@dataclass
class Rebinding:
    parts: set[Value] = field(default_factory=set)
    """The values that are one piece of state each, whatever is inside them. Empty in a script that has none."""
    made: dict[Value, Event] = field(default_factory=dict)
    """Those that start from nothing."""
    gradients: set[Value] = field(default_factory=set)
    advances: list[Advance] = field(default_factory=list)
    slots: dict[Cell, dict[Path, Cell]] = field(default_factory=dict)
    """For a variable that holds a tree, a cell for each part of that."""
    typed: set[Value] = field(default_factory=set)
    """What was restored after the pattern of a target."""
    backdated: list[Event] = field(default_factory=list)
    """Events that were understood only later. Each has the time of the event that it explains."""

    def is_part(self, value: Value) -> bool:
        if isinstance(value, Choice):
            return any(map(self.is_part, value.parts()))
        while value not in self.parts and isinstance(value, Term) and value.op in ("item", "attr", "element"):
            value = value.args[0]
        return value in self.parts
