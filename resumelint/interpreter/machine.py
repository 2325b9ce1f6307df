"""The state of one walk: the current frame, loops and path condition, and the trace so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from resumelint.interpreter.budget import Budget
from resumelint.interpreter.rebinding import Rebinding
from resumelint.libraries.models import ClassModel, Models
from resumelint.project.graph import Graph
from resumelint.project.imports import Importer
from resumelint.project.summaries import Summaries
from resumelint.project.summary import FileSummary
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace
from resumelint.trace.algebra import Algebra
from resumelint.trace.events import Configured, Event, Frame, Kind, Loop, Pass, Place
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.mentions import Mentions
from resumelint.trace.values import (
    Arguments,
    Carried,
    Cell,
    Function,
    Object,
    Rank,
    Turn,
    Value,
    is_network,
    is_term,
)

if TYPE_CHECKING:
    from resumelint.interpreter.config_sources import Source
    from resumelint.source.syntax import ParsedFile

_NUMBERS = ("+", "-", "*", "//", "%", "/", "concat", "format")


@dataclass
class Codebase:
    """The code in sight of one entry file, and the models of what is not. Every walk from that file shares it."""

    workspace: Workspace
    importer: Importer
    models: Models
    summaries: Summaries
    graph: Graph
    unreadable: dict[Path, UnreadableError]


@dataclass
class Record:
    """What a walk has met so far. `freeze` makes a `Trace` of it."""

    events: list[Event] = field(default_factory=list)
    of_kind: defaultdict[Kind, list[Event]] = field(default_factory=lambda: defaultdict(list))
    loops: list[Loop] = field(default_factory=list)
    carried: list[Carried] = field(default_factory=list)
    passes: list[Pass] = field(default_factory=list)
    mentions: Mentions = field(default_factory=Mentions)
    assumed: Guard = ALWAYS
    names: dict[Value, Place] = field(default_factory=dict)
    places: dict[Value, Place] = field(default_factory=dict)
    """Where each item of a loaded checkpoint is first asked for, and where each quotient is first taken."""
    annotated: dict[Value, ClassModel] = field(default_factory=dict)
    """The class that an annotation gives to a value whose origin is unseen."""
    reached: set[str] = field(default_factory=set)
    """The top-level functions and classes that it came to."""
    rebinding: Rebinding = field(default_factory=Rebinding)
    configured: list[Configured] = field(default_factory=list)
    settled: set[Function | ParsedFile] = field(default_factory=set)
    """The code in which a flag decided a test, outside all loops."""


@dataclass
class Exits:
    """The conditions under which the innermost loop's turn was left early."""

    broke: Guard = NEVER
    continued: Guard = NEVER


class Machine(Algebra):
    """Both sides of a branch are walked in turn. A write counts only under the condition `guard`."""

    def __init__(self, project: Codebase, place: Place, open_flags: bool = False) -> None:
        super().__init__(place)
        self.project, self.models, self.entry = project, project.models, place.frame.file
        self.open_flags = open_flags
        """Treat the script's constant flags as settings that the user may change."""
        self.record, self.budget = Record(), Budget()

        # Where the walk is now.
        self.frame = place.frame
        self.exits = Exits()
        self.modes: frozenset[str] = frozenset()
        self.interrupts: tuple[Loop, ...] = ()
        self.stack: list[object] = []
        self.consumers: list[Place] = []
        """The `for` statements whose bodies are being walked inside the loops of their generators."""
        self.reads: list[Cell] | None = None
        """While the expression of a `for` is evaluated, the cells that it reads."""
        self.flag_read = False
        """The current statement has read a cell that `is_flag`."""
        self.unrolled = 1
        """How many times over the current statement is walked, by loops over known items."""
        self.idle = 0
        """How many of the innermost calls are followed with no sign that they matter."""

        # What the script has set up so far.
        self.rank = Rank()
        self.modules: dict[Path, Frame] = {}
        self.walked: set[object] = set()
        self.declared: dict[Value, Value] = {}
        """The project's class that an annotation gives to a value, looked up only when it is needed."""
        self.configs: dict[Value, Source] = {}
        self.config_finders: dict[Value, Callable[[], Source]] = {}
        """The values that are whole configs, and how to find their files when they are needed."""
        self.handlers: list[Callable[[], None]] = []

    @contextmanager
    def under(self, condition: Guard) -> Iterator[None]:
        outer = self.guard
        self.guard = self.logic.both(outer, condition)
        yield
        self.guard = outer

    @contextmanager
    def mode(self, name: str) -> Iterator[None]:
        outer = self.modes
        self.modes = outer | {name}
        yield
        self.modes = outer

    def emit(self, kind: Kind, subject: Value | None = None, value: Value | None = None, **details: Any) -> Event:
        events = self.record.events
        event = Event(kind, self.place, len(events), self.guard, self.loops, self.modes, self.interrupts)
        event.subject, event.value = subject, value
        for name, detail in details.items():
            setattr(event, name, detail)
        events.append(event)
        self.record.of_kind[kind].append(event)
        return event

    def unseen(self, maker: Value | None, args: Arguments | None = None, name: str = "") -> Object:
        """Call code that is not in sight. It may keep, save or restore whatever it is given."""
        args = args or Arguments()
        event = self.emit(Kind.CALL, maker, name=name, args=args)
        event.value = result = Object(event, args, maker=maker)
        # What is made from a model's parameters or from an optimizer may well be an optimizer or a scheduler.
        result.tracked = any(
            arg.tracked and not is_term(arg, *_NUMBERS) and not isinstance(arg, Turn | Carried)
            for arg in args
            if not is_network(arg)
        )
        return result

    def summary(self, file: ParsedFile) -> FileSummary:
        return self.project.summaries.file(file)

    def parse(self, path: Path) -> ParsedFile | None:
        try:
            return self.project.workspace.parse(path)
        except UnreadableError as error:
            self.project.unreadable[path] = error
            return None
