"""What a number that changes in the loop is used for."""

from dataclasses import dataclass

from resumelint.run.training import Training
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import (
    Carried,
    Choice,
    Const,
    DictValue,
    ListValue,
    Reach,
    Term,
    Turn,
    Value,
    constant,
    is_term,
)


@dataclass
class Uses:
    steers: str
    """What it decides, in words: "the learning rate". Empty if nothing that matters."""
    paces: str
    """What it times through `%`, in words."""
    shown: bool
    """It is printed or logged as it is."""
    shown_within: bool
    """It goes into something that is printed or logged."""


def uses_of(run: Training, symbols: set[Value]) -> Uses:
    timeline = run.timeline
    reach = Reach(symbols.__contains__, _is_another_matter)
    beyond_modulo = Reach(symbols.__contains__, lambda value: _is_another_matter(value) or is_term(value, "%"))
    beyond_means = Reach(symbols.__contains__, lambda value: _is_another_matter(value) or _is_mean(value, reach))
    saves = [save for save in run.saves if run.inside(save)]
    stops = [jump for jump in run.events(Kind.JUMP) if jump.name != "continue" and run.trains_in(jump.loops[-1])]

    def tested(events: list[Event], by: Reach) -> bool:
        return any(timeline.depends(event.guard, by, run.loop.guard) for event in events)

    rates = [event.value for event in run.events(Kind.STORE) if event.name == "lr"]
    stepped = [arg for event in run.events(Kind.STEP) for arg in event.args or ()]
    schedules = [event for event in run.events(Kind.STEP) if run.roles.of.get(event.subject or Value()) == "scheduler"]
    purposes = {
        "the learning rate": any(map(reach, [*rates, *stepped]))
        or (tested(schedules, beyond_modulo) and not tested(run.updates, beyond_modulo)),
        "when training stops": any(reach(loop.limit) for loop in run.loops if run.trains_in(loop))
        or tested(stops, beyond_modulo),
        "the checkpoint's name": any(reach(save.path) for save in saves)
        or any(reach(move.path) for move in run.events(Kind.RENAME)),
        "what the checkpoint records": any(_is_plainly(entry.value, symbols) for s in saves for entry in s.entries),
        "the order of the data": any(reach(event.value) for event in run.events(Kind.SET_EPOCH, Kind.SEED)),
        "the loss": any(reach(event.value) for event in run.events(Kind.BACKWARD)),
        "when the optimizer steps": tested(run.updates, beyond_modulo),
        "when checkpoints are taken": any(
            beyond_modulo(atom.term) and not _is_zero_test(atom.term)
            for save in saves
            for atom in timeline.tests(save.guard, run.loop.guard)
        ),
    }
    paced = {"when the optimizer steps": tested(run.updates, reach), "when checkpoints are taken": tested(saves, reach)}
    logged = [arg for event in run.events(Kind.SHOW) for arg in event.args or ()]
    return Uses(
        next((purpose for purpose, holds in purposes.items() if holds), ""),
        next((purpose for purpose, holds in paced.items() if holds), ""),
        any(_is_plainly(arg, symbols) for arg in logged),
        any(map(beyond_means, logged)),
    )


def _is_another_matter(value: Value) -> bool:
    """A batch depends on the turn only in that it is another batch."""
    return is_term(value, "element") or isinstance(value, Turn)


def _is_zero_test(test: Term) -> bool:
    """`tick % n == 0 and tick > 0` only paces."""
    return all(isinstance(arg, Carried | Turn) or constant(arg, 1) in (0, None) for arg in test.args)


def _is_mean(value: Value, from_count: Reach) -> bool:
    """`total / (i + 1)`, where the total starts again together with the count."""
    return isinstance(value, Term) and value.op == "/" and not from_count(value.args[0])


def _is_plainly(value: Value, symbols: set[Value], depth: int = 0) -> bool:
    """The value is one of the symbols, perhaps shifted, in a text or in a dict."""
    if value in symbols:
        return True
    if depth > 12 or isinstance(value, Const | Turn):
        return False
    if isinstance(value, Carried):
        return not value.updates and _is_plainly(value.initial, symbols, depth + 1)
    open_to_view = isinstance(value, Choice | DictValue | ListValue) or (
        isinstance(value, Term) and value.op in ("concat", "format", "+", "int")
    )
    return open_to_view and any(_is_plainly(part, symbols, depth + 1) for part in value.parts())
