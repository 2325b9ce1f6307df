"""The state of one walk: the current frame, loops and path condition, and the trace so far."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from resumelint.libraries.models import ClassModel, Models
from resumelint.project.graph import Graph
from resumelint.project.imports import Importer
from resumelint.project.summaries import Summaries
from resumelint.project.summary import FileSummary, Summary
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace
from resumelint.trace.algebra import Algebra
from resumelint.trace.events import Event, Frame, Kind, Loop, Pass, Place
from resumelint.trace.logic import ALWAYS, NEVER, BudgetError, Guard
from resumelint.trace.values import (
    Arguments,
    Carried,
    Cell,
    Object,
    Rank,
    Turn,
    Value,
    is_network,
    is_term,
)

if TYPE_CHECKING:
    from resumelint.source.syntax import ParsedFile

MAX_STATEMENTS = 200_000


@dataclass
class Codebase:
    """The code in sight of one entry file, and the models of what is not. Every walk from that file shares it."""

    workspace: Workspace
    importer: Importer
    models: Models
    summaries: Summaries
    graph: Graph
    unreadable: dict[Path, UnreadableError]


Project = Codebase


@dataclass
class Exits:
    """The conditions under which the innermost loop's turn was left early."""

    broke: Guard = NEVER
    continued: Guard = NEVER


class Machine(Algebra):
    """Both sides of a branch are walked in turn. A write counts only under the condition `guard`."""

    def __init__(self, project: Codebase, place: Place, open_flags: bool = False) -> None:
        super().__init__(place)
        self.project = project
        self.models = project.models
        self.frame = place.frame
        self.exits = Exits()
        self.modes: frozenset[str] = frozenset()
        self.interrupts: tuple[Loop, ...] = ()
        self.stack: list[object] = []
        self.consumers: list[Place] = []
        """The `for` statements whose bodies are being walked inside the loops of their generators."""
        self.reads: list[Cell] | None = None
        """While the expression of a `for` is evaluated, the cells that it reads."""
        self.unrolled = 1
        """How many times over the current statement is walked, by loops over known items."""
        self.idle = 0
        """How many of the innermost calls are followed with no sign that they matter."""
        self.idle_work = self.layers = 0
        self.visits: dict[object, int] = {}
        self.entry = place.frame.file
        self.open_flags = open_flags
        """Treat the script's constant flags as settings that the user may change."""
        self.settled: set[Summary] = set()
        """The code in which a constant decided a test, outside all loops."""
        self.exhausted = self.too_deep = False

        self.events: list[Event] = []
        self.all_loops: list[Loop] = []
        self.carried: list[Carried] = []
        self.passes: list[Pass] = []
        self.assumed: Guard = ALWAYS
        self.names: dict[Value, Place] = {}
        self.places: dict[Value, Place] = {}
        """Where each item of a loaded checkpoint is first asked for, and where each quotient is first taken."""
        self.annotated: dict[Value, ClassModel] = {}
        """The class that an annotation gives to a value whose origin is unseen."""
        self.declared: dict[Value, Value] = {}
        """Likewise for the project's own classes, each looked up only when it is needed."""
        self.gaps: list[tuple[str, Place]] = []
        """Where the analysis lost track, and why."""
        self.spent: tuple[str, Place] | None = None
        """The budget that left all or part of the run unchecked, and where it ran out."""
        self.reached: set[str] = set()
        self.modules: dict[Path, Frame] = {}
        self.walked: set[object] = set()
        self.handlers: list[Callable[[], None]] = []

        self._statements = 0
        self.rank = Rank()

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
        event = Event(
            kind,
            self.place,
            len(self.events),
            self.guard,
            self.loops,
            self.modes,
            self.interrupts,
            subject,
            value,
            **details,
        )
        self.events.append(event)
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

    def count_statement(self) -> None:
        self._statements += 1
        if self._statements > MAX_STATEMENTS:
            raise BudgetError("too many statements")

    def give_up(self, reason: str) -> None:
        self.gaps.append((f"the analysis ran out of budget here ({reason}), so this run is not checked", self.place))
        self.spent, self.exhausted = (reason, self.place), True

    def leave_out(self, reason: str, place: Place) -> None:
        """A budget is spent, but the rest of the run can still be checked."""
        self.gaps.append((f"the analysis ran out of budget here ({reason})", place))
        self.spent = self.spent or (reason, place)

    def summary(self, file: ParsedFile) -> FileSummary:
        return self.project.summaries.file(file)

    def parse(self, path: Path) -> ParsedFile | None:
        try:
            return self.project.workspace.parse(path)
        except UnreadableError as error:
            self.project.unreadable[path] = error
            return None


_NUMBERS = ("+", "-", "*", "//", "%", "/", "concat", "format")
