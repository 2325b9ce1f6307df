"""Whether a number counts batches or optimizer steps, which differ under gradient accumulation."""

from enum import Enum, auto

from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip
from resumelint.trace.algebra import Atom
from resumelint.trace.events import Kind
from resumelint.trace.values import Const, Term, Value, constant, descendants, is_term


class Unit(Enum):
    BATCHES = auto()
    UPDATES = auto()


class Units:
    def __init__(self, run: Run, loader: Loader | None) -> None:
        self.run, self.loader = run, loader
        timeline = run.timeline
        backward = [event for event in run.updates if event.kind is Kind.BACKWARD]
        self._batch_loops = [event.loops[-1] for event in backward]
        steps = [step for step in run.updates if step.kind is Kind.STEP and step.loops[-1] in self._batch_loops]
        every_batch = backward[0].guard if backward else run.loop.guard
        self._gates = [atom for step in steps for atom in timeline.tests(step.guard, every_batch) if _period(atom)]
        factors = [_period(atom) for atom in self._gates]
        # `for _ in range(n): next(batches)`, with the optimizer's step after that loop.
        fetched = (
            [each.taken.loops[-1] for each in loader.passes if not each.own and each.taken.loops] if loader else []
        )
        inner = [loop for loop in self._batch_loops if loop.turn and loop in fetched and not steps]
        self._update_loops = [step.loops[-1] for step in run.updates for loop in inner if step.loops == loop.outer]
        factors += [loop.limit for loop in inner if self._update_loops]
        factors.append((loader.prepared.given or {}).get("accumulation") if loader and loader.prepared else None)
        self.factors = [each for each in dict.fromkeys(factors) if each and constant(each, 2) not in (None, 1)]
        """The number of batches in one optimizer step."""

    def of_counter(self, counter: Counter) -> Unit | None:
        if counter.role == "counter" and counter.loop in self._update_loops and len(counter.changes) <= 1:
            return Unit.UPDATES
        if counter.role != "counter" or counter.loop not in self._batch_loops or len(counter.changes) != 1:
            return None
        tests = self.run.timeline.tests(counter.changes[0].guard, self.run.loop.guard)
        if any(atom in self._gates or is_term(atom.term.args[0], "synchronised") for atom in tests):
            return Unit.UPDATES
        return Unit.BATCHES if not any(_period(atom) for atom in tests) else None

    def of_stored(self, value: Value) -> Unit | None:
        """The unit of what the checkpoint holds under the key that this value is read from."""
        run, found = self.run, set()
        for option in run.timeline.values(value, run.resuming):
            origin = run.checkpoints.origin(option)
            entries = [entry for _, entry in run.checkpoints.written(origin)] if origin and origin.keys else []
            for counter in run.counters:
                for entry in (entry for _, entry in counter.saves if entry in entries):
                    plain = entry.value in counter.symbols or any(entry.value is each.value for each in counter.changes)
                    found.add(self.of_counter(counter) if plain or not is_term(entry.value, "*", "//") else None)
        return found.pop() if len(found) == 1 else None

    def of(self, value: Value) -> Unit | None:
        found = {
            self._of_plain(option)
            for option in self.run.timeline.values(value, self.run.resuming)
            if not isinstance(option, Const)
        }
        return found.pop() if len(found) == 1 else None

    def _of_plain(self, value: Value) -> Unit | None:
        run = self.run
        if self.loader and self.loader.is_length(value):
            return Unit.BATCHES
        if stored := self.of_stored(value):
            return stored
        if run.progress(value) and is_term(value, "int", "element") and not is_term(next(iter(value.parts())), "/"):
            named = {
                self.of_counter(each)
                for each in run.counters
                if each.names_checkpoint and value in descendants(each.initial)
            }
            return named.pop() if len(named) == 1 else None
        if hasattr(value, "initial"):
            return self.of(value.initial)
        return self._of_term(value) if isinstance(value, Term) else None

    def _of_term(self, term: Term) -> Unit | None:
        if term.op in ("int", "%", "-") or (term.op == "+" and isinstance(term.args[1], Const)):
            return self.of(term.args[0])
        if term.op == "*":
            other = [arg for arg in term.args if arg not in self.factors]
            return Unit.BATCHES if len(other) == 1 and self.of(other[0]) is Unit.UPDATES else None
        if term.op in ("/", "//") and term.args[1] in self.factors:
            return Unit.UPDATES if self.of(term.args[0]) is Unit.BATCHES else None
        return None

    def tests_batches(self, skip: Skip) -> bool:
        """The skip compares its amount with the batch's plain index."""
        indices = [index for each in (self.loader.passes if self.loader else ()) for _, index in each.numbering]
        tests = self.run.timeline.tests(skip.guard)
        return any(
            skip.amount in atom.term.args and any(index in atom.term.args for index in indices) for atom in tests
        )


def _period(atom: Atom) -> Value | None:
    """The `n` of a test on `x % n`."""
    tested = atom.term.args[0]
    return tested.args[1] if isinstance(tested, Term) and tested.op == "%" else None
