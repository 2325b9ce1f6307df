"""Which values steer training: all that the loss, the update, the data and the decisions follow from."""

from collections.abc import Iterable
from enum import Enum
from functools import cache

from resumelint.run.restarts import stops
from resumelint.run.run import Run
from resumelint.run.states import sources
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import Carried, Choice, External, Object, Reach, Term, Value, constant, is_term


class Purpose(Enum):
    """In the order in which they are named. An early exit has a part in all that follows it, and so comes first."""

    STOP = "when training stops"
    RATE = "the learning rate"
    LOSS = "the loss"
    UPDATE = "the update"
    DATA = "the data"
    CHANCE = "a random choice in training"
    SAVE = "which checkpoints are written"


def _asks_if_finite(value: Value) -> bool:
    """A run that has not diverged gets the same answer whatever the number is."""
    if not isinstance(value, Term) or value.op not in ("call", "method"):
        return False
    name = str(constant(value.args[1])) if value.op == "method" else getattr(value.args[0], "name", "")
    return name.rpartition(".")[2] in ("isfinite", "isnan", "isinf")


class Steering:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.behind = cache(self._behind)
        """All that has a part in a purpose, through values or through tests, in this turn or an earlier one."""

    def _behind(self, purpose: Purpose) -> set[Value]:
        found: set[Value] = set()
        pending = [value for value in self._ends(purpose) if value]
        while pending:
            value = pending.pop()
            if (
                value in found
                or _asks_if_finite(value)
                or (isinstance(value, Object) and self._run.before(value.built))
            ):
                continue
            found.add(value)
            pending += [*value.parts(), *value.absorbed]
            if isinstance(value, Choice):
                pending += self._tested(guard for guard, _ in value.options)
            elif isinstance(value, Carried) and value.loop in self._run.loops:
                pending += [write.value for write in value.updates if write.value]
                pending += self._tested(write.guard for write in value.updates)
        return found

    def _tested(self, guards: Iterable[Guard]) -> list[Value]:
        return [atom.term for guard in set(guards) for atom in self._run.timeline.tests(guard, self._run.loop.guard)]

    def _inputs(self, events: list[Event]) -> list[Value | None]:
        given = [value for event in events for value in (event.value, *(event.args or ()))]
        return [*given, *self._tested(event.guard for event in events)]

    def _ends(self, purpose: Purpose) -> Iterable[Value | None]:
        run = self._run
        if purpose is Purpose.STOP:
            exits = [note for note in run.timeline.notes("exit") if run.inside(note)]
            limits = [loop.limit for loop in run.loops if run.trains_in(loop)]
            return [*limits, *self._tested(event.guard for event in (*stops(run), *exits))]
        if purpose is Purpose.RATE:
            rates = [store for store in run.events(Kind.STORE) if store.name == "lr" and self._in_optimizer(store)]
            return self._inputs([*rates, *self._of_role(Kind.STEP, "scheduler")])
        if purpose is Purpose.LOSS:
            return [event.value for event in run.events(Kind.BACKWARD)]
        if purpose is Purpose.UPDATE:
            averaged = [event for events in run.roles.mutations.values() for event in events if run.inside(event)]
            in_place = [event for event in run.events(Kind.MUTATE) if self._in_weights(event)]
            options = filter(self._in_optimizer, run.events(Kind.STORE))
            clips = filter(self._works_on_weights, run.timeline.terms("call"))
            return [*self._inputs([*run.updates, *averaged, *in_place, *options]), *clips]
        if purpose is Purpose.DATA:
            parts = {part.value for loader in run.loaders for part in loader.parts}
            built = [event for event in run.events(Kind.BUILD) if event.subject in parts]
            return self._inputs([*built, *run.events(Kind.SET_EPOCH, Kind.SEED)])
        if purpose is Purpose.CHANCE:
            draws = [each for each in run.events(Kind.DRAW) if run.trains_in(each.loops[-1])]
            drawn = Reach({each.value for each in draws}.__contains__, lambda value: not is_term(value, "method"))
            return [test for test in run.timeline.terms("<") if any(map(drawn, test.args))]
        return self._tested(save.guard for save in run.saves if run.inside(save) and save.has_snapshot)

    def _of_role(self, kind: Kind, role: str) -> list[Event]:
        return [event for event in self._run.events(kind) if self._run.roles.of.get(event.subject or Value()) == role]

    def _in_optimizer(self, store: Event) -> bool:
        """It writes into something that an optimizer holds, as one of its groups."""
        holders = list(sources(store.subject or Value()))[1:]
        return any(self._run.roles.of.get(each) == "optimizer" for each in holders)

    def _works_on_weights(self, call: Term) -> bool:
        """A library's function that works in place, as one that clips gradients does, is given a network's tensors."""
        callee, *given = call.args
        in_place = isinstance(callee, External) and callee.name.endswith("_")
        return in_place and any(self._run.roles.is_trained(each) for arg in given[:1] for each in sources(arg))

    def _in_weights(self, change: Event) -> bool:
        return any(map(self._run.roles.is_trained, sources(change.subject or Value())))
