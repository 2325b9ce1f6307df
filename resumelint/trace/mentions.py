"""Where the code takes something for granted: that a name is bound, an attribute exists, or a call fits."""

from dataclasses import dataclass, field

from resumelint.trace.events import Event
from resumelint.trace.values import Value


@dataclass(eq=False, repr=False)
class Mentions:
    """They stand beside the trace's events. The `time` of each is that of the next event."""

    variables: dict[object, Event] = field(default_factory=dict)
    """The first read of the variable `name` under each condition, unless it is plainly bound."""
    attributes: dict[object, Event] = field(default_factory=dict)
    """Likewise for the attribute `name` of `subject`, and every call of it, with its `args`."""
    calls: list[Event] = field(default_factory=list)
    """Calls of the project's function `subject`, followed or not."""
    unpackings: list[Event] = field(default_factory=list)
    """Assignments of `subject` to several names."""
    wrapped: set[Value] = field(default_factory=set)
    """What a call gave back as it got it. It may now stand for a wrapper, which has more attributes."""
