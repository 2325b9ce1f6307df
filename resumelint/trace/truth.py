"""Turns a tested value into a condition. Two tests of one unchanged value give the same condition."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from resumelint.trace.algebra import Algebra
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import (
    Choice,
    Class,
    Const,
    DictValue,
    External,
    Function,
    ListValue,
    Loaded,
    Module,
    Object,
    Partial,
    Snapshot,
    Suspended,
    Term,
    Turn,
    Value,
    View,
    is_term,
)

# A condition made of more new tests than this is treated as one unknown test, or conditions would grow without end.
MAX_STATE_TESTS = 12
MAX_PLAIN_TESTS = 6
_SOLID = (Function, Class, Module, Partial, Loaded, Snapshot, View, Suspended)
_ARITHMETIC = ("+", "-", "*", "//", "%", "/", "int", "float", "len", "concat", "<", "==", "not", "in")


def truth(algebra: Algebra, value: Value) -> Guard:
    if isinstance(value, Const):
        return ALWAYS if value.value else NEVER
    if isinstance(value, DictValue):
        present = algebra.logic.any(guard for cell in value.entries.values() for guard, _ in cell.options)
        return algebra.logic.either(present, _unknown(algebra, value)) if value.absorbed or algebra.loops else present
    if isinstance(value, ListValue):
        if not value.exact or (not value.items and algebra.loops != value.loops):
            return _unknown(algebra, value)
        return algebra.logic.any(guard for guard, _ in value.items)
    if value not in algebra.tests:
        found = _test(algebra, value)
        too_much = algebra.new_tests(found) > (MAX_STATE_TESTS if value.tracked else MAX_PLAIN_TESTS)
        algebra.tests[value] = algebra.blurred([found], value) if too_much else found
    return algebra.tests[value]


def _over(algebra: Algebra, choice: Choice, test: Callable[[Value], Guard], asked: Value) -> Guard:
    return algebra.any_of(
        [both for guard, option in choice.options if (both := algebra.logic.both(guard, test(option)))], asked
    )


def _is_solid(value: Value) -> bool:
    return isinstance(value, _SOLID) or (isinstance(value, Object) and not value.opaque)


def _test(algebra: Algebra, value: Value) -> Guard:
    if isinstance(value, Choice):
        return _over(algebra, value, lambda option: truth(algebra, option), value)
    if _is_solid(value):
        return ALWAYS
    if isinstance(value, Term):
        if value.op == "not":
            return algebra.logic.negate(truth(algebra, value.args[0]))
        if value.op == "==":
            return equal(algebra, *value.args)
        if value.op == "max" and any(
            isinstance(arg, Const) and isinstance(arg.value, int) and arg.value > 0 for arg in value.args
        ):
            return ALWAYS
        if value.op == "in":
            return algebra.atom(value)
        if value.op == "<":
            return _less(algebra, *value.args)
    return _unknown(algebra, value)


def _unknown(algebra: Algebra, value: Value) -> Guard:
    none = equal(algebra, value, algebra.none)
    return algebra.logic.without(algebra.atom(algebra.term("true", value)), none)


def _less(algebra: Algebra, a: Value, b: Value) -> Guard:
    if isinstance(a, Const) and isinstance(b, Const):
        left: Any = a.value
        try:
            return ALWAYS if operator.lt(left, b.value) else NEVER  # type: ignore[arg-type]
        except TypeError:
            return NEVER
    if isinstance(a, Choice) and isinstance(b, Const):
        return _over(algebra, a, lambda option: _less(algebra, option, b), algebra.term("<", a, b))
    if isinstance(b, Choice) and isinstance(a, Const):
        return _over(algebra, b, lambda option: _less(algebra, a, option), algebra.term("<", a, b))
    return algebra.atom(algebra.term("<", a, b))


def equal(algebra: Algebra, a: Value, b: Value) -> Guard:
    if isinstance(a, Const):
        a, b = b, a
    if a is b:
        return ALWAYS
    if not isinstance(b, Const):
        first, second = sorted(
            (a, b), key=lambda value: algebra.shared(("order", value), lambda: (len(algebra.atoms),))
        )
        sides = ((one.options, other) for one, other in ((a, b), (b, a)) if isinstance(one, Choice))
        same = [guard for options, other in sides for guard, option in options if option is other]
        return algebra.logic.any([algebra.atom(algebra.term("==", first, second)), *same])
    if isinstance(a, Const):
        return ALWAYS if a.value == b.value else NEVER
    if isinstance(a, Choice):
        return _over(algebra, a, lambda option: equal(algebra, option, b), algebra.term("==", a, b))
    if _is_solid(a) or isinstance(a, DictValue | ListValue):
        return NEVER
    if b.value is None:
        never = isinstance(a, Turn | External) or is_term(a, *_ARITHMETIC)
        return NEVER if never else algebra.atom(algebra.term("==", a, b))
    return _one_constant_of_many(algebra, a, b)


def _one_constant_of_many(algebra: Algebra, value: Value, wanted: Const) -> Guard:
    """A value equals at most one constant, and is true or false as that constant is."""
    known = algebra.equalities.setdefault(value, {})
    if wanted not in known:
        true = truth(algebra, value)
        kind = (
            true
            if wanted.value
            else algebra.logic.without(algebra.logic.negate(true), equal(algebra, value, algebra.none))
        )
        if not isinstance(wanted.value, bool):
            kind = algebra.logic.both(kind, algebra.atom(algebra.term("==", value, wanted)))
            kind = algebra.logic.without(kind, algebra.logic.any(g for c, g in known.items() if not _is_bool(c)))
        known[wanted] = kind
    return known[wanted]


def _is_bool(value: Value) -> bool:
    return isinstance(value, Const) and isinstance(value.value, bool)


def flag(algebra: Algebra, guard: Guard) -> Value:
    """The Boolean value that is true under this condition."""
    if guard in (ALWAYS, NEVER):
        return algebra.const(guard == ALWAYS)
    return algebra.choice([(guard, algebra.const(True)), (algebra.logic.negate(guard), algebra.const(False))])


def contains(algebra: Algebra, container: Value, item: Value) -> Value:
    if isinstance(container, Choice):
        return algebra.each(container, lambda option: contains(algebra, option, item))
    if isinstance(container, Term) and container.op == "method" and container.args[1] is algebra.const("keys"):
        return contains(algebra, container.args[0], item)
    if isinstance(container, DictValue) and isinstance(item, Const):
        cell = container.entries.get(item.value)
        present = algebra.logic.any(guard for guard, _ in cell.options) if cell else NEVER
        if not container.absorbed or item.value in container.withheld or algebra.logic.implies(algebra.guard, present):
            return flag(algebra, present)
        if len(container.absorbed) == 1 and is_term(container.absorbed[0], "spliced") and not present:
            return contains(algebra, next(iter(container.absorbed[0].parts())), item)
    if isinstance(container, ListValue) and container.exact and len(container.items) <= 6:
        found = algebra.logic.any(
            algebra.logic.both(guard, equal(algebra, item, option)) for guard, option in container.items
        )
        if container.items or algebra.loops == container.loops:
            return flag(algebra, found)
    if isinstance(container, Const) and isinstance(item, Const):
        text, part = container.value, item.value
        return algebra.const(isinstance(text, str) and isinstance(part, str) and part in text)
    return algebra.term("in", item, container)
