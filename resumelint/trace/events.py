"""What the walk leaves behind: events in order, each with its place, its loops and its condition."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from resumelint.libraries.flags import variable_for
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import (
    Arguments,
    Carried,
    Cell,
    Const,
    DictValue,
    Function,
    Option,
    Snapshot,
    Turn,
    Value,
    View,
    constant,
)

if TYPE_CHECKING:
    import libcst as cst

    from resumelint.findings import Location
    from resumelint.libraries.models import CallModel
    from resumelint.source.syntax import ParsedFile, Piece


@dataclass(eq=False, repr=False, slots=True)
class Frame:
    """The variables of a module, of a class body, or of one call of a function."""

    file: ParsedFile
    outer: Frame | None = None
    """Where names that are not its own are looked up."""
    function: Function | None = None
    caller: Place | None = None
    entered: int = 0
    cells: dict[str, Cell] = field(default_factory=dict)
    shared: dict[str, Frame] = field(default_factory=dict)
    """Names declared `global` or `nonlocal`, and the frames that own them."""
    returns: list[Option] = field(default_factory=list)
    returned: Guard = NEVER
    """The condition under which it returned from inside a loop."""
    yields: list[Value] = field(default_factory=list)
    consumer: Callable[[Value], None] | None = None
    """What runs at each `yield`."""
    receiver: Value | None = None
    on_demand: bool = False
    """An imported module, whose statements are walked only when a name that they bind is needed."""


@dataclass(eq=False, repr=False, slots=True)
class Place:
    """A libcst node, and the call of the function in which it was reached."""

    piece: Piece
    node: cst.CSTNode
    frame: Frame
    statement: cst.CSTNode

    @property
    def location(self) -> Location:
        return self.piece.location(self.node)

    @property
    def code(self) -> str:
        """The node's source text, on one line."""
        return " ".join(self.piece.code(self.node).split())

    @property
    def head(self) -> Location:
        """Its location; for a loop, only what it runs over or tests."""
        return self.piece.location(getattr(self.node, "iter", None) or getattr(self.node, "test", None) or self.node)

    @property
    def callee(self) -> str:
        """For a call, the source text of what is called."""
        return self.at(getattr(self.node, "func", self.node)).code

    def argument(self, keyword: str) -> Place:
        """The keyword argument of this call; the call itself if it has none of that name."""
        args = getattr(self.node, "args", ())
        return next((self.at(arg.value) for arg in args if arg.keyword and arg.keyword.value == keyword), self)

    def at(self, node: cst.CSTNode) -> Place:
        """Another node of the same statement."""
        return Place(self.piece, node, self.frame, self.statement)

    def callers(self) -> list[Place]:
        """This place, then the call that led to it, and so on to the entry point."""
        chain = [self]
        while chain[-1].frame.caller:
            chain.append(chain[-1].frame.caller)
        return chain


@dataclass(frozen=True, eq=False, repr=False)
class Configured:
    """Code that the walk came to only because a config names it."""

    code: Value
    time: int
    name: str
    location: Location
    chosen: str
    """The config that the walk kept to, where several fit."""


@dataclass(eq=False, repr=False)
class Loop:
    place: Place
    outer: tuple[Loop, ...]
    guard: Guard
    start: int
    end: int = 0
    turn: Turn | None = None
    """The loop variable, if it runs over a range."""
    limit: Value | None = None
    """The end of its range, or the test of a `while`."""
    header_cells: list[Cell] = field(default_factory=list)
    """The variables and attributes that the expression of a `for` reads."""
    carried: list[Carried] = field(default_factory=list)


class Kind(Enum):
    """What an event does. The comment names its `subject`, then its `value`."""

    __hash__ = object.__hash__  # that of `Enum` is written in Python, and every event is filed under its kind

    BUILD = auto()
    ASSIGN = auto()  # -, what a cell now holds
    STORE = auto()  # an object, what goes into its attribute or item `name`
    CALL = auto()  # what is called or whose method `name` is, the result; the code is unseen
    SHOW = auto()  # printed or logged: `args`
    JUMP = auto()  # `name` is break, continue or return
    ITERATE = auto()
    BACKWARD = auto()  # -, the loss
    STEP = auto()  # an optimizer, scheduler or scaler
    USE = auto()  # an object whose method `name` gives away its role
    MUTATE = auto()  # tensors that are changed in place
    INITIALISE = auto()  # weights that are drawn anew
    SET_EPOCH = auto()  # a sampler, loader or dataset, the epoch
    SEED = auto()  # a generator, the seed
    DRAW = auto()  # a generator, the result
    CAPTURE = auto()  # an object, its state
    RESTORE = auto()  # an object, the state that it is given
    SAVE = auto()  # the library object that saves, if any, and the content; also `path` and `entries`
    LOAD = auto()  # likewise
    READ = auto()  # a dict, its item `name`, which raises if absent
    RENAME = auto()  # the old path; `path` is the new one
    COPY = auto()  # likewise
    REMOVE = auto()  # the path of a file or folder
    PICK = auto()  # the items put in their natural order, the result
    PREPARE = auto()  # an object, the library object that takes it over
    REGISTER = auto()  # likewise, for checkpointing alone
    FIT = auto()  # a library's trainer, where it resumes from
    NOTE = auto()  # a library call that rules ask about by `name`, with its `given` arguments


@dataclass(eq=False, repr=False, slots=True)
class Event:
    kind: Kind
    place: Place
    time: int
    guard: Guard
    loops: tuple[Loop, ...]
    modes: frozenset[str]
    """Where it happens: `no_grad`, `fork_rng`, `data` (a dataset or sampler), `generator`, `attempt` (in a `try`),
    `differentiated` (in a function whose gradient is taken), `target` (as a restore fills its target).
    """
    interrupts: tuple[Loop, ...]
    """The loops that may have been cut short to get here, by a signal or an exception."""
    subject: Value | None = None
    value: Value | None = None
    name: str = ""
    args: Arguments | None = None
    given: dict[str, Value] | None = None
    path: Value | None = None
    entries: tuple[Entry, ...] = ()
    empty_keys: tuple[tuple[object, ...], ...] = ()
    """Where the template of a load holds an empty dict."""
    cell: Cell | None = None
    traits: frozenset[str] = frozenset()
    """What the library model says of the call."""
    model: CallModel | None = None
    """For a save or a load, that model itself."""
    for_loaders: Guard = ALWAYS
    """A further condition, should the subject prove to be a loader."""

    def declares(self, name: object) -> bool:
        """It adds the option of this name to a parser."""
        if self.kind is not Kind.NOTE or self.name != "option":
            return False
        if destination := (self.given or {}).get("dest"):
            return constant(destination) == name
        flags = self.args.positional if self.args else []
        return any(isinstance(flag, Const) and variable_for(str(flag.value)) == name for flag in flags)

    @property
    def has_snapshot(self) -> bool:
        """A save writes what some object gave as its state."""
        return any(isinstance(entry.value, Snapshot) for entry in self.entries)

    @property
    def keys(self) -> set[object]:
        """The outermost keys of what a save writes."""
        return {entry.keys[0] for entry in self.entries if entry.keys}


@dataclass(eq=False, repr=False, slots=True)
class Entry:
    """One leaf of a checkpoint. A key that is not known is `UNKNOWN_KEY`."""

    keys: tuple[object, ...]
    value: Value
    guard: Guard
    place: Place
    container: DictValue | None = None
    for_loaders: Guard = ALWAYS


@dataclass(eq=False, repr=False)
class Pass:
    """Taking items from something that may be a loader."""

    source: Value
    taken: Event
    opened: Event
    """Where `iter` was called on the source."""
    views: tuple[View, ...]
    """The wrappers in between, outermost first."""
    own: Loop | None
    """The `for` loop over it; None where `next` is called."""
    item: Value
    spans: list[Loop]
    """The loops whose turns all take from this one iterator."""
    numbering: list[tuple[View, Value]] = field(default_factory=list)
    """Each `enumerate` or zipped range over it, with the index that it gives."""
