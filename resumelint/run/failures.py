"""Errors while resuming that the script swallows, so that training starts over."""

from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst

from resumelint.run.context import any_of
from resumelint.run.paths import Match
from resumelint.run.restores import parsed_starts
from resumelint.run.run import Run
from resumelint.source.nodes import find_all
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import Const, External, Function, Loaded, descendants

_ANY_ERROR = ("Exception", "BaseException")
# What reading a damaged file raises, and restoring state that does not fit.
_BAD_CONTENT = ("RuntimeError", "EOFError", "UnpicklingError")


@dataclass
class Catch:
    """An `except` clause that does not just raise, or a `suppress`."""

    place: Place
    failed: Guard
    """The condition that it catches something."""

    def covers(self, event: Event, whole: bool = False) -> bool:
        """The event happens in the block that it guards; with `whole`, or anywhere else in its statement."""
        statement = self.place.statement
        site = next((each for each in event.place.callers() if each.frame is self.place.frame), None)
        if site is None:
            return False
        span, row = self.place.at(statement).location, site.head.start.row
        handlers = () if whole else getattr(statement, "handlers", ())
        end = self.place.at(handlers[0]).location.start.row - 1 if handlers else span.end.row
        return span.start.row <= row <= end

    @property
    def errors(self) -> list[str]:
        """The last name of each class that it catches."""
        node = self.place.node
        caught = node.type if isinstance(node, cst.ExceptHandler | cst.ExceptStarHandler) else node
        if caught is None:
            return ["BaseException"]
        listed = getattr(caught, "elements", None) or getattr(caught, "args", None)
        return [self.place.at(each).code.rpartition(".")[2] for each in [e.value for e in listed or ()] or [caught]]

    @property
    def head(self) -> Place:
        return self.place.at(getattr(self.place.node, "type", None) or self.place.node)


def catches(run: Run) -> list[Catch]:
    return [Catch(atom.place, atom.holds) for atom in run.timeline.trace.atoms if atom.term.op == "fails"]


def swallowed(run: Run) -> Iterator[tuple[Catch, Event, Event]]:
    """Each clause after which a failed resume trains from the start, with the load and the save that then follows."""
    loads = [root.event for root in run.loaded if isinstance(root, Loaded)]
    restores = [each for state in run.with_role("model") for each in state.restores if _reads(run, each, loads)]
    for catch in catches(run):
        if set(catch.errors).isdisjoint((*_ANY_ERROR, *_BAD_CONTENT)):
            continue
        covered = [load for load in loads if catch.covers(load) and any(_reads(run, e, [load]) for e in restores)]
        for load in covered[:1] or _read_within(run, catch, loads, restores):
            saves = [save for save in run.resume_saves if run.inside(save) and load.value]
            saves.sort(key=lambda save: run.checkpoints.match(load.value or run.timeline.none, save) is not Match.YES)
            if saves and not _may_raise(catch.place.node) and _starts_over(run, catch, load):
                yield catch, load, saves[0]


def _reads(run: Run, restore: Event, loads: list[Event]) -> bool:
    return any(origin.load in loads for origin in run.checkpoints.origins(restore.value))


def _read_within(run: Run, catch: Catch, loads: list[Event], restores: list[Event]) -> list[Event]:
    """The load of a checkpoint that is read earlier, and all of whose use the clause guards."""
    items = [each for each in run.timeline.events(Kind.READ) if run.before(each) and _reads(run, each, loads)]
    if not items or not restores or not all(map(catch.covers, (*restores, *items))):
        return []
    return [load for load in loads if _reads(run, restores[0], [load])][:1]


def _may_raise(node: cst.CSTNode) -> bool:
    return any(find_all(node, cst.Raise, cst.Assert))


def _calls_what_raises(run: Run, catch: Catch) -> bool:
    calls = (each for each in run.timeline.trace.mentions.calls if run.logic.implies(each.guard, catch.failed))
    functions = (each.subject for each in calls if isinstance(each.subject, Function))
    defined = ((each.piece, each.node) for each in functions if isinstance(each.node, cst.FunctionDef))
    return any(_may_raise(statement) for piece, node in defined for statement in piece.body(node)[1])


def _may_end(event: Event) -> bool:
    """It ends the process, or is a call of a function that is not in sight."""
    if event.kind is Kind.CALL:
        return isinstance(event.subject, External)
    return event.kind is Kind.NOTE and event.name == "exit"


def _starts_over(run: Run, catch: Catch, load: Event) -> bool:
    """The timeline leaves out what follows a failed load, so this asks the whole trace."""
    logic, failing = run.logic, run.logic.both(catch.failed, load.guard)
    later = [each for each in run.timeline.trace.events[load.time :] if logic.meet(each.guard, failing)]
    handling = [each for each in later if logic.implies(each.guard, catch.failed)]
    if set(load.loops).difference(run.loop.outer) or any(each.kind in (Kind.RENAME, Kind.COPY) for each in handling):
        return False  # it tries one checkpoint after another, or keeps the one that it cannot read
    if any(map(_may_end, handling)) or _calls_what_raises(run, catch):
        return False
    if run.managed and catch.covers(run.managed):
        fits = [each for each in handling if each.kind is Kind.FIT]
        return bool(fits) and not logic.meet(any_of(run, fits), run.timeline.true(fits[0].value))
    later = list(filter(run.before, later))
    if any(map(catch.covers, run.updates)) or not logic.meet(failing, run.loop.guard):
        return False
    if any(write.time > load.time and not catch.covers(write, whole=True) for write, _ in parsed_starts(run)):
        return False  # the count goes on from the checkpoint's name
    return not any(_is_checked(run, catch, each) or _is_other_way(run, catch, each, load) for each in later)


def _is_checked(run: Run, catch: Catch, event: Event) -> bool:
    """A test that raises tells a failed resume from one that worked."""
    if event.kind is not Kind.NOTE or event.name not in ("assert", "checked"):
        return False
    return bool(run.logic.support(run.timeline.true(event.value), event.guard) & run.logic.support(catch.failed))


def _is_other_way(run: Run, catch: Catch, event: Event, load: Event) -> bool:
    """After the failure, it may restore the weights from another checkpoint; or it needs the one that failed."""
    if catch.covers(event):
        return False
    if event.kind is Kind.CALL:
        is_handling = run.logic.implies(event.guard, catch.failed)
        return is_handling and any(each in run.states for each in (event.subject, *(event.args or ())))
    if event.kind is not Kind.RESTORE or run.roles.of.get(event.subject or run.timeline.none) != "model":
        return False
    failing = run.logic.both(catch.failed, load.guard)
    options = [each for _, each in run.timeline.branches(event.value or run.timeline.none, failing)]
    origins = [origin for each in options for origin in run.checkpoints.origins(each)]
    own = [each for each in origins if run.checkpoints.sources(each.root) or _lies_under(each.load, load)]
    if own and all(each.load and catch.covers(each.load) for each in own):
        is_else = catch.covers(event, whole=True) and not run.logic.implies(event.guard, catch.failed)
        return not is_else and not _has_default(run, catch, own[0].root)
    return bool(own) or not origins


def _lies_under(other: Event | None, load: Event) -> bool:
    parts = descendants(other.path) if other and other.path else ()
    return any(part is load.path for part in parts)


def _has_default(run: Run, catch: Catch, checkpoint: object) -> bool:
    """The variable that the guarded block reads it into was set to a constant before."""
    writes = (each for each in run.timeline.events(Kind.ASSIGN) if each.value is checkpoint and catch.covers(each))
    return any(
        isinstance(earlier.value, Const) and earlier.time < write.time
        for write in writes
        for earlier in (write.cell.writes if write.cell else ())
    )
