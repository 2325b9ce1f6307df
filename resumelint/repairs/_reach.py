"""Code that names a value at a place: a variable, `self.x`, `a.b` or `a["b"]`, from the cells that the walk wrote."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass

from resumelint.analysis.logic import ALWAYS, Guard
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Frame, Kind, Place
from resumelint.analysis.values import Cell, Const, DictValue, Option, Value, constant

_DEPTH = 3


@dataclass(frozen=True)
class Reference:
    code: str
    optional: bool = False
    """It may be `None` there."""
    others: tuple[Value, ...] = ()
    """What else it holds under other settings."""


def expression_for(run: Run, value: Value, place: Place, time: int, guard: Guard = ALWAYS) -> str | None:
    """Code that gives `value` at `place`, just before the event numbered `time`, which happens under `guard`."""
    found = reference_to(run, value, place, time, guard)
    return found.code if found else None


def reference_to(run: Run, value: Value, place: Place, time: int, guard: Guard = ALWAYS) -> Reference | None:
    """Like `expression_for`, and tells what else the code may give."""
    wanted = run.scene.values(value, guard)
    if all(isinstance(each, Const) for each in wanted):
        return None  # a variable that holds the same constant may do so by chance
    prepared = {event.place.statement for event in run.scene.about(value, Kind.PREPARE)}
    found: list[tuple[bool, Reference]] = []
    for code, cell, options in _paths(run, place.frame, time, guard):
        values = [option for _, option in options]
        if all(each in values for each in wanted if constant(each, True) is not None) and _is_bound(
            run, cell, time, guard
        ):
            others = [each for each in dict.fromkeys(values) if each not in wanted]
            real = tuple(each for each in others if constant(each, True) is not None)
            # What a library's `prepare` returned stands in for what it was given.
            is_prepared = any(write.place.statement in prepared and write.time < time for write in cell.writes)
            found.append((not is_prepared, Reference(code, len(real) < len(others), real)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def cell_expression(run: Run, cell: Cell, place: Place, time: int, guard: Guard = ALWAYS) -> str | None:
    """Code for this very variable, attribute or entry, whether or not it has been assigned yet."""
    return next((code for code, each, _ in _paths(run, place.frame, time, guard) if each is cell), None)


def held(run: Run, cell: Cell, time: int, guard: Guard = ALWAYS) -> list[Option]:
    """What the cell can hold just before the event numbered `time`."""
    found: list[Option] = []
    for write in reversed(cell.writes):
        if _is_done(cell, write.time, time) and (both := run.logic.both(guard, write.guard)):
            found += run.scene.options(write.value, both)
            guard = run.logic.without(guard, write.guard)
    return found


def _is_done(cell: Cell, written: int, time: int) -> bool:
    """An imported module has run before everything else, whenever the walk got round to it."""
    return written < time or (isinstance(cell.owner, Frame) and cell.owner.on_demand)


def _is_bound(run: Run, cell: Cell, time: int, guard: Guard) -> bool:
    writes = [write for write in cell.writes if _is_done(cell, write.time, time)]
    if run.scene.follows(guard, run.logic.any(write.guard for write in writes)):
        return True
    # An `if`/`elif` chain that picks one of several objects is taken to cover every setting.
    statements = {write.place.statement for write in writes if not isinstance(write.value, Const)}
    return len(statements) > 1 and not run.scene.possible(writes[0].guard, writes[1].guard)


def _paths(run: Run, frame: Frame, time: int, guard: Guard) -> Iterator[tuple[str, Cell, list[Option]]]:
    """Every cell that code in the frame can name: through its own variables, then through those round it."""
    seen: set[Value] = set()
    for variables in _scopes(frame):
        yield from _below(run, variables, time, guard, seen)


def _below(
    run: Run, level: list[tuple[str, Cell]], time: int, guard: Guard, seen: set[Value]
) -> Iterator[tuple[str, Cell, list[Option]]]:
    for _ in range(_DEPTH):
        inner: list[tuple[str, Cell]] = []
        for code, cell in level:
            options = held(run, cell, time, guard)
            yield code, cell, options
            values = {value for _, value in options}
            # Through something that may be None, or one of several things, an attribute is not sure to exist.
            if len(values) == 1 and (only := values.pop()) not in seen:
                seen.add(only)
                inner += _members(code, only)
        level = inner


def _scopes(frame: Frame) -> Iterator[list[tuple[str, Cell]]]:
    taken: set[str] = set()
    scope: Frame | None = frame
    while scope:
        yield [(name, cell) for name, cell in scope.cells.items() if name not in taken and name.isidentifier()]
        taken |= scope.cells.keys()
        scope = scope.outer


def _members(code: str, value: Value) -> Iterator[tuple[str, Cell]]:
    for name, cell in (value.attrs or {}).items():
        is_private = name.startswith("_") and code != "self"
        if name.isidentifier() and not is_private:
            yield f"{code}.{name}", cell
    if isinstance(value, DictValue):
        for key, cell in value.entries.items():
            if isinstance(key, str):
                yield f"{code}[{json.dumps(key)}]", cell
