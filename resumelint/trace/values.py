"""The values that the analysis follows. All compare by identity; equal constants and terms are shared.

None has a `repr` of its fields, which lead to the whole trace and would take hours to print.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from resumelint.project.summary import NOTHING, Summary
from resumelint.trace.logic import Guard, Variables

if TYPE_CHECKING:
    import libcst as cst

    from resumelint.libraries.models import ClassModel
    from resumelint.project.imports import ModuleLocation
    from resumelint.source.syntax import Piece
    from resumelint.trace.events import Event, Frame, Loop, Place


class Value:
    """Anything that an expression can stand for. A bare `Value` is unknown."""

    attrs: dict[str, Cell] | None = None
    tracked = False
    """It is, holds or derives from training state, so a call that takes it is followed."""
    has_role = False
    """It has been used as only an optimizer, a loader or the like is."""
    absorbed: tuple[Value, ...] = ()
    """What was put into it under keys that are not known."""

    def parts(self) -> Iterable[Value]:
        """The values that this one is computed from or contains."""
        return ()


Option = tuple[Guard, Value]


@dataclass(eq=False, repr=False, slots=True)
class Cell:
    """A variable, attribute or dict entry: what it holds under each condition, and how that came to be."""

    name: str
    owner: Value | Frame | None
    options: list[Option] = field(default_factory=list)
    writes: list[Event] = field(default_factory=list)
    loops: tuple[Loop, ...] = ()
    """The loops in whose current turn `options` is known to hold."""
    is_flag: bool = False
    """It has held a constant that the user may be meant to edit, or something made from one."""


@dataclass(eq=False, repr=False)
class Const(Value):
    value: object


@dataclass(eq=False, repr=False)
class Term(Value):
    """An operation without effects on other values: `epoch + 1`, `args.lr`, `len(loader)`."""

    op: str
    args: tuple[Value, ...]

    def parts(self) -> Iterable[Value]:
        return self.args


@dataclass(eq=False, repr=False)
class Choice(Value):
    """One of several values, each under its own condition."""

    options: tuple[Option, ...]
    tests: Variables = 0
    """All the tests that its options depend on, and those of the choices among them."""

    def parts(self) -> Iterable[Value]:
        return [value for _, value in self.options]

    @cached_property
    def ways(self) -> int:
        """How many ways lead through it, and the choices in it, to a plain value."""
        return sum(value.ways if isinstance(value, Choice) else 1 for _, value in self.options)

    @cached_property
    def objects(self) -> set[Value]:
        """The objects and dicts among its options, and among those of the choices in it."""
        own = {value for _, value in self.options if isinstance(value, Object | DictValue)}
        return own.union(*(value.objects for _, value in self.options if isinstance(value, Choice)))


@dataclass(eq=False, repr=False)
class Turn(Value):
    """The number of a loop's current turn. Over a `range` it begins at `first`, otherwise at 0."""

    loop: Loop
    first: Value
    tracked = True

    def parts(self) -> Iterable[Value]:
        return (self.first,)


@dataclass(eq=False, repr=False)
class Carried(Value):
    """What a cell holds as a turn of `loop` begins: `initial` at first, later whatever the loop left there."""

    cell: Cell
    loop: Loop
    initial: Value
    tracked = True

    @property
    def updates(self) -> list[Event]:
        return [write for write in self.cell.writes if self.loop in write.loops]

    def parts(self) -> Iterable[Value]:
        return (self.initial,)


class Rank(Value):
    """The number of this process."""


@dataclass(eq=False, repr=False)
class GlobalRng(Value):
    library: str


@dataclass(eq=False, repr=False)
class Snapshot(Value):
    """The state of `owner`, as taken by `event`."""

    owner: Value
    event: Event
    tracked = True


@dataclass(eq=False, repr=False)
class Loaded(Value):
    """The content of the file that `event` read."""

    event: Event
    tracked = True


@dataclass(slots=True)
class Arguments:
    positional: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    spread: list[Value] = field(default_factory=list)
    """`*args` and `**kwargs` whose content is not known."""

    def __iter__(self) -> Iterator[Value]:
        return iter((*self.positional, *self.keywords.values(), *self.spread))


@dataclass(eq=False, repr=False)
class Object(Value):
    """An instance of a library class (`model`), of the project's own (`cls`), or the result of unseen code."""

    built: Event
    args: Arguments
    model: ClassModel | None = None
    cls: Class | None = None
    maker: Value | None = None
    """What was called, or the object whose method was, if that code is unseen."""
    given: dict[str, Value] = field(default_factory=dict)
    """The arguments of the library's constructor, by name."""
    copy_of: Value | None = None
    holds_state: bool = False

    @property
    def opaque(self) -> bool:
        return self.model is None and self.cls is None

    @property
    def engine(self) -> Object | None:
        """The bit generator that a generator is built on, and that holds its state."""
        seed = self.given.get("seed")
        return seed if isinstance(seed, Object) and seed.model and seed.model.role == "generator" else None

    def parameter(self, slot: str) -> str:
        """The name of the constructor's parameter that its model puts in this slot."""
        return self.model.use.get(slot, slot) if self.model else slot

    def parts(self) -> Iterable[Value]:
        if not self.opaque:
            return ()
        return [*self.args, self.maker] if self.maker else self.args


@dataclass(eq=False, repr=False, kw_only=True)
class Lineage(Object):
    """State that never changes in place: the values that a loop puts in one variable, or in one part of a tree."""

    name: str
    carried: Carried
    """Its value as a turn of the outermost loop begins."""
    home: Cell
    """The variable that holds it, alone or in a tree."""


@dataclass(eq=False, repr=False)
class DictValue(Value):
    place: Place
    entries: dict[object, Cell] = field(default_factory=dict)
    state_of: Snapshot | None = None
    """Set where this is what an object's own `state_dict` returned."""
    withheld: frozenset[object] = frozenset()
    """Keys that it lacks, whatever else is unknown about it."""
    of_lists: bool = False
    """A `defaultdict(list)`."""

    def parts(self) -> Iterable[Value]:
        held = [value for cell in self.entries.values() for _, value in cell.options]
        return [*held, self.state_of] if self.state_of else held


@dataclass(eq=False, repr=False)
class ListValue(Value):
    """A list, tuple or set. Unless it is `exact`, the items are only samples of what it holds."""

    items: list[Option]
    exact: bool = True
    loops: tuple[Loop, ...] = ()
    home: Cell | None = None
    """The attribute that it was last assigned to."""

    def parts(self) -> Iterable[Value]:
        return [value for _, value in self.items]


@dataclass(eq=False, repr=False)
class View(Value):
    """An iterable over others: range, iter, enumerate, zip, skip, cycle, lazy or chain."""

    kind: str
    sources: tuple[Value, ...]
    made: Event
    amount: Value | None = None
    """Where a range or a numbering starts, or how many items are skipped."""
    stop: Value | None = None
    eager: bool = True
    """Making it calls `iter` on its sources."""
    homes: list[Cell] = field(default_factory=list)
    """The cells that it was assigned to."""

    def parts(self) -> Iterable[Value]:
        return [*self.sources, *filter(None, (self.amount, self.stop))]


@dataclass(eq=False, repr=False)
class Function(Value):
    node: cst.FunctionDef | cst.Lambda
    piece: Piece
    closure: Frame
    decorators: frozenset[str] = frozenset()
    owner: Class | None = None
    summary: Summary = NOTHING
    """Empty for a lambda."""
    wrappers: tuple[Value, ...] = ()
    """Those of its decorators that are applied when it is first called."""

    @property
    def name(self) -> str:
        return getattr(getattr(self.node, "name", None), "value", "")


@dataclass(eq=False, repr=False)
class Partial(Value):
    """A callable with its first arguments given: a bound method, or `functools.partial`."""

    function: Value
    args: Arguments

    def parts(self) -> Iterable[Value]:
        return self.args


@dataclass(eq=False, repr=False)
class Suspended(Value):
    """A generator. Its body is walked when something is taken from it."""

    resume: Callable[[], Value]
    args: Arguments
    loops: tuple[Loop, ...]
    interleave: Callable[[Callable[[Value], None]], object] | None = None
    """Walks it, and hands over each item as it is yielded. Only a generator that trains or saves has this."""
    tracked = True

    def parts(self) -> Iterable[Value]:
        return self.args


@dataclass(eq=False, repr=False)
class Class(Value):
    node: cst.ClassDef
    frame: Frame
    decorators: frozenset[str]
    lineage: list[Class] = field(default_factory=list)
    """The class and those of its bases that are the project's own, in the order of lookup."""
    model: ClassModel | None = None
    foreign: bool = False
    """It has a base class that is neither in sight nor modelled."""
    is_record: bool = False
    makes_dicts: bool = False
    """Calling it gives a plain dict: it is a `TypedDict`, or a dict whose items are also its attributes."""
    fields: dict[str, cst.BaseExpression] = field(default_factory=dict)
    """The names annotated in its body, with their annotations."""

    def member(self, name: str, after: Class | None = None) -> Value | None:
        start = self.lineage.index(after) + 1 if after in self.lineage else 0
        for cls in self.lineage[start:]:
            cell = cls.frame.cells.get(name)
            if cell and cell.options:
                return cell.options[0][1]
        return None


@dataclass(eq=False, repr=False)
class Super(Value):
    instance: Value
    after: Class


@dataclass(eq=False, repr=False)
class Module(Value):
    """A module of the project."""

    name: str
    location: ModuleLocation


@dataclass(eq=False, repr=False)
class External(Value):
    """A dotted name outside the project."""

    name: str


@dataclass(eq=False, repr=False)
class Deferred(Value):
    """A value that is worked out only when it is used, such as an imported name."""

    resolve: Callable[[], Value]
    value: Value | None = None


UNKNOWN_KEY = object()


def constant(value: Value | None, default: object = None) -> object:
    """The Python value of a constant, also of one that the user is expected to edit."""
    while True:
        if isinstance(value, Term) and value.op == "setting":
            value = value.args[0]
        elif isinstance(value, Const):
            return value.value
        else:
            return default


def is_term(value: Value | None, *ops: str) -> bool:
    return isinstance(value, Term) and value.op in ops


def is_network(value: Value) -> bool:
    """It is a module of layers that holds no other training state."""
    if isinstance(value, Choice):
        return all(is_network(option) or isinstance(option, Const) for option in value.parts())
    return (
        isinstance(value, Object) and value.model is not None and value.model.role == "model" and not value.holds_state
    )


def owners(value: Value) -> Iterator[Value]:
    """The value, and in turn what it is an attribute, item, element or method result of."""
    while True:
        yield value
        if isinstance(value, Term) and value.op in ("attr", "item", "element", "method"):
            value = value.args[0]
        elif isinstance(value, Object) and value.opaque and value.maker:
            value = value.maker
        else:
            return


def descendants(value: Value, stop: Callable[[Value], bool] | None = None) -> Iterator[Value]:
    """The value and all that it is computed from, each once, not looking into those that meet `stop`."""
    seen, stack = {value}, [value]
    while stack:
        current = stack.pop()
        yield current
        if stop and stop(current):
            continue
        for part in (*current.parts(), *current.absorbed):
            if part not in seen:
                seen.add(part)
                stack.append(part)


class Reach:
    """Tells whether a value is computed from one that meets `goal`, and remembers the answers."""

    def __init__(self, goal: Callable[[Value], bool], stop: Callable[[Value], bool] | None = None) -> None:
        self._goal, self._stop = goal, stop
        self._known: dict[Value, bool] = {}

    def __call__(self, value: Value | None) -> bool:
        if value is None:
            return False
        found = self._known.get(value)
        if found is None:
            self._known[value] = found = self._goal(value)
            if not found and not (self._stop and self._stop(value)):
                for part in (*value.parts(), *value.absorbed):
                    known = self._known.get(part)
                    if self(part) if known is None else known:
                        found = self._known[value] = True
                        break
        return found
