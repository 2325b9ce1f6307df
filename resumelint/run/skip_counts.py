"""Whether a resume skips as many batches as the interrupted epoch had trained on."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from resumelint.run.arithmetic import MAX_SUMS, Sum, sums
from resumelint.run.lags import lags, turns_done, written_as
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip, Skipping
from resumelint.trace.algebra import Atom
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import Carried, Const, Term, Turn, Value, constant, is_term

Sums = list[tuple[Guard, Sum]]


class Fault(Enum):
    TOO_FEW = auto()
    TOO_MANY = auto()
    TOTAL = auto()
    """The batches of the earlier epochs are counted too."""


@dataclass
class Miscount:
    skip: Skip
    entry: Entry
    fault: Fault


def miscount(run: Run, loader: Loader) -> Miscount | None:
    """Only where one skip alone finds the position, and the arithmetic from the save to it is plain."""
    if len(loader.skips) != 1 or loader.restores or loader.offset or run.managed:
        return None
    [skip] = loader.skips
    tally = _Tally(run, loader, skip)
    counts = [count for guard, count in tally.skipped if count.terms and run.timeline.possible(guard, run.resuming)]
    found = [next(tally.faults(count), None) for count in counts]
    # Where a flag or a test chooses between counts, one that may be right is taken to be the one that applies.
    return found[0] if len({each and each.fault for each in found}) == 1 else None


def _is_against_zero(test: Term) -> bool:
    return all(constant(arg) == 0 for arg in test.args[:-1])


class _Tally:
    """Holds what is skipped against what was saved. Both are taken in the first turn, where a count is its start."""

    def __init__(self, run: Run, loader: Loader, skip: Skip) -> None:
        self.run, self.loader, self.skip, self.timeline = run, loader, skip, run.timeline
        self._batch_loops = {loop for each in loader.passes for loop in each.taken.loops[-1:] if loop in each.spans}
        self._tested: Value | None = None
        """The index that decides which batches are passed over."""
        self.skipped: Sums = []
        """How many batches the first pass leaves out."""
        if skip.view:
            self.skipped = self._at_first(skip.amount, skip.guard)
        elif skip.how is Skipping.LOOP:
            self.skipped = self._drawn()
        elif test := next((each for each in self.timeline.tests(skip.guard) if each.place is skip.place), None):
            self.skipped = self._counted_down(test) if skip.counts_down else self._below(test, skip.guard)

    def faults(self, count: Sum) -> Iterator[Miscount]:
        position = self._within_epoch(count)
        number = position.single
        for save, entry in self._written(number) if number else ():
            excess = self._excess(save, entry)
            if position == count and self._is_total(save, entry):
                if self._enters_later_epoch():
                    yield Miscount(self.skip, entry, Fault.TOTAL)
            elif excess is not None and abs(excess + position.offset) == 1 and not self._is_counters_fault(entry):
                yield Miscount(self.skip, entry, Fault.TOO_FEW if excess + position.offset < 0 else Fault.TOO_MANY)

    def _at_first(self, value: Value | None, guard: Guard) -> Sums:
        """Its sums, with whatever the loop changes put back to where it starts."""
        found: Sums = []
        for condition, total in sums(self.timeline, value, guard):
            partial = [(condition, total)]
            for term, factor in total.terms:
                if isinstance(term, Turn | Carried) and (term.loop in self.run.loops or term is self._tested):
                    start, alone = next(iter(term.parts())), Sum(frozenset({(term, factor)}), 0)
                    partial = [
                        (narrower, rest.plus(alone, -1).plus(first, factor))
                        for when, rest in partial
                        for narrower, first in self._at_first(start, when)
                    ][:MAX_SUMS]
            found += partial
        return found[:MAX_SUMS]

    def _difference(self, larger: Value, smaller: Value, guard: Guard, more: int = 0) -> Sums:
        return [
            (when, high.plus(low, -1).plus(Sum(frozenset(), more)))
            for condition, high in self._at_first(larger, guard)
            for when, low in self._at_first(smaller, condition)
        ]

    def _below(self, test: Atom, passed_over: Guard) -> Sums:
        """How many turns go by before an index reaches the amount, as in `i < done`, `i <= done` or `i != done`."""
        amount, args = self.skip.amount, test.term.args
        if len(args) != 2 or amount not in args:
            return []
        is_inclusive = test.term.op == "<" and args[0] is amount
        goes_on = test.holds if test.term.op == "<" and not is_inclusive else self.run.logic.negate(test.holds)
        index = args[args[0] is amount]
        symbols = {total.single for _, total in sums(self.timeline, index, passed_over)}
        if len(symbols) != 1 or not self.timeline.follows(passed_over, goes_on):
            return []
        self._tested = symbols.pop()
        is_plain = isinstance(self._tested, Turn) or self._step_of(self._tested, passed_over) == 1
        return self._difference(amount, index, passed_over, is_inclusive) if is_plain else []

    def _counted_down(self, test: Atom) -> Sums:
        """`if left > 0: left -= 1; continue`."""
        amount, args, guard = self.skip.amount, test.term.args, self.skip.guard
        is_plain = args[-1] is amount and _is_against_zero(test.term)
        if is_plain and self._step_of(amount, guard) == -1 and self.timeline.follows(guard, test.holds):
            return self._at_first(amount, guard)
        return []

    def _drawn(self) -> Sums:
        """How many batches a loop of its own takes from the iterator."""
        skip, timeline = self.skip, self.timeline
        iterators = {each.opened for each in self.loader.passes}
        draws = [each for each in self.loader.side_passes if each.opened in iterators]
        # A batch that is fetched ahead of the loop makes it a matter of which fetch comes first.
        if len(draws) != 1 or not all(each.spans for each in self.loader.passes):
            return []
        [draw], loop = draws, draws[0].taken.loops[-1] if draws[0].taken.loops else None
        if loop is None or loop.place is not skip.place:
            return []
        if loop.turn and loop.limit is skip.amount and not draw.own:
            return self._difference(skip.amount, loop.turn.first, skip.guard)
        if any(view.stop is skip.amount and view.kind == "iter" for view in draw.views):
            return self._at_first(skip.amount, skip.guard)
        jumps = [jump for jump in timeline.events(Kind.JUMP) if jump.loops[-1:] == (loop,)]
        tests = timeline.tests(jumps[0].guard, loop.guard) if len(jumps) == 1 and jumps[0].name == "break" else []
        if len(tests) != 1 or draw.own is not loop:
            return []
        # The turn that leaves the loop has taken a batch too.
        before = self._below(tests[0], self.run.logic.without(loop.guard, jumps[0].guard))
        return [(guard, count.plus(Sum(frozenset(), 1))) for guard, count in before]

    def _step_of(self, symbol: Value | None, guard: Guard) -> int | None:
        """What a turn of its loop adds to a variable under the condition."""
        writes = symbol.updates if isinstance(symbol, Carried) else []
        writes = [write for write in writes if self.timeline.possible(write.guard, guard)]
        if len(writes) != 1 or not self.timeline.follows(guard, writes[0].guard):
            return None
        totals = {total for _, total in sums(self.timeline, writes[0].value, guard)}
        return next(iter(totals)).offset if len(totals) == 1 and next(iter(totals)).single is symbol else None

    def _is_whole_epochs(self, value: Value) -> bool:
        """`epoch * len(loader)`."""
        return is_term(value, "*") and any(map(self._is_length, value.parts()))

    def _is_length(self, value: Value) -> bool:
        options = self.timeline.values(value)
        return bool(options) and all(map(self.loader.is_length, options))

    def _within_epoch(self, count: Sum) -> Sum:
        """The count without what takes the earlier epochs off it: `% len(loader)`, or `- epoch * len(loader)`."""
        rest = Sum(frozenset(each for each in count.terms if not self._is_whole_epochs(each[0])), count.offset)
        single = rest.single
        if isinstance(single, Term) and single.op == "%" and self._is_length(single.args[1]):
            inner = {total for _, total in self._at_first(single.args[0], self.run.resuming) if total.terms}
            if len(inner) == 1:
                return inner.pop().plus(Sum(frozenset(), rest.offset))
        return rest

    def _written(self, number: Value) -> list[tuple[Event, Entry]]:
        """Where it is saved in the middle of an epoch."""
        written = written_as(self.run, number) or []
        return [(save, entry) for save, entry in written if save in self.loader.mid_saves and not save.interrupts]

    def _index_in(self, save: Event, total: Sum) -> Turn | Carried | None:
        """The one term of a sum that goes up by one with each batch."""
        moving = [
            (term, factor)
            for term, factor in total.terms
            if isinstance(term, Turn | Carried) and term.loop in self._batch_loops and term.loop in save.loops
        ]
        if len(moving) != 1 or moving[0][1] != 1:
            return None
        [(index, _)] = moving
        trained = [update.guard for update in self.run.updates if index.loop in update.loops][:1]
        return index if trained and (isinstance(index, Turn) or self._step_of(index, trained[0]) == 1) else None

    def _excess(self, save: Event, entry: Entry) -> int | None:
        """By how much the saved number is above the count of batches that are done, going by a first run."""
        indexes = {self._index_in(save, total) for _, total in sums(self.timeline, entry.value, entry.guard)}
        index = indexes.pop() if len(indexes) == 1 else None
        if index is None or (done := turns_done(self.run, index.loop, save)) is None:
            return None
        if index is not self._tested and self._skips_in_first_run():
            return None  # those batches may or may not be in the number
        firsts = [total for _, total in self._at_first(entry.value, entry.guard)]
        starts = {total.offset for total in firsts if all(self._is_whole_epochs(term) for term, _ in total.terms)}
        return starts.pop() - done if len(starts) == 1 else None

    def _skips_in_first_run(self) -> bool:
        """As `done + 1` does, unless it stands under `if done:`."""
        skip, timeline = self.skip, self.timeline
        parts = {term for _, total in sums(timeline, skip.amount, skip.guard) for term, _ in total.terms}
        tests = (atom.term for atom in timeline.tests(skip.guard) if timeline.follows(skip.guard, atom.holds))
        if any(is_term(test, "true", "<") and test.args[-1] in parts and _is_against_zero(test) for test in tests):
            return False
        return any(not count.terms and count.offset > 0 for _, count in self.skipped)

    def _is_counters_fault(self, entry: Entry) -> bool:
        return any(lag.entry is entry and lag.turns for each in self.run.counters for lag in lags(self.run, each))

    def _is_total(self, save: Event, entry: Entry) -> bool:
        """The saved number goes on growing from one epoch to the next."""
        epochs = self.loader.epoch_loop

        def grows(total: Sum) -> bool:
            index = self._index_in(save, total)
            others = [(term, factor) for term, factor in total.terms if term is not index]
            if isinstance(index, Carried):
                return not others and [each for each in index.cell.writes if epochs in each.loops] == index.updates
            by_epoch = (self._is_whole_epochs(term) and self.timeline.varies(term) for term, n in others if n == 1)
            return index is not None and any(by_epoch)

        totals = sums(self.timeline, entry.value, entry.guard)
        return epochs is not None and bool(totals) and all(grows(total) for _, total in totals)

    def _enters_later_epoch(self) -> bool:
        """A resume leaves the finished epochs out, and skips within one pass over the loader."""
        run, loader = self.run, self.loader
        epochs = [each for each in run.counters if each.role == "counter" and each.loop is loader.epoch_loop]
        if not loader.repeats or not any(each.restored for each in epochs):
            return False
        if any(view.kind in ("cycle", "chain") for each in loader.passes for view in each.views):
            return False
        if isinstance(self._tested, Carried) and self._tested.cell in (each.cell for each in run.counters):
            return False  # the index counts through the epochs too
        numbers = {value for each in epochs for value in (*each.symbols, each.initial)}
        for test in (atom.term for guard, _ in self.skipped for atom in self.timeline.tests(guard, run.loop.guard)):
            picks_epoch = test.op != "true" and any(isinstance(arg, Const) for arg in test.args)
            if (picks_epoch and not numbers.isdisjoint(test.args)) or any(map(self._is_length, test.args)):
                return False
        return True
