"""The state of one walk: the current frame, loops and path condition, and the trace so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from resumelint.interpreter.vocabulary import Vocabulary
from resumelint.libraries.models import ClassModel, Models
from resumelint.project.imports import Importer
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace
from resumelint.trace.events import Event, Frame, Kind, Loop, Pass, Place
from resumelint.trace.logic import ALWAYS, NEVER, BudgetError, Guard, Logic, Variables
from resumelint.trace.values import (
    Arguments,
    Carried,
    Cell,
    Choice,
    Const,
    Function,
    GlobalRng,
    Loaded,
    Object,
    Option,
    Rank,
    Term,
    Turn,
    Value,
    is_network,
    is_term,
)

if TYPE_CHECKING:
    from resumelint.source.syntax import ParsedFile

MAX_STATEMENTS = 200_000
MAX_OPTIONS = 8
MAX_CHOICE_TESTS = 12
MAX_MERGED_TESTS = 14


@dataclass
class Project:
    """What every walk from one entry file shares."""

    workspace: Workspace
    importer: Importer
    models: Models
    vocabulary: Vocabulary
    unreadable: dict[Path, UnreadableError]


@dataclass(eq=False)
class Atom:
    """A test whose outcome is not known."""

    term: Term
    place: Place
    holds: Guard


@dataclass
class Exits:
    """The conditions under which the innermost loop's turn was left early."""

    broke: Guard = NEVER
    continued: Guard = NEVER


class Machine:
    """Both sides of a branch are walked in turn. A write counts only under the condition `guard`."""

    def __init__(self, project: Project, place: Place, open_flags: bool = False) -> None:
        self.project = project
        self.models = project.models
        self.logic = Logic()
        self.place = place
        self.frame = place.frame
        self.guard: Guard = ALWAYS
        self.loops: tuple[Loop, ...] = ()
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
        self.idle_statements = self.layers = 0
        self.visits: dict[object, int] = {}
        self.entry = place.frame.file
        self.open_flags = open_flags
        """Treat the script's constant flags as settings that the user may change."""
        self.skipped_restore = False
        """A branch that mentions loading was passed over because of a constant."""
        self.exhausted = self.too_deep = False

        self.events: list[Event] = []
        self.all_loops: list[Loop] = []
        self.carried: list[Carried] = []
        self.passes: list[Pass] = []
        self.atoms: list[Atom] = []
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
        self.tests: dict[Value, Guard] = {}
        self.terms: defaultdict[str, list[Term]] = defaultdict(list)
        """The shared terms, by operation."""
        self.equalities: dict[Value, dict[Value, Guard]] = {}

        self._shared: dict[object, Any] = {}
        self._statements = 0
        self.none = self.const(None)
        self.rank = Rank()

    def shared(self, key: object, make: Callable[[], Any]) -> Any:
        found = self._shared.get(key)
        if found is None:
            found = self._shared[key] = make()
        return found

    def const(self, value: object) -> Const:
        key = (type(value), value)
        found: Const | None = self._shared.get(key)
        if found is None:
            found = self._shared[key] = Const(value)
        return found

    def term(self, op: str, *args: Value) -> Term:
        key = (op, args)
        found: Term | None = self._shared.get(key)
        if found is None:
            found = self._shared[key] = Term(op, args)
            self.terms[op].append(found)
            if op in _KEEPS_TRACK and any(arg.tracked for arg in args):
                found.tracked = True
        return found

    def rng(self, library: str) -> GlobalRng:
        found: GlobalRng = self.shared(("rng", library), lambda: GlobalRng(library))
        return found

    def options(self, value: Value, guard: Guard | None = None) -> list[Option]:
        """The plain values that it can be here, each with the whole condition under which it is."""
        guard = self.guard if guard is None else guard
        if not isinstance(value, Choice):
            return [(guard, value)]
        found: dict[Value, Guard] = {}
        for condition, option in value.options:
            narrowed = self.logic.both(guard, condition)
            for final, plain in self.options(option, narrowed) if narrowed else ():
                if plain in found:
                    differing = self.logic.support(found[plain]) ^ self.logic.support(final)
                    final = (
                        guard if differing.bit_count() > MAX_CHOICE_TESTS else self.logic.either(found[plain], final)
                    )
                found[plain] = final
        return [(condition, plain) for plain, condition in found.items()]

    def choice(self, options: Iterable[Option]) -> Value:
        """The value that is each of these under its condition, less those that cannot be here."""
        merged: dict[Value, Guard] = {}
        for guard, value in options:
            if self.logic.meet(guard, self.guard):
                merged[value] = self.logic.either(merged[value], guard) if value in merged else guard
        if len(merged) <= 1:
            only = next(iter(merged), None) or Value()
            return self.narrow(only)
        key = tuple((guard, value) for value, guard in merged.items())
        found: Value | None = self._shared.get(key)
        if found is None:
            tests = self.logic.support(*merged.values())
            for each in merged:
                tests |= each.tests if isinstance(each, Choice) else 0
            intricate = len(merged) > MAX_OPTIONS or self._beyond_guard(tests) > MAX_CHOICE_TESTS
            if intricate and not any(map(_is_precious, merged)):
                found = self.term("any", *merged)
            else:
                found = Choice(key, tests)
                found.tracked = any(value.tracked for value in merged)
            self._shared[key] = found
        return found

    def any_of(self, guards: list[Guard], what: Value) -> Guard:
        """Their disjunction; or, where that would be too intricate, one unknown test that stands for `what`."""
        if len(guards) > 1 and self.new_tests(*guards) > MAX_MERGED_TESTS:
            return self.atom(self.term("true", what))
        return self.logic.any(guards)

    def atom(self, term: Term) -> Guard:
        """The condition that an unknown test holds."""
        found: Guard | None = self._shared.get(("atom", term))
        if found is None:
            found = self._shared["atom", term] = self.logic.variable(len(self.atoms))
            self.atoms.append(Atom(term, self.place, found))
        return found

    def new_tests(self, *guards: Guard) -> int:
        """How many tests these conditions depend on beyond those of the current one."""
        return self._beyond_guard(self.logic.support(*guards))

    def _beyond_guard(self, tests: Variables) -> int:
        return (tests & ~self.logic.support(self.guard)).bit_count()

    def narrow(self, value: Value) -> Value:
        if isinstance(value, Choice) and not all(self.logic.meet(guard, self.guard) for guard, _ in value.options):
            return self.choice(value.options)
        return value

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Apply the action to every option of the value, under that option's condition."""
        if not isinstance(value, Choice):
            return action(value)
        outer, results = self.guard, []
        for condition, option in value.options:
            self.guard = self.logic.both(outer, condition)
            if self.guard:
                results.append((condition, self.each(option, action)))
        self.guard = outer
        return self.choice(results)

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
        self.idle_statements += self.idle > 0
        if self._statements > MAX_STATEMENTS:
            raise BudgetError("too many statements")

    def give_up(self, reason: str) -> None:
        self.gaps.append((f"the analysis ran out of budget here ({reason}), so this run is not checked", self.place))
        self.spent, self.exhausted = (reason, self.place), True

    def leave_out(self, reason: str, place: Place) -> None:
        """A budget is spent, but the rest of the run can still be checked."""
        self.gaps.append((f"the analysis ran out of budget here ({reason})", place))
        self.spent = self.spent or (reason, place)

    def parse(self, path: Path) -> ParsedFile | None:
        try:
            return self.project.workspace.parse(path)
        except UnreadableError as error:
            self.project.unreadable[path] = error
            return None


def _is_precious(value: Value) -> bool:
    """It must keep its identity, however intricate the conditions under which it is chosen."""
    if isinstance(value, Choice):
        return any(map(_is_precious, value.parts()))
    if isinstance(value, Object):
        return value.tracked or value.cls is not None
    if isinstance(value, Function):
        return True
    return value.has_role or (value.tracked and not isinstance(value, Term | Loaded))


_NUMBERS = ("+", "-", "*", "//", "%", "/", "concat", "format")
_KEEPS_TRACK = frozenset(
    {"+", "-", "*", "//", "%", "/", "item", "int", "concat", "format", "any", "<", "==", "in", "not", "delegated"}
)
