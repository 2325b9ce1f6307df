"""What the interpreter hands over. Everything that is said about a run is worked out from this alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from resumelint.libraries.models import ClassModel, Models
from resumelint.trace.algebra import Algebra, Atom
from resumelint.trace.events import Event, Loop, Pass, Place
from resumelint.trace.logic import Guard
from resumelint.trace.mentions import Mentions
from resumelint.trace.values import Carried, Term, Value


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Trace:
    """One finished walk from one entry point."""

    events: tuple[Event, ...]
    loops: tuple[Loop, ...]
    passes: tuple[Pass, ...]
    carried: tuple[Carried, ...]
    mentions: Mentions
    atoms: tuple[Atom, ...]
    """The tests whose outcome is not known."""
    terms: Mapping[str, tuple[Term, ...]]
    """The operations that the script performs, by kind."""
    assumed: Guard
    """What holds wherever the script goes on, such as its assertions."""
    names: Mapping[Value, Place]
    places: Mapping[Value, Place]
    """Where each item of a loaded checkpoint is first asked for, and where each quotient is first taken."""
    annotated: Mapping[Value, ClassModel]
    """The class that an annotation gives to a value whose origin is unseen."""
    slots: Mapping[tuple[Value, str], Value]
    """How the objects that tell a library's trainer how to save are set, by the slots of their models."""
    models: Models
    end: Place
    algebra: Callable[[], Algebra]
    """Gives a reader an algebra of its own, in which to form further terms and tests."""
