"""What a script does to the names of saved weights between reading and loading them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from resumelint.run.checkpoints import Origin
from resumelint.run.run import Run
from resumelint.run.states import sources
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import (
    Choice,
    DictValue,
    Object,
    Reach,
    Snapshot,
    Term,
    Value,
    constant,
    descendants,
    is_term,
)

_NAME = "\0" * 64
"""Stands for a weight's own name, after the prefix."""


@dataclass(frozen=True)
class Rename:
    steps: tuple[tuple[str, tuple[object, ...]], ...] = ()
    """Methods of text with their arguments, and `cut` and `add`."""

    def then(self, step: str, *args: object) -> Rename:
        return Rename((*self.steps, (step, args)))

    def of(self, prefix: str) -> str | None:
        """The prefix that the names have afterwards; None if they are spoilt."""
        name = prefix + _NAME
        for step, args in self.steps:
            if step == "cut":
                name = name[int(str(args[0])) :]
            else:
                name = f"{args[0]}{name}" if step == "add" else getattr(name, step)(*args)
        return name.removesuffix(_NAME) if name.endswith(_NAME) else None


Ways = list[Rename | None]
"""All that may be done to the names. None is something that is not understood."""


class Renaming:
    def __init__(self, run: Run, origin: Origin) -> None:
        self._run, self._timeline, self._origin = run, run.timeline, origin
        self._holds_weights = Reach(lambda value: run.checkpoints.origin(value) == origin)
        self._goes_by_names = Reach(self._looks_inside)
        self._known: dict[Value, Ways] = {}
        self._handed = _given_to(filter(run.before, self._timeline.events(Kind.CALL)))

    def decides(self, guard: Guard) -> bool:
        """The condition depends on what the names are."""
        return self._timeline.depends(guard, self._goes_by_names)

    def _looks_inside(self, value: Value) -> bool:
        if isinstance(value, Term) and value.op == "in":
            return "." in str(constant(value.args[0], ".")) and self._holds_weights(value.args[1])
        return (is_term(value, "element", "method", "call") or isinstance(value, Object)) and self._holds_weights(value)

    def ways(self, weights: Value | None, guard: Guard) -> Ways:
        options = self._timeline.values(weights, guard)
        found = list(dict.fromkeys(way for each in options for way in self._ways(each)))
        return [None] if None in found else found

    def _ways(self, weights: Value) -> Ways:
        if weights not in self._known:
            self._known[weights] = [None]  # for a dict that is filled from itself
            self._known[weights] = list(dict.fromkeys(self._find_ways(weights)))
        return self._known[weights]

    def _find_ways(self, weights: Value) -> Ways:
        checkpoints = self._run.checkpoints
        is_read = checkpoints.origin(weights) == self._origin
        if isinstance(weights, Snapshot):  # of a network that was pickled whole
            is_read = self._origin in map(checkpoints.origin, sources(weights.owner))
        if not (is_read or isinstance(weights, DictValue)) or weights.attrs or getattr(weights, "entries", None):
            return [None]
        if weights in self._handed:
            return [None]
        ways: Ways = [Rename()] if is_read else []
        for extra in weights.absorbed:
            if is_read:  # renamed in place, perhaps more than once
                return [None]
            if isinstance(extra, Term) and extra.op == "keyed":
                ways += self._of_name(extra.args[1])
            else:
                ways += self._ways(extra.args[0]) if isinstance(extra, Term) and extra.op == "spliced" else [None]
        for note in self._timeline.notes("strips-prefix"):
            if self._run.before(note) and weights in _given_to([note]):
                prefix = constant((note.given or {}).get("prefix"))
                stripped: Ways = _then(ways, "removeprefix", prefix) if isinstance(prefix, str) else [None]
                ways = stripped if self._timeline.follows(self._run.resuming, note.guard) else ways + stripped
        return ways or [None]

    def _of_name(self, name: Value) -> Ways:
        options = self._timeline.values(name, ALWAYS)
        return list(dict.fromkeys(way for each in options for way in self._of_plain_name(each)))

    def _of_plain_name(self, name: Value) -> Ways:
        if not isinstance(name, Term):
            return [None]
        if (source := _listed_from(name)) is not None:
            options = self._timeline.values(source)
            return [way for each in options for way in self._ways(each)]
        first, *rest = name.args
        given = [constant(each) for each in rest]
        if name.op == "method" and _is_replacement(given):
            return _then(self._of_name(first), str(given[0]), *given[1:])
        if name.op == "concat" and len(rest) == 1 and isinstance(constant(first), str):
            return _then(self._of_name(rest[0]), "add", constant(first))
        if name.op == "item" and (length := _cut_length(rest[0])) is not None:
            return _then(self._of_name(first), "cut", length)
        return [None]


def _given_to(calls: Iterable[Event]) -> set[Value]:
    given = (arg for call in calls for arg in call.args or ())
    return {each for arg in set(given) for each in descendants(arg, lambda value: not isinstance(value, Choice))}


def _then(ways: Ways, step: str, *args: object) -> Ways:
    return [way and way.then(step, *args) for way in ways]


def _is_replacement(call: list[object]) -> bool:
    shapes: dict[str, list[list[type]]] = {"removeprefix": [[str]], "replace": [[str, str], [str, str, int]]}
    return [type(each) for each in call[1:]] in shapes.get(str(call[0]), [])


def _cut_length(index: Value) -> int | None:
    """The `n` of `name[n:]`."""
    if (
        not isinstance(index, Term)
        or index.op != "slice"
        or any(constant(each, 0) is not None for each in index.args[1:])
    ):
        return None
    start = index.args[0]
    text = constant(start.args[0]) if isinstance(start, Term) and start.op == "len" else None
    length = len(text) if isinstance(text, str) else constant(start)
    return length if isinstance(length, int) and 0 <= length < len(_NAME) else None


def _listed_from(name: Term) -> Value | None:
    """The dict of whose keys this is one."""
    if name.op == "key" and is_term(extra := name.args[0], "spliced"):
        return next(iter(extra.parts()))
    is_first = name.op == "item" and constant(name.args[1]) == 0
    element = name.args[0] if is_first else name
    if not isinstance(element, Term) or element.op != "element":
        return None
    source = element.args[0]
    if isinstance(source, Term) and source.op == "method":
        return source.args[0] if constant(source.args[1]) == ("items" if is_first else "keys") else None
    return None if is_first else source
