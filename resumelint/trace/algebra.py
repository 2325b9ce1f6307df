"""Makes constants, terms, choices and unknown tests, so that equal ones are the same object."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from resumelint.trace.events import Loop, Place
from resumelint.trace.logic import ALWAYS, NEVER, Guard, Logic, Variables, members
from resumelint.trace.values import Carried, Choice, Const, Function, GlobalRng, Loaded, Object, Option, Term, Value

MAX_OPTIONS = 8
MAX_CHOICE_TESTS = 12
MAX_MERGED_TESTS = 14
MAX_KEPT_TESTS = 3
_KEEPS_TRACK = frozenset(
    {"+", "-", "*", "//", "%", "/", "item", "int", "concat", "format", "any", "<", "==", "in", "not", "delegated"}
)


@dataclass(eq=False, frozen=True)
class Atom:
    """A test whose outcome is not known."""

    term: Term
    place: Place
    holds: Guard


class Algebra:
    """Its answers hold at one point of the script: at `place`, inside `loops`, under the condition `guard`."""

    def __init__(self, place: Place) -> None:
        self.logic = Logic()
        self.place = place
        self.guard: Guard = ALWAYS
        self.loops: tuple[Loop, ...] = ()
        self.atoms: list[Atom] = []
        self.tests: dict[Value, Guard] = {}
        self.terms: defaultdict[str, list[Term]] = defaultdict(list)
        """The shared terms, by operation."""
        self.equalities: dict[Value, dict[Value, Guard]] = {}
        self._shared: dict[object, Any] = {}
        self.none = self.const(None)

    def fork(self) -> Algebra:
        """One that knows all that this one has made, stands outside every branch and loop, and adds nothing to it."""
        new = Algebra(self.place)
        new.logic, new.none = self.logic, self.none
        new.atoms, new.tests, new._shared = list(self.atoms), dict(self.tests), dict(self._shared)
        new.equalities = {value: dict(known) for value, known in self.equalities.items()}
        return new

    def shared(self, key: object, make: Callable[[], Any]) -> Any:
        found = self._shared.get(key)
        if found is None:
            found = self._shared[key] = make()
        return found

    def const(self, value: object) -> Const:
        key = (type(value), value)
        found: Const | None = self._shared.get(key)
        if found is None:
            found = self._shared[key] = Const(value)
        return found

    def term(self, op: str, *args: Value) -> Term:
        key = (op, args)
        found: Term | None = self._shared.get(key)
        if found is None:
            found = self._shared[key] = Term(op, args)
            self.terms[op].append(found)
            if op in _KEEPS_TRACK and any(arg.tracked for arg in args):
                found.tracked = True
        return found

    def rng(self, library: str) -> GlobalRng:
        found: GlobalRng = self.shared(("rng", library), lambda: GlobalRng(library))
        return found

    def options(self, value: Value, guard: Guard | None = None) -> list[Option]:
        """The plain values that it can be here, each with the whole condition under which it is."""
        guard = self.guard if guard is None else guard
        if not isinstance(value, Choice):
            return [(guard, value)]
        found: dict[Value, Guard] = {}
        for condition, option in value.options:
            narrowed = self.logic.both(guard, condition)
            for final, plain in self.options(option, narrowed) if narrowed else ():
                if plain in found:
                    differing = self.logic.support(found[plain]) ^ self.logic.support(final)
                    final = (
                        guard if differing.bit_count() > MAX_CHOICE_TESTS else self.logic.either(found[plain], final)
                    )
                found[plain] = final
        return [(condition, plain) for plain, condition in found.items()]

    def choice(self, options: Iterable[Option]) -> Value:
        """The value that is each of these under its condition, less those that cannot be here."""
        merged: dict[Value, Guard] = {}
        for guard, value in options:
            if self.logic.meet(guard, self.guard):
                merged[value] = self.logic.either(merged[value], guard) if value in merged else guard
        if len(merged) <= 1:
            only = next(iter(merged), None) or Value()
            return self.narrow(only)
        key = tuple((guard, value) for value, guard in merged.items())
        found: Value | None = self._shared.get(key)
        if found is None:
            tests = self.logic.support(*merged.values())
            for each in merged:
                tests |= each.tests if isinstance(each, Choice) else 0
            intricate = len(merged) > MAX_OPTIONS or self._beyond_guard(tests) > MAX_CHOICE_TESTS
            if intricate and not any(map(_is_precious, merged)):
                found = self.term("any", *merged)
            else:
                found = Choice(key, tests)
                found.tracked = any(value.tracked for value in merged)
            self._shared[key] = found
        return found

    def any_of(self, guards: list[Guard], what: Value) -> Guard:
        """Their disjunction; or, where that would be too intricate, one unknown test that stands for `what`."""
        if len(guards) > 1 and self.new_tests(*guards) > MAX_MERGED_TESTS:
            return self.blurred(guards, what)
        return self.logic.any(guards)

    def blurred(self, guards: list[Guard], what: Value) -> Guard:
        """One unknown test for their disjunction. What they say of a loop's numbers, as `loss < best`, stays."""
        logic, unknown = self.logic, self.atom(self.term("true", what))
        tests = members(logic.support(*guards) & ~logic.support(self.guard))
        kept = [number for number in tests if any(isinstance(arg, Carried) for arg in self.atoms[number].term.args)]
        if len(kept) > MAX_KEPT_TESTS:
            return unknown
        variables = sum(1 << number for number in kept)
        return logic.both(unknown, logic.any(logic.only_on(guard, variables) for guard in guards))

    def atom(self, term: Term) -> Guard:
        """The condition that an unknown test holds."""
        found: Guard | None = self._shared.get(("atom", term))
        if found is None:
            found = self._shared["atom", term] = self.logic.variable(len(self.atoms))
            self.atoms.append(Atom(term, self.place, found))
        return found

    def new_tests(self, *guards: Guard) -> int:
        """How many tests these conditions depend on beyond those of the current one."""
        return self._beyond_guard(self.logic.support(*guards))

    def _beyond_guard(self, tests: Variables) -> int:
        return (tests & ~self.logic.support(self.guard)).bit_count()

    def narrow(self, value: Value) -> Value:
        if isinstance(value, Choice):
            for guard, _ in value.options:
                if not self.logic.meet(guard, self.guard):
                    return self.choice(value.options)
        return value

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Apply the action to every option of the value, under that option's condition."""
        if not isinstance(value, Choice):
            return action(value)
        outer, results = self.guard, []
        for condition, option in self._plain(value) if value.ways > MAX_OPTIONS else value.options:
            self.guard = self.logic.both(outer, condition)
            if self.guard:
                results.append((condition, self.each(option, action)))
        self.guard = outer
        return self.choice(results)

    def _plain(self, value: Choice) -> list[Option]:
        """Each plain value once. Choices within choices may lead to one value in very many ways."""

        def merge() -> list[Option]:
            found: dict[Value, Guard] = {}
            for condition, option in value.options:
                for inner, plain in self._plain(option) if isinstance(option, Choice) else [(ALWAYS, option)]:
                    found[plain] = self.logic.either(found.get(plain, NEVER), self.logic.both(condition, inner))
            return [(guard, plain) for plain, guard in found.items() if guard]

        options: list[Option] = self.shared(("plain", value), merge)
        return options


def _is_precious(value: Value) -> bool:
    """It must keep its identity, however intricate the conditions under which it is chosen."""
    if isinstance(value, Choice):
        return any(map(_is_precious, value.parts()))
    if isinstance(value, Object):
        return value.tracked or value.cls is not None
    if isinstance(value, Function):
        return True
    return value.has_role or (value.tracked and not isinstance(value, Term | Loaded))
