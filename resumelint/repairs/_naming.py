"""Code that names a value at a place: a variable, `self.x`, `a.b` or `a["b"]`, from the cells that the walk wrote."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import libcst as cst

from resumelint.edits.editor import NoFixError
from resumelint.repairs._sites import At, Spot
from resumelint.repairs._syntax import key_code
from resumelint.run.context import any_of
from resumelint.run.run import Run
from resumelint.trace.events import Event, Frame, Kind
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import Cell, Const, DictValue, Function, ListValue, Object, Option, Term, Value, constant

_DEPTH = 3
_Path = tuple[str, Cell, list[Option]]
"""Code, the last cell on its way, and what it gives."""


@dataclass(frozen=True)
class Reference:
    code: str
    optional: bool = False
    """It may be `None` there."""
    others: tuple[Value, ...] = ()
    """What else it holds under other settings."""
    exists: str = ""
    """The test that has to pass before it is read, where some settings never assign it."""

    @property
    def test(self) -> str:
        """The code that tells whether there is a value; nothing if there always is."""
        return " and ".join(filter(None, [self.exists, f"{self.code} is not None" * self.optional]))

    @property
    def is_sole(self) -> bool:
        """It gives the value and nothing else."""
        return not self.optional and not self.others

    @property
    def or_none(self) -> str:
        return f"{self.code} if {self.exists} else None" if self.exists else self.code


Finder = Callable[[Spot], Reference | None]


def reference_to(run: Run, value: Value, at: At) -> Reference | None:
    """Code that gives the value there, and is sure to be assigned."""
    return next((reference for reference, cell in _references(run, value, at) if _is_bound(run, cell, at)), None)


def code_for(run: Run, value: Value | None, at: At) -> str | None:
    """Like `reference_to`, for callers that do not mind what else the code may give."""
    found = reference_to(run, value, at) if value else None
    return found.code if found else None


def guarded_reference(run: Run, value: Value, at: At) -> Reference | None:
    """Like `reference_to`, and also for a name that only some settings assign. Heed its `test`."""
    found = [each for pair in _references(run, value, at) if (each := _with_test(run, *pair, at))]
    return min(found, key=lambda each: bool(each.exists), default=None)


def nearest(run: Run, value: Value, at: At) -> Reference | None:
    """Like `reference_to`; through the function's own variables if it can, as other callers may lack the module's."""
    own = replace(at.place, frame=replace(at.place.frame, outer=None))
    return reference_to(run, value, Spot(own, at.time, at.guard)) or reference_to(run, value, at)


def name_of(run: Run, value: Value, at: At) -> str | None:
    """The nearest code, if it gives the value and nothing else."""
    found = nearest(run, value, at)
    return found.code if found and found.is_sole else None


def sole_name(run: Run, value: Value, at: At) -> str:
    """Like `name_of`, where there is no fix without it."""
    if code := name_of(run, value, at):
        return code
    raise NoFixError(f"`{run.timeline.name(value) or 'the object'}` has no name of its own where the edit belongs")


def _references(run: Run, value: Value, at: At) -> list[tuple[Reference, Cell]]:
    """The best first: the function's own names before the module's."""
    wanted = run.timeline.values(value, at.guard)
    if all(isinstance(each, Const) for each in wanted):
        return []  # a variable that holds the same constant may do so by chance
    prepared = [event for event in run.timeline.about(value, Kind.PREPARE) if event.time < at.time]
    found: list[tuple[tuple[bool, int, bool], Reference, Cell]] = []
    seen: set[Value] = set()
    for depth, variables in enumerate(_scopes(at.place.frame)):
        for code, cell, options in _below(run, variables, at, seen):
            values = [option for _, option in options]
            writes = [write for write in cell.writes if write.time < at.time]
            # The variable of a loop over a few objects holds each of them in its turn.
            is_passing = isinstance(value, Object) and any(isinstance(w.place.statement, cst.For) for w in writes[-1:])
            if is_passing or not all(each in values for each in wanted if constant(each, True) is not None):
                continue
            others = [each for each in dict.fromkeys(values) if each not in wanted]
            real = tuple(each for each in others if constant(each, True) is not None)
            # What a library's `prepare` returned stands in for what it was given.
            is_result = any(write.place.statement is event.place.statement for write in writes for event in prepared)
            is_stale = any(all(write.time < event.time for write in writes) for event in prepared)
            rank = is_stale and not is_result, depth, not is_result
            found.append((rank, Reference(code, len(real) < len(others), real), cell))
    return [(reference, cell) for _, reference, cell in sorted(found, key=lambda each: each[0])]


def _with_test(run: Run, reference: Reference, cell: Cell, at: At) -> Reference | None:
    """The reference, with the test that it needs if the cell may be unassigned."""
    if _is_bound(run, cell, at):
        return reference
    if isinstance(cell.owner, Object):
        owner = reference.code.removesuffix(f".{cell.name}")
        if cell.owner.cls and cell.owner.cls.member(cell.name):
            return reference
        return replace(reference, exists=f'hasattr({owner}, "{cell.name}")') if owner != reference.code else None
    timeline, assigned = run.timeline, any_of(run, _done(cell, at))
    for flag in dict.fromkeys(atom.term.args[0] for atom in timeline.tests(assigned) if atom.term.op == "true"):
        is_set = timeline.true(flag)
        is_decisive = timeline.follows(run.logic.both(at.guard, is_set), assigned) and timeline.follows(
            assigned, is_set
        )
        if is_decisive and (code := setting_code(run, flag, at)):
            return replace(reference, exists=code)
    return None


def setting_code(run: Run, value: Value, at: At) -> str | None:
    """Code for a value that training leaves alone, such as `args.use_ema`."""
    if run.timeline.varies(value):
        return None
    if (found := reference_to(run, value, at)) and not found.others:
        return found.code
    if isinstance(value, Term) and value.op == "attr" and (owner := setting_code(run, value.args[0], at)):
        return f"{owner}.{constant(value.args[1])}"
    return None


def cell_expression(run: Run, cell: Cell | None, at: At) -> str | None:
    """Code for this very variable, attribute or entry, whether or not it has been assigned yet."""
    return next((code for code, each, _ in paths(run, at, alike=True) if each is cell), None) if cell else None


def paths(run: Run, at: At, alike: bool = False) -> Iterator[_Path]:
    """Everything that code at `place` can name: through its own variables, then through those round it."""
    seen: set[Value] = set()
    for variables in _scopes(at.place.frame):
        yield from _below(run, variables, at, seen, alike)


def cell_reference(run: Run, cell: Cell, at: At) -> Reference | None:
    """Code that reads the cell. Heed its `test`."""
    code = cell_expression(run, cell, at)
    if code and isinstance(cell.owner, DictValue):
        return Reference(code)
    # Of several objects that a name can hold, each has a cell of its own.
    guard = run.logic.both(at.guard, cell.owner.built.guard if isinstance(cell.owner, Object) else ALWAYS)
    return _with_test(run, Reference(code), cell, Spot(at.place, at.time, guard)) if code else None


def held(run: Run, cell: Cell, at: At) -> list[Option]:
    """What the cell can hold there."""
    found: list[Option] = []
    guard = at.guard
    for write in reversed(_done(cell, at)):
        if both := run.logic.both(guard, write.guard):
            found += run.timeline.options(write.value, both)
            guard = run.logic.without(guard, write.guard)
    return found


def _done(cell: Cell, at: At) -> list[Event]:
    """The writes so far. An imported module has run before everything else, whenever the walk got round to it."""
    is_imported = isinstance(cell.owner, Frame) and cell.owner.on_demand
    return [write for write in cell.writes if is_imported or write.time < at.time]


def _is_bound(run: Run, cell: Cell, at: At) -> bool:
    writes = _done(cell, at)
    if run.timeline.follows(at.guard, any_of(run, writes)):
        return True
    # An `if`/`elif` chain that picks one of several objects is taken to cover every setting.
    statements = {write.place.statement for write in writes if not isinstance(write.value, Const)}
    return len(statements) > 1 and not run.timeline.possible(writes[0].guard, writes[1].guard)


def _below(run: Run, level: list[tuple[str, Cell]], at: At, seen: set[Value], alike: bool = False) -> Iterator[_Path]:
    """Everything that can be named through these cells. `alike` also goes through several objects of one shape."""
    for _ in range(_DEPTH):
        inner: list[tuple[str, Cell]] = []
        for code, cell in level:
            options = held(run, cell, at)
            yield code, cell, options
            values = list(dict.fromkeys(value for _, value in options))
            # Through something that may be None, or one of several things, an attribute is not sure to exist.
            if seen.issuperset(values) or (len(values) > 1 and not alike):
                continue
            members = [dict(_members(code, value)) for value in values]
            members = [_without_subclass_parts(own, at.place.frame) for own in members]
            inner += [pair for own in members for pair in own.items() if all(pair[0] in each for each in members)]
            if len(values) == 1:
                seen.add(values[0])
                for index, item in enumerate(_items(run, values[0], at.guard)):
                    yield f"{code}[{index}]", cell, run.timeline.options(item, at.guard)
        level = inner


def _without_subclass_parts(members: dict[str, Cell], frame: Frame) -> dict[str, Cell]:
    """A base class's method also runs on objects that lack what only one subclass sets."""
    base = frame.function.owner if frame.function else None
    if base is None:
        return members

    def is_in_subclass(write: Event) -> bool:
        function = write.place.frame.function
        return bool(function and function.owner and function.owner is not base and base in function.owner.lineage)

    own = (cell for cell in members.values() if cell.owner is frame.receiver)
    if not (doubtful := {cell.name for cell in own if all(map(is_in_subclass, cell.writes))}):
        return members  # which spares looking through every method
    methods = (base.member(name) for cls in base.lineage for name in cls.frame.cells)
    doubtful -= {name for each in methods if isinstance(each, Function) for name in each.summary.own_reads}
    return {
        code: cell for code, cell in members.items() if cell.owner is not frame.receiver or cell.name not in doubtful
    }


def _items(run: Run, value: Value, guard: Guard) -> list[Value]:
    """The objects in a list whose every item is known."""
    if not isinstance(value, ListValue) or not value.exact:
        return []
    is_sure = all(isinstance(item, Object) and run.timeline.follows(guard, own) for own, item in value.items)
    return [item for _, item in value.items] if is_sure else []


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
                yield f"{code}[{key_code(key)}]", cell
