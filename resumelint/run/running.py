"""Running values: plain variables and attributes that one turn of training hands on to the next, across a save."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from resumelint.run.counters import Counter
from resumelint.run.first_values import starts_afresh
from resumelint.run.paths import is_clock
from resumelint.run.restarts import Restart, on_resume, stops
from resumelint.run.run import Run
from resumelint.run.states import sources
from resumelint.run.steering import Purpose, Steering
from resumelint.trace.events import Entry, Event, Kind, Loop
from resumelint.trace.values import (
    Carried,
    Cell,
    Const,
    External,
    Object,
    Reach,
    Term,
    Turn,
    Value,
    constant,
    descendants,
    is_term,
)

_ARITHMETIC = ("+", "-", "*", "/", "//", "Power")
_BLENDS = ("lerp", "mul", "add", "sub", "torch.lerp")
_CLEARS = ("zero_", "fill_")
_DECISIONS = (Purpose.STOP, Purpose.SAVE)


@dataclass(frozen=True)
class Lost:
    """A running value that a resume starts over."""

    counter: Counter
    purpose: Purpose
    writes: list[Event]
    """All that changes it in the loop."""
    within: Loop
    """The outermost loop from turn to turn of which it lasts."""
    follows_data: bool = False
    """A score or a network's output has a part in it."""

    def is_held_by(self, entry: Entry) -> bool:
        """The entry is the value itself, perhaps as a plain number."""
        own = {*self.counter.symbols, *(write.value for write in self.writes if not isinstance(write.value, Const))}
        bare = next(iter(entry.value.parts())) if is_term(entry.value, "float", "int") else entry.value
        options = {each for each in self.counter.run.timeline.values(bare, entry.guard) if not isinstance(each, Const)}
        # What was merely copied into it, such as the epoch, is saved for its own sake.
        return (bare in own or (bool(options) and options <= own)) and Reach(self.counter.symbols.__contains__)(bare)

    @property
    def is_saved(self) -> bool:
        return any(self.is_held_by(entry) for save in self.counter.run.resume_saves for entry in save.entries)


def lost_values(run: Run) -> Iterator[Lost]:
    saves = [save for save in run.resume_saves if run.loop in save.loops]
    judge = _Judge(run, saves)
    for counter, writes in (*_assigned(run), *_changed_in_place(run)) if saves else ():
        if starts_afresh(run, counter) and (lost := judge.lost(counter, writes)):
            yield lost


def _assigned(run: Run) -> Iterator[tuple[Counter, list[Event]]]:
    chains: dict[Cell, list[Carried]] = {}
    for carried in run.timeline.trace.carried:
        if carried.loop in run.loops:
            chains.setdefault(carried.cell, []).append(carried)
    known = {counter.cell: counter for counter in run.counters}
    for cell, chain in chains.items():
        first, symbols = chain[0], set[Value](chain)
        if isinstance(first.initial, Term) and first.initial.op == "attr" and first.initial.args[0] is cell.owner:
            symbols.add(first.initial)  # an option, as it is read before the walk comes to its first change
        writes = [each for each in first.updates if each.value not in symbols]
        writes = [each for each in writes if run.timeline.possible(each.guard, run.resuming)]
        if writes and run.trains_in(first.loop) and not any(each.modes & {"data", "generator"} for each in writes):
            name = writes[0].place.code
            made = Counter(run, run.loaders, "running", name, first, symbols, first.initial, first.loop, writes)
            yield known.get(cell, made), writes


def _changed_in_place(run: Run) -> Iterator[tuple[Counter, list[Event]]]:
    """The tensors that a library's function makes before the loop, each for a variable of its own."""
    changes: dict[Value, list[Event]] = {}
    for change in run.events(Kind.MUTATE):
        *_, tensor = sources(change.subject or Value())
        if is_term(tensor, "call") and run.timeline.possible(change.guard, run.resuming):
            changes.setdefault(tensor, []).append(change)
    for tensor, writes in changes.items():
        homes = [each for each in run.timeline.events(Kind.ASSIGN) if each.value is tensor]
        homes = homes[:1] + [each for each in homes[1:] if not _binds_parameter(each)]
        methods = (str(constant(each.args[1])) for each in run.timeline.terms("method") if tensor in sources(each))
        is_refilled = any(name.endswith("_") and name not in {each.name for each in writes} for name in methods)
        if len(homes) != 1 or not (cell := homes[0].cell) or cell.writes != homes or run.inside(homes[0]):
            continue
        if not is_refilled and not run.timeline.about(tensor, Kind.STORE):
            symbol = Carried(cell, run.loop, tensor)
            name = homes[0].place.code
            yield Counter(run, run.loaders, "running", name, symbol, {tensor}, tensor, run.loop, writes), writes


def _binds_parameter(write: Event) -> bool:
    function = write.place.frame.function
    return function is not None and write.place.statement is function.node


class _Judge:
    def __init__(self, run: Run, saves: list[Event]) -> None:
        self._run, self._saves = run, saves
        self._steering = Steering(run)
        self._timed = Reach(is_clock)

    def lost(self, counter: Counter, writes: list[Event]) -> Lost | None:
        if any(self._timed(each.value) or ("attempt" in each.modes and _is_count(each)) for each in writes):
            return None
        if self._is_cleared_in_place(counter, writes) or all(self._grows_to_fit(counter, each) for each in writes):
            return None
        for loop in self._resumed_loops:
            here = [each for each in writes if loop in each.loops]
            saves = [save for save in self._saves if loop in save.loops]
            symbols = {each for each in counter.symbols if getattr(each, "loop", self._run.loop) is loop}
            if any(_starts_mean(counter, each, loop) for each in here):
                continue
            purposes = self._may_steer(counter, here, loop, saves) if here and symbols else []
            if loop is not self._run.loop:  # the rest of one epoch is too little to change a decision
                purposes = [each for each in purposes if each not in (*_DECISIONS, Purpose.RATE)]
            ends = self._comparisons(counter) if counter.role == "best" else symbols
            for purpose in purposes:
                if not ends.isdisjoint(self._steering.behind(purpose)):
                    return Lost(counter, purpose, writes, loop, self._follows_scores(writes))
        return None

    def _grows_to_fit(self, counter: Counter, write: Event) -> bool:
        """It changes only when it is held against the size of some data, as the room in a cache does."""
        own = Reach(counter.symbols.__contains__, lambda value: not is_term(value, "+", "-"))
        tests = [atom.term for atom in self._run.timeline.tests(write.guard, self._run.loop.guard)]
        tests += [each.limit for each in write.loops if isinstance(each.limit, Term) and not self._run.trains_in(each)]
        pairs = (pair for test in tests if test.op == "<" for pair in (test.args, test.args[::-1]))
        return not _is_count(write) and any(own(mine) and _is_size(other) for mine, other in pairs)

    def _is_cleared_in_place(self, counter: Counter, writes: list[Event]) -> bool:
        """`total.zero_()` or `total[:] = 0`, of a tensor that is otherwise assigned to."""
        timeline = self._run.timeline
        cleared = [each.args[0] for each in timeline.terms("method") if constant(each.args[1]) in _CLEARS]
        cleared += [each.subject for each in self._run.events(Kind.STORE) if each.subject and not each.name]
        own = {*counter.symbols, *(each.value for each in writes if not isinstance(each.value, Const))}
        return any(not own.isdisjoint(timeline.values(each)) for each in cleared)

    @cached_property
    def _resumed_loops(self) -> list[Loop]:
        """Those in the middle of which a resumed run goes on."""
        run = self._run
        inner = [loop for loader in run.loaders if loader.resumes_mid_epoch for loop in loader.spans]
        return list(dict.fromkeys([run.loop, *(loop for save in self._saves for loop in save.loops if loop in inner)]))

    def _may_steer(self, counter: Counter, writes: list[Event], loop: Loop, saves: list[Event]) -> list[Purpose]:
        """The purposes for which it matters that a value of this kind is lost."""
        if counter.role == "counter" and not self._is_own_count(counter):
            return []
        if counter.role == "best":
            return [Purpose.STOP, Purpose.RATE]
        advances = [each for each in writes if self._builds_on(each, counter)]
        others = [each for each in writes if each not in advances]
        if not advances:
            return self._as_memory(counter, writes, loop)
        resets = [each for each in others if not self._is_first_value(each, counter)]
        at_saves = self._run.logic.any(each.guard for each in resets)
        if resets and all(self._run.timeline.follows(save.guard, at_saves) for save in saves):
            return []
        if resets and not any(map(self._awaits_score, resets)):
            return []  # it starts over by the clock of the loop, which that of the saves may well fit
        return [each for each in Purpose if each not in _DECISIONS or self._follows_scores(writes)]

    def _follows_scores(self, writes: list[Event]) -> bool:
        given = (value for each in writes for value in (each.value, *(each.args or ())))
        return any(map(self._is_score, given)) or any(map(self._awaits_score, writes))

    def _as_memory(self, counter: Counter, writes: list[Event], loop: Loop) -> list[Purpose]:
        """It is only ever replaced: by the turn of the last record, or in every turn for the next."""
        run = self._run
        values = [value for each in writes for value in run.timeline.values(each.value, each.guard)]
        if any(isinstance(value, Const) for value in values) or any(each.kind is Kind.MUTATE for each in writes):
            return []
        if self._ends_training(counter, values):
            return []
        if all(map(self._awaits_score, writes)):
            return [Purpose.STOP, Purpose.RATE]
        going_on = run.logic.without(loop.guard, run.logic.any(jump.guard for jump in stops(run)))
        always = all(each.loops[-1] is loop and run.timeline.follows(going_on, each.guard) for each in writes)
        is_unset = all(isinstance(value, Const) for value in run.timeline.values(counter.initial, run.resuming))
        return list(Purpose) if always and is_unset and all(map(self._is_score, values)) else []

    def _ends_training(self, counter: Counter, values: list[Value]) -> bool:
        """It is the loop's limit and is set to the count so far, so that no later turn needs it."""
        limit = self._run.loop.limit
        sides = limit.args[1:] if isinstance(limit, Term) and limit.op == "<" else (limit,)
        counts = {symbol for each in self._run.counters if each.role == "counter" for symbol in each.symbols}
        return not counter.symbols.isdisjoint(sides) and counts.issuperset(values)

    def _is_own_count(self, counter: Counter) -> bool:
        """A count that a network or a restored object keeps for itself, beside the run's restored progress."""
        run = self._run
        owner = counter.cell.owner if counter.cell else None
        is_trainer = any(place.frame.receiver is owner for place in run.loop.place.callers())
        state = run.states.get(owner) if isinstance(owner, Object) else None
        is_kept = state is not None and (state.role == "model" or state.restored)
        by_itself = is_kept and all(each.place.frame.receiver is owner for each in counter.changes)
        has_progress = run.managed or any(each.role == "counter" and each.restored for each in run.counters)
        return bool(by_itself and not is_trainer and has_progress) and on_resume(run, counter) is Restart.WHOLE

    def _builds_on(self, write: Event, counter: Counter) -> bool:
        """The new value is computed from the old one. A cast or a cap gives the same each time, and is not."""
        old = Reach(counter.symbols.__contains__, lambda value: isinstance(value, Carried))
        if write.kind is Kind.MUTATE:
            return write.name != "copy_" or any(map(old, write.args or ()))
        parts = descendants(write.value or Value(), lambda value: isinstance(value, Carried) or not old(value))
        return any(old(part) and self._computes(part) for part in parts)

    def _computes(self, value: Value) -> bool:
        if not isinstance(value, Term) or value.op not in ("call", "method"):
            return is_term(value, *_ARITHMETIC)
        name = constant(value.args[1]) if value.op == "method" else getattr(value.args[0], "name", "")
        return name in _BLENDS or self._is_output(value)

    def _is_first_value(self, write: Event, counter: Counter) -> bool:
        """It is made only while the variable is still `None`."""
        timeline = self._run.timeline
        return any(timeline.follows(write.guard, timeline.equals(each, None)) for each in counter.symbols)

    def _is_output(self, value: Value) -> bool:
        """What a network, or code that is not followed, gives in the loop."""
        if isinstance(value, Object):
            return value.opaque and self._run.inside(value.built)
        callee = value.args[0] if isinstance(value, Term) and value.op == "call" else None
        return callee is not None and not isinstance(callee, External | Const)

    @cached_property
    def _is_score(self) -> Reach:
        losses = {part for event in self._run.events(Kind.BACKWARD) if event.value for part in event.value.parts()}
        return Reach(lambda value: self._is_output(value) or (value in losses and not isinstance(value, Const)))

    def _awaits_score(self, write: Event) -> bool:
        """It happens or not as a score compares with something."""
        tests = self._run.timeline.tests(write.guard, write.loops[-1].guard)
        return any(atom.term.op == "<" and self._is_score(atom.term) for atom in tests)

    def _comparisons(self, best: Counter) -> set[Value]:
        """The tests of a new score against the record."""
        record = Reach(best.symbols.__contains__, lambda value: isinstance(value, Carried))
        pairs = (
            (test, side, other)
            for test in self._run.timeline.terms("<")
            for side, other in (test.args, test.args[::-1])
        )
        return {test for test, side, other in pairs if record(side) and not record(other) and self._is_score(other)}


def _starts_mean(counter: Counter, write: Event, loop: Loop) -> bool:
    """`(mean * i + x) / (i + 1)` in a loop further in: its first turn wipes out the old value."""
    inner = write.loops[-1]
    parts = descendants(write.value or Value(), lambda value: not is_term(value, *_ARITHMETIC))
    products = [part.args for part in parts if isinstance(part, Term) and part.op == "*" and inner is not loop]
    return any(
        old in counter.symbols and isinstance(turn, Turn) and turn.loop is inner and constant(turn.first) == 0
        for args in products
        for old, turn in (args, args[::-1])
    )


def _is_count(write: Event) -> bool:
    return isinstance(write.value, Term) and write.value.op == "+" and constant(write.value.args[1]) == 1


def _is_size(value: Value) -> bool:
    """`len(x)`, `x.size(1)` or `x.shape[1]`, perhaps with an offset."""
    if not isinstance(value, Term):
        return False
    if value.op in ("+", "-", "item"):
        return any(map(_is_size, value.args))
    return value.op == "len" or (value.op in ("attr", "method") and constant(value.args[1]) in ("shape", "size"))
