"""The numbers that measure a run's progress: epoch and step counters, and best scores."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import libcst as cst

from resumelint.run.answers import NO, Answer
from resumelint.run.arithmetic import sums
from resumelint.run.checkpoints import Origin, is_text
from resumelint.run.core import Core
from resumelint.run.loaders import Loader
from resumelint.run.progress import reads_file
from resumelint.run.states import State, parts_of
from resumelint.run.uses import Uses, uses_of
from resumelint.trace.algebra import Atom
from resumelint.trace.events import Entry, Event, Kind, Loop, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import (
    Carried,
    Cell,
    Const,
    Loaded,
    Object,
    Reach,
    Term,
    Turn,
    Value,
    constant,
    descendants,
    is_term,
)


@dataclass(eq=False)
class Counter:
    """A value that lives as long as the training loop. Its role is `counter` or `best`."""

    run: Core
    loaders: list[Loader]
    role: str
    name: str
    symbol: Turn | Carried
    """Its value as a turn of the training loop begins."""
    symbols: set[Value]
    """The same, for the loops inside too."""
    initial: Value
    loop: Loop
    """The loop in whose turns it advances."""
    changes: list[Event]
    """The assignments that advance it; none for the variable of a `range`."""

    shadows: Counter | None = None
    """The loop variable that starts from it and goes in step with it."""

    @property
    def cell(self) -> Cell | None:
        return self.symbol.cell if isinstance(self.symbol, Carried) else None

    @property
    def built(self) -> Place:
        """Where it gets its first value."""
        writes = self.cell.writes if self.cell else []
        return writes[0].place if writes else self.loop.place

    @cached_property
    def uses(self) -> Uses:
        return uses_of(self.run, self.symbols)

    @cached_property
    def saves(self) -> list[tuple[Event, Entry]]:
        """The checkpoint entries that hold it."""
        changed = {change.value for change in self.changes}
        holds = Reach(
            lambda value: value in self.symbols or value in changed,
            lambda value: isinstance(value, Turn) or (isinstance(value, Term) and value.op not in _NUMERIC),
        )
        return [(save, entry) for save in self.run.saves for entry in save.entries if holds(entry.value)]

    @cached_property
    def names_checkpoint(self) -> Event | None:
        """A save whose path holds it."""
        holds = Reach(self.symbols.__contains__)
        return next((save for save in self.run.saves if holds(save.path) or any(map(holds, save.args or ()))), None)

    @cached_property
    def origins(self) -> list[Origin]:
        """The checkpoint items that its first value comes from."""
        return self.run.checkpoints.origins(self.initial, self.run.resuming)

    @cached_property
    def restored(self) -> bool:
        return self.run.restores_into(self.initial)

    @cached_property
    def start(self) -> Answer:
        """Whether a resume starts it from where training had come."""
        if self.restored:
            return Answer(True, self.restored_at)
        if self.is_out_of_sight:
            return Answer(None, why="its owner is handed to code that is not followed")
        return NO if self._starts_over() else Answer(None)

    def _starts_over(self) -> bool:
        """It is certain that a resume gives it the value that a first run does."""
        run = self.run
        starts = run.timeline.values(self.initial, run.resuming)
        if all(isinstance(start, Const) for start in starts):
            return True
        if not all(run.checkpoints.lacks(each) or _is_configured(run, each) for each in self.origins):
            return False
        if self._picks_checkpoint or self._is_read_off_restored or any(map(reads_file, descendants(self.initial))):
            return False
        # A start that the user can set on the command line counts only if the checkpoint has it and nobody reads it.
        given = [part for start in starts for part in descendants(start, _is_setting) if run.unseen.gives(part)]
        calls = [each.built for each in given if isinstance(each, Object) and each.built.name == "__getattr__"]
        if given and not (len(calls) == len(given) and run.unseen.has_no_part(calls, self.saves)):
            return False
        return not run.unseen.checkpoint and (bool(self.saves) or self._is_looked_for)

    @property
    def owner(self) -> tuple[Value | None, State | None]:
        """The object or dict that it is kept in."""
        owner = self.cell.owner if self.cell else None
        return (owner, self.run.states.get(owner)) if isinstance(owner, Value) else (None, None)

    @property
    def is_out_of_sight(self) -> bool:
        """Unseen code gets its owner, may have a part in the resume, and has no `load_state_dict` to go through."""
        (owner, state), unseen = self.owner, self.run.unseen
        if not (owner and unseen.holds(owner)) or (state and state.restores and state.defines("load_state_dict")):
            return False
        return not unseen.has_no_part(filter(self.run.before, unseen.calls_with(owner)), self.saves)

    @property
    def _is_read_off_restored(self) -> bool:
        """As in `step = scheduler.last_epoch`, the step in an optimizer's state, or a tensor filled in place."""
        run = self.run
        parts = list(descendants(self.initial, lambda part: is_term(part, "len")))
        filled = any(run.before(event) for part in parts for event in run.timeline.about(part, Kind.MUTATE))
        return filled or any(run.states[part].restored for part in parts if part in run.states)

    @property
    def _picks_checkpoint(self) -> bool:
        """Its start is in the name of the file that is loaded, as in `torch.load(f"{args.epoch}.pt")`."""
        run = self.run
        starts = {term for _, start in sums(run.timeline, self.initial, run.resuming) for term, _ in start.terms}
        in_path = Reach(starts.__contains__)
        return any(in_path(root.event.path) for root in run.loaded if isinstance(root, Loaded))

    @property
    def _is_looked_for(self) -> bool:
        """The script would start it from the checkpoint, if that had the key."""
        origins = map(self.run.checkpoints.origin, descendants(self.initial))
        return any(origin and self.run.checkpoints.lacks(origin) for origin in origins)

    def decides(self, event: Event) -> bool:
        """For a best score: the event happens only if a new score is compared with it."""
        scores = {part for change in self.changes if change.value for part in _scores(self.run, change)} - self.symbols
        tests = record_tests(self.run, event.guard, self.symbols)
        return any(arg in scores or not scores.isdisjoint(arg.parts()) for atom in tests for arg in atom.term.args)

    def is_like_start(self, value: Value) -> bool:
        """It is one of the values that the counter can start from."""
        return value is self.initial or value in self.run.timeline.values(self.initial)

    @cached_property
    def belongs_elsewhere(self) -> bool:
        """It is part of an object that is judged as a whole, and that a resume does not restore."""
        owner, state = self.owner
        wrappers = [each.taken.place.frame.receiver for loader in self.loaders for each in loader.passes]
        in_wrapper = owner is not None and owner in wrappers and all("generator" in each.modes for each in self.changes)
        if in_wrapper and any(loader.mid_saves and not (loader.restores or loader.skips) for loader in self.loaders):
            return True  # a count of passes, lost along with the position
        if state is None or any(place.frame.receiver is owner for place in self.run.loop.place.callers()):
            return False
        return not state.restores and (state.defines("state_dict") or state.role in ("scheduler", "ema", "optimizer"))

    @cached_property
    def start_cells(self) -> list[Cell]:
        """The variables that its first value is read from."""
        return [self.cell] if self.cell else self.loop.header_cells

    @cached_property
    def restored_at(self) -> Place | None:
        """Where the restored value is put into it, or failing that, read from the checkpoint."""
        run = self.run
        parts = {part for part in descendants(self.initial) if run.progress(part)}
        writes = [event for event in run.timeline.events(Kind.ASSIGN) if event.value in parts and run.before(event)]
        numbers = [event for event in writes if is_term(event.value, "item", "int", "+") or not self.origins]
        own = [event for event in numbers if event.cell in self.start_cells]
        if numbers:
            return (own or numbers)[0].place
        reads = (at for part, at in run.timeline.trace.places.items() if part in parts and run.checkpoints.origin(part))
        return next(reads, writes[0].place if writes else None)


def _is_configured(run: Core, origin: Origin) -> bool:
    """It is an item of a text file that training does not write."""
    if origin.load is None or not is_text(origin.load) or run.progress(origin.root):
        return False
    return not any(is_text(save) for save in run.checkpoints.sources(origin.root) if save in run.saves)


def _is_setting(value: Value) -> bool:
    return is_term(value, "attr", "item", "setting")


_NUMERIC = ("+", "-", "*", "//", "int", "float", "max", "min", "any", "method")


def find_counters(run: Core, loaders: list[Loader]) -> list[Counter]:
    found = []
    loop = run.loop
    if loop.turn:
        target = getattr(loop.place.node, "target", None)
        target = target.elements[0].value if isinstance(target, cst.Tuple) else target
        name = loop.place.at(target).code if target else "the loop variable"
        found.append(Counter(run, loaders, "counter", name, loop.turn, {loop.turn}, loop.turn.first, loop, []))
    in_rate = parts_of(event.value for event in run.events(Kind.STORE) if event.name == "lr")
    by_cell: dict[Cell, list[Carried]] = {}
    for carried in run.timeline.trace.carried:
        if carried.loop in run.loops:
            by_cell.setdefault(carried.cell, []).append(carried)
    for cell, chain in by_cell.items():
        outermost = chain[0]
        updates = [each for each in outermost.updates if run.timeline.possible(each.guard, run.resuming)]
        if outermost.loop is not loop or not updates or any("data" in update.modes for update in updates):
            continue
        symbols: set[Value] = set(chain)
        steps = [update for update in updates if _adds_one(run, update, symbols)]
        if not steps and symbols & in_rate:  # a total measures progress too, where the learning rate follows from it
            steps = _totals(updates, symbols)
        records = [update for update in updates if _keeps_best(run, update, symbols)]
        if steps and not any(isinstance(update.value, Const) for update in updates):
            role, changes = "counter", steps
        elif records and not steps:
            role, changes = "best", records
        else:
            continue
        name = changes[0].place.code if changes[0].cell is cell and changes[0].name != "part" else cell.name
        found.append(
            Counter(run, loaders, role, name, outermost, symbols, outermost.initial, changes[0].loops[-1], changes)
        )
    # `range(self.epoch, n)` with `self.epoch += 1` inside is one counter, and the cell is the one that is saved.
    for counter in found[1:] if loop.turn else ():
        if counter.loop is loop and counter.cell in loop.header_cells:
            counter.shadows = found[0]
    return found


def _adds_one(run: Core, update: Event, symbols: set[Value]) -> bool:
    value = update.value
    if not isinstance(value, Term) or value.op != "+" or 1 not in map(constant, value.args):
        return False
    return any(term in symbols for _, total in sums(run.timeline, value, update.guard) for term, _ in total.terms)


def _totals(updates: list[Event], symbols: set[Value]) -> list[Event]:
    """As `tokens += n`."""
    return [each for each in updates if is_term(each.value, "+") and each.value and symbols & set(each.value.parts())]


def record_tests(run: Core, guard: Guard, symbols: set[Value]) -> list[Atom]:
    """The comparisons with a running record that the condition depends on."""
    holds = Reach(symbols.__contains__, lambda value: isinstance(value, Term) and value.op not in _NUMERIC)
    tests = run.timeline.tests(guard, run.loop.guard)
    return [atom for atom in tests if atom.term.op in ("<", "==") and _is_ordering(atom.term, holds)]


def _is_ordering(test: Term, holds: Reach) -> bool:
    if test.op == "==":
        return any(is_term(arg, "max", "min") and holds(arg) for arg in test.args)
    return any(map(holds, test.args))


def _scores(run: Core, update: Event) -> set[Value]:
    value = update.value or Value()
    return {value, *run.timeline.values(value, update.guard), *(value.parts() if is_term(value, *_NUMERIC) else ())}


def _keeps_best(run: Core, update: Event, symbols: set[Value]) -> bool:
    value = update.value
    if isinstance(value, Term) and value.op in ("max", "min"):
        return any(arg in symbols for arg in value.args)
    if value is None or isinstance(value, Const):
        return False
    blended = Reach(symbols.__contains__, lambda part: not is_term(part, "+", "-", "*"))
    if any(is_term(each, "+") and blended(each) for each in run.timeline.values(value, update.guard)):
        return False  # a running mean
    tests = [atom for atom in record_tests(run, update.guard, symbols) if not _only_ends_loop(run, update, atom)]
    compared = [arg for atom in tests for arg in atom.term.args]
    candidates = _scores(run, update)
    return any(arg in candidates or not candidates.isdisjoint(arg.parts()) for arg in compared if arg not in symbols)


def _only_ends_loop(run: Core, update: Event, test: Atom) -> bool:
    """The update follows either outcome, unless the loop is left first: it keeps the last score, not the best."""
    logic, jumps = run.logic, (each for each in run.events(Kind.JUMP) if each.name != "continue")
    left = logic.any(each.guard for each in jumps if each.time < update.time and each.loops[-1] in update.loops)
    both_ways = logic.meet(update.guard, test.holds) and logic.meet(update.guard, logic.negate(test.holds))
    return both_ways and test not in run.timeline.tests(logic.either(update.guard, left))
