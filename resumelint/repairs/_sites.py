"""Relates the events of a run to the statements and calls that cause them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Block, Statement
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Frame, Kind, Loop, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import DictValue, Object

MAY_DRAW = (Kind.BUILD, Kind.DRAW, Kind.INITIALISE, Kind.ITERATE, Kind.CALL)
"""The events that may take numbers from a global generator."""


@dataclass(frozen=True)
class Spot:
    """A place at one moment of the walk."""

    place: Place
    time: int
    guard: Guard

    @classmethod
    def of(cls, event: Event) -> Spot:
        return cls(event.place, event.time, event.guard)

    @classmethod
    def before(cls, loop: Loop) -> Spot:
        """As the loop is reached, and as each of its turns begins."""
        return cls(loop.place, loop.start, loop.guard)

    @classmethod
    def making(cls, holder: DictValue | Object) -> Spot:
        """As the object is built, or the dict gets its first entry."""
        if isinstance(holder, Object):
            return cls.of(holder.built)
        if not holder.entries:
            raise NoFixError("the checkpoint's dict gets no entry in sight")
        made = min((cell.writes[0] for cell in holder.entries.values()), key=lambda write: write.time)
        return cls(holder.place, made.time, made.guard)

    def outward(self) -> Iterator[Spot]:
        """This spot, then the call that led to it, and so on."""
        yield self
        frame = self.place.frame
        if frame.caller:
            yield from Spot(frame.caller, frame.entered, self.guard).outward()

    def within(self, frame: Frame) -> Spot | None:
        """Where that call of a function stands while this happens."""
        return next((spot for spot in self.outward() if spot.place.frame is frame), None)


At = Spot | Event
"""Code that is put in there runs just before the event."""


@dataclass(frozen=True)
class Apart:
    """Two statements of one block, of which `first` stands above `second`."""

    frame: Frame
    first: Statement
    between: list[Statement]
    second: Statement


def site_in(frame: Frame, place: Place) -> Place | None:
    """The place itself, or the call in `frame` that leads to it."""
    return next((site for site in place.callers() if site.frame is frame), None)


def statement_at(editor: Editor, place: Place) -> Statement:
    return editor.statement(place.head)


def apart(editor: Editor, earlier: Place, later: Place) -> Apart:
    """The statements that lead to two places, in the innermost block that leads to both."""
    for site in earlier.callers():
        other = site_in(site.frame, later)
        if other is None:
            continue
        first, second = side_by_side(editor, statement_at(editor, site), statement_at(editor, other))
        siblings = editor.view(first).siblings(first)
        start, end = siblings.index(first), siblings.index(second)
        if start < end:
            return Apart(site.frame, first, siblings[start + 1 : end], second)
        break
    raise NoFixError(f"`{_short(earlier)}` and `{_short(later)}` do not follow each other in one block")


def _short(place: Place) -> str:
    return f"{place.callee}(...)" if isinstance(place.node, cst.Call) else place.code.partition(":")[0]


def caused_by(run: Run, editor: Editor, frame: Frame, statements: Sequence[Statement], *kinds: Kind) -> list[Event]:
    """The events of these kinds that happen while the statements run in `frame`."""
    view = editor.view(frame.file.path)
    extents = [view.extent(statement) for statement in statements]
    found = []
    for event in run.timeline.events(*kinds):
        if site := site_in(frame, event.place):
            start, _ = view.source.offsets(site.head)
            if any(extent.start <= start < extent.end for extent in extents):
                found.append(event)
    return found


def in_first_run(run: Run, events: Sequence[Event], restore: Event) -> list[Event]:
    """Those of the events that can happen without the restore."""
    return [event for event in events if run.timeline.possible(event.guard, run.logic.negate(restore.guard))]


def load_receiver(run: Run, editor: Editor, restore: Event) -> str | None:
    """The `x` of `x.load_state_dict(...)`, unless that call loads other objects too, as in a loop over a registry."""
    call = editor.find(restore.place.location, cst.BaseExpression)
    method = call.func if isinstance(call, cst.Call) else None
    same_call = [event for event in run.timeline.events(Kind.RESTORE) if event.place.node is restore.place.node]
    alone = all(event.subject is restore.subject or _stands_in_for(run, event, restore) for event in same_call)
    if isinstance(method, cst.Attribute) and method.attr.value == "load_state_dict" and alone:
        return editor.code(method.value)
    return None


def _stands_in_for(run: Run, one: Event, other: Event) -> bool:
    """Under other settings, the call loads another object of the same library class."""
    first, second = (getattr(event.subject, "model", None) for event in (one, other))
    return first is not None and first is second and not run.timeline.possible(one.guard, other.guard)


def constructor(editor: Editor, state: State) -> cst.Call:
    """The call that builds an object of a library's own class."""
    if state.built is None or getattr(state.value, "cls", None):
        raise NoFixError("it is of the project's own class, whose arguments may differ")
    return editor.find(state.built.location, cst.Call)


def side_by_side(editor: Editor, *statements: Statement) -> list[Statement]:
    """For each statement, the one that is or holds it in the innermost block that holds them all."""
    view = editor.view(statements[0])
    blocks = (outer for outer in view.ancestors(statements[0]) if isinstance(outer, Block))
    block = next(block for block in blocks if all(block in view.ancestors(each) for each in statements))
    return [view.statement_in(block, each) for each in statements]


def range_start(loop: Loop) -> str | None:
    """The variable or attribute that a `for` over `range(start, stop)` starts from."""
    call = getattr(loop.place.node, "iter", None)
    while isinstance(call, cst.Call) and call.args and isinstance(call.args[0].value, cst.Call):
        call = call.args[0].value  # inside a progress bar
    args = [arg.value for arg in getattr(call, "args", ()) if not arg.keyword]
    is_named = len(args) == 2 and isinstance(args[0], cst.Name | cst.Attribute)
    return loop.place.at(args[0]).code if loop.turn and is_named else None
