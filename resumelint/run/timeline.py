"""The trace of one walk, indexed, with the questions about conditions and values that all other facts need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property, reduce
from itertools import combinations
from operator import attrgetter
from typing import TypeVar, cast

import libcst as cst

from resumelint.libraries.flags import RESUME_OPTION
from resumelint.trace.algebra import Algebra, Atom
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.logic import ALWAYS, NEVER, Guard, members
from resumelint.trace.trace import Trace
from resumelint.trace.truth import equal, truth
from resumelint.trace.values import (
    Carried,
    Choice,
    Const,
    GlobalRng,
    Lineage,
    Object,
    Option,
    Rank,
    Reach,
    Term,
    Turn,
    Value,
    constant,
    is_term,
)

_T = TypeVar("_T")


class Timeline:
    def __init__(self, trace: Trace, world: Guard = ALWAYS, algebra: Algebra | None = None) -> None:
        self.trace = trace
        self._algebra = algebra or trace.algebra()
        self.logic = self._algebra.logic
        self.none = self._algebra.none
        self.world = self.logic.both(world, trace.assumed) or world
        """What is known to hold on a resume, such as that a key which the run writes is in the checkpoint."""
        self._choosing: dict[Reach, Reach] = {}
        self._index()

    def within(self, world: Guard) -> Timeline:
        """The same trace, in another world."""
        return Timeline(self.trace, world, self._algebra)

    def assume(self, condition: Guard) -> None:
        """Narrow the world, and forget the events that can then no longer happen."""
        if (world := self.logic.both(self.world, condition)) not in (NEVER, self.world):
            self.world = world
            self._index()

    def _index(self) -> None:
        self._possible: dict[tuple[Guard, ...], bool] = {}
        self._known: dict[Hashable, object] = {}
        self._by_kind: dict[Kind, list[Event]] = defaultdict(list)
        self._by_subject: dict[Value | None, list[Event]] = defaultdict(list)
        meets = {guard: self.logic.meet(self.world, guard) for guard in {event.guard for event in self.trace.events}}
        for event in self.trace.events:
            if meets[event.guard]:
                self._by_kind[event.kind].append(event)
                self._by_subject[event.subject].append(event)

    def once(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """For a search through the whole trace that many states would repeat."""
        if key not in self._known:
            self._known[key] = work()
        return cast(_T, self._known[key])

    def events(self, *kinds: Kind) -> list[Event]:
        found = [event for kind in kinds for event in self._by_kind.get(kind, ())]
        return sorted(found, key=attrgetter("time")) if len(kinds) > 1 else found

    def about(self, subject: Value, *kinds: Kind) -> list[Event]:
        return [event for event in self._by_subject.get(subject, ()) if event.kind in kinds]

    def notes(self, name: str) -> list[Event]:
        notes = self._by_kind.get(Kind.NOTE, ())
        return list(self.once(("notes", name), lambda: [event for event in notes if event.name == name]))

    def terms(self, op: str) -> list[Term]:
        """Every operation of this kind that the walk met."""
        return list(self.trace.terms.get(op, ()))

    def term(self, op: str, *args: Value) -> Term:
        return self._algebra.term(op, *args)

    def rng(self, library: str) -> GlobalRng:
        """The global generator of a library."""
        return self._algebra.rng(library)

    def slot(self, saver: Value, name: str) -> Value:
        """What an object that tells a library's trainer how to save has in a slot of its model."""
        return self.trace.slots.get((saver, name), self.none)

    def branches(self, value: Value, guard: Guard) -> list[Option]:
        """Like `options`, but also those that no resume takes."""
        return self._algebra.options(value, guard)

    def all(self, *guards: Guard) -> Guard:
        """Their conjunction; NEVER if no resume meets it."""
        return reduce(self.logic.both, guards, ALWAYS) if self.possible(*guards) else NEVER

    def possible(self, *guards: Guard) -> bool:
        """One consistent setting meets all these conditions."""
        found = self._possible.get(guards)
        if found is None:
            # Most often two of them clash, which a search through all at once would find anew on every path.
            in_pairs = len(guards) <= 2 or all(self.logic.meet(a, b) for a, b in combinations(guards, 2))
            found = self._possible[guards] = in_pairs and self.logic.meet_all((self.world, *guards))
        return found

    def follows(self, premise: Guard, conclusion: Guard) -> bool:
        return not self.possible(premise, self.logic.negate(conclusion))

    def options(self, value: Value | None, guard: Guard = ALWAYS) -> list[Option]:
        """The plain values that a value can be under the condition."""
        if value is None:
            return []
        found: list[Option] = []
        for condition, option in self.branches(value, guard):
            if isinstance(option, Carried) and not option.updates:
                found += self.options(option.initial, condition)
            elif self.possible(condition):
                found.append((condition, option))
        return found

    def values(self, value: Value | None, guard: Guard = ALWAYS) -> list[Value]:
        return [option for _, option in self.options(value, guard)]

    def true(self, value: Value | None, default: bool = False) -> Guard:
        """The condition under which a value is true."""
        return truth(self._algebra, value or self._algebra.const(default))

    def equals(self, value: Value, wanted: object) -> Guard:
        return equal(self._algebra, value, self._algebra.const(wanted))

    def tests(self, guard: Guard, given: Guard = ALWAYS) -> list[Atom]:
        """The tests that a condition depends on, beyond those of `given`."""
        numbers = members(self.logic.support(guard) & ~self.logic.support(given))
        return [self._algebra.atoms[number] for number in numbers]

    def depends(self, guard: Guard, on: Reach, given: Guard = ALWAYS) -> bool:
        return any(on(atom.term) for atom in self.tests(guard, given))

    def chosen_by(self, value: Value, on: Reach) -> bool:
        """Which of its options the value takes depends on a test that meets `on`."""
        if on not in self._choosing:
            self._choosing[on] = Reach(
                lambda part: isinstance(part, Choice) and any(self.depends(guard, on) for guard, _ in part.options)
            )
        return self._choosing[on](value)

    @cached_property
    def varies(self) -> Reach:
        """Whether a value changes as training goes on."""
        acts = (Kind.BACKWARD, Kind.STEP, Kind.SAVE, Kind.CAPTURE)
        training = {loop for event in self.trace.events if event.kind in acts for loop in event.loops}

        def changes(value: Value) -> bool:
            if not isinstance(value, Turn | Carried) or training.isdisjoint((value.loop, *value.loop.outer)):
                return False
            return isinstance(value, Turn) or bool(value.updates)

        return Reach(changes)

    @cached_property
    def ranked(self) -> Reach:
        """Whether a value differs between processes."""
        return Reach(lambda value: isinstance(value, Rank))

    @cached_property
    def from_resume_option(self) -> Reach:
        """Whether a value is computed from an option whose name promises a resume."""
        return Reach(is_resume_option)

    def asks_to_resume(self, load: Event, given: Guard = ALWAYS) -> bool:
        """Such an option names the file, or decides whether it is read."""
        return self.from_resume_option(load.path) or self.depends(load.guard, self.from_resume_option, given)

    def name(self, value: Value | None) -> str:
        """The user's own words for a value, or nothing."""
        if value is None:
            return ""
        if value in self.trace.names:
            return self.trace.names[value].code
        if isinstance(value, Carried):
            return value.cell.writes[-1].place.code if value.cell.writes else value.cell.name
        if isinstance(value, Lineage):
            return value.name
        if isinstance(value, GlobalRng):
            return value.library
        if isinstance(value, Const):
            return repr(value.value)
        if isinstance(value, Term) and value.op in ("attr", "item") and (base := self.name(value.args[0])):
            key = constant(value.args[1])
            is_nameless = _is_slot(self.trace.names.get(value.args[0])) or _is_group_of_options(value.args[0])
            if isinstance(key, str) and (base.endswith("[...]") or is_nameless):
                return key
            return f"{base}.{key}" if value.op == "attr" else f"{base}[{'...' if key is None else repr(key)}]"
        if isinstance(value, Choice):
            return next(filter(None, (self.name(part) for part in value.parts() if not isinstance(part, Const))), "")
        if isinstance(value, Object) and value.cls:
            return f"{value.cls.node.name.value}(...)"
        return _head(value.built.place) if isinstance(value, Object) else ""

    def setting(self, guard: Guard, given: Guard) -> str:
        """In words, the setting of the script's flags that a condition needs beyond `given`; often nothing."""
        words: list[str] = []
        for atom in self.tests(guard, given):
            forced = self.follows(guard, atom.holds), self.follows(guard, self.logic.negate(atom.holds))
            if any(forced) and not self.varies(atom.term):
                words += filter(None, [self._test_in_words(atom.term, forced[0]) or _as_written(atom, forced[0])])
        # "x is set" says "x is not None" already.
        named = {text.split("`")[1]: text for text in words}
        return " and ".join(list(named.values())[:2])

    def _test_in_words(self, term: Term, holds: bool) -> str:
        is_turned = term.op == "<" and isinstance(term.args[0], Const)
        tested = term.args[is_turned]
        name = self.name(tested)
        if not name[:1].isidentifier() or name in ("True", "False", "None") or isinstance(tested, Object):
            return ""
        if term.op == "<" and is_term(tested, "attr", "item") and isinstance(bound := term.args[not is_turned], Const):
            relations = ("at most", "above") if is_turned else ("at least", "below")
            return f"`{name}` is {relations[holds]} {bound.value!r}"
        if term.op == "true":
            return f"`{name}` is {'set' if holds else 'off'}"
        if term.op == "==" and isinstance(term.args[1], Const):
            return f"`{name}` is {'' if holds else 'not '}{term.args[1].value!r}"
        return ""


def is_resume_option(value: Value) -> bool:
    is_setting = isinstance(value, Term) and value.op in ("attr", "item")
    return is_setting and any(RESUME_OPTION.fullmatch(str(constant(name))) for name in list(value.parts())[1:])


def _as_written(atom: Atom, holds: bool) -> str:
    """A test of an option that has no name: a parameter's default, or what a config's own `__getattr__` gives."""
    tested, node = atom.term.args[0], atom.place.node
    if atom.term.op == "<" and isinstance(node, cst.Comparison):
        return _bound_as_written(atom, node) if holds else ""
    is_default = is_term(tested, "setting") and isinstance(node, cst.Name | cst.Attribute)
    is_looked_up = isinstance(node, cst.Attribute) and node.attr.value in map(constant, getattr(tested, "args", ()))
    is_option = is_default or (is_looked_up and isinstance(tested, Object))
    return f"`{atom.place.code}` is {'set' if holds else 'off'}" if is_option and atom.term.op == "true" else ""


def _bound_as_written(atom: Atom, node: cst.Comparison) -> str:
    """`length > self.longest`, where the bound is an option."""
    [step, *more], sides = node.comparisons, atom.term.args
    options = (each for side in sides for each in (side.parts() if isinstance(side, Choice) else [side]))
    is_strict = not more and isinstance(step.operator, cst.LessThan | cst.GreaterThan)
    is_option = any(is_term(each, "attr", "item") for each in options) and isinstance(step.comparator, cst.Attribute)
    return f"`{atom.place.code}`" if is_strict and is_option else ""


def _is_slot(place: Place | None) -> bool:
    """As `kwargs[field.name]` in a parser of settings: it says how the value got there, not what it is."""
    if place is None or not isinstance(place.node, cst.Subscript):
        return False
    return not isinstance(getattr(place.node.slice[0].slice, "value", None), cst.SimpleString | cst.Integer)


def _is_group_of_options(value: Value) -> bool:
    """One of the several objects that a parser of options gives."""
    whole = value.args[0] if isinstance(value, Term) and value.op == "item" else None
    return isinstance(whole, Object) and whole.model is not None and "namespace" in whole.model.traits


def _head(place: Place) -> str:
    """Nothing for what was made without a call in sight, as by `__getattr__`."""
    if place.node is place.statement or place.node is getattr(place.statement, "test", None):
        return ""
    return f"{place.callee}(...)"
