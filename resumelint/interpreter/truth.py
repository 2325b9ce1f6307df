"""Turns a tested value into a condition. Two tests of one unchanged value give the same condition."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from resumelint.interpreter.machine import Machine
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


def truth(vm: Machine, value: Value) -> Guard:
    if isinstance(value, Const):
        return ALWAYS if value.value else NEVER
    if isinstance(value, DictValue):
        present = vm.logic.any(guard for cell in value.entries.values() for guard, _ in cell.options)
        return vm.logic.either(present, _unknown(vm, value)) if value.absorbed or vm.loops else present
    if isinstance(value, ListValue):
        if not value.exact or (not value.items and vm.loops != value.loops):
            return _unknown(vm, value)
        return vm.logic.any(guard for guard, _ in value.items)
    if value not in vm.tests:
        found = _test(vm, value)
        too_much = vm.new_tests(found) > (MAX_STATE_TESTS if value.tracked else MAX_PLAIN_TESTS)
        vm.tests[value] = vm.atom(vm.term("true", value)) if too_much else found
    return vm.tests[value]


def _over(vm: Machine, choice: Choice, test: Callable[[Value], Guard], asked: Value) -> Guard:
    return vm.any_of([both for guard, option in choice.options if (both := vm.logic.both(guard, test(option)))], asked)


def _is_solid(value: Value) -> bool:
    return isinstance(value, _SOLID) or (isinstance(value, Object) and not value.opaque)


def _test(vm: Machine, value: Value) -> Guard:
    if isinstance(value, Choice):
        return _over(vm, value, lambda option: truth(vm, option), value)
    if _is_solid(value):
        return ALWAYS
    if isinstance(value, Term):
        if value.op == "not":
            return vm.logic.negate(truth(vm, value.args[0]))
        if value.op == "==":
            return equal(vm, *value.args)
        if value.op == "max" and any(
            isinstance(arg, Const) and isinstance(arg.value, int) and arg.value > 0 for arg in value.args
        ):
            return ALWAYS
        if value.op == "in":
            return vm.atom(value)
        if value.op == "<":
            return _less(vm, *value.args)
    return _unknown(vm, value)


def _unknown(vm: Machine, value: Value) -> Guard:
    none = equal(vm, value, vm.none)
    return vm.logic.without(vm.atom(vm.term("true", value)), none)


def _less(vm: Machine, a: Value, b: Value) -> Guard:
    if isinstance(a, Const) and isinstance(b, Const):
        left: Any = a.value
        try:
            return ALWAYS if operator.lt(left, b.value) else NEVER  # type: ignore[arg-type]
        except TypeError:
            return NEVER
    if isinstance(a, Choice) and isinstance(b, Const):
        return _over(vm, a, lambda option: _less(vm, option, b), vm.term("<", a, b))
    if isinstance(b, Choice) and isinstance(a, Const):
        return _over(vm, b, lambda option: _less(vm, a, option), vm.term("<", a, b))
    return vm.atom(vm.term("<", a, b))


def equal(vm: Machine, a: Value, b: Value) -> Guard:
    if isinstance(a, Const):
        a, b = b, a
    if a is b:
        return ALWAYS
    if not isinstance(b, Const):
        first, second = sorted((a, b), key=lambda value: vm.shared(("order", value), lambda: (len(vm.atoms),)))
        return vm.atom(vm.term("==", first, second))
    if isinstance(a, Const):
        return ALWAYS if a.value == b.value else NEVER
    if isinstance(a, Choice):
        return _over(vm, a, lambda option: equal(vm, option, b), vm.term("==", a, b))
    if _is_solid(a) or isinstance(a, DictValue | ListValue):
        return NEVER
    if b.value is None:
        never = isinstance(a, Turn | External) or is_term(a, *_ARITHMETIC)
        return NEVER if never else vm.atom(vm.term("==", a, b))
    return _one_constant_of_many(vm, a, b)


def _one_constant_of_many(vm: Machine, value: Value, wanted: Const) -> Guard:
    """A value equals at most one constant, and is true or false as that constant is."""
    known = vm.equalities.setdefault(value, {})
    if wanted not in known:
        true = truth(vm, value)
        kind = true if wanted.value else vm.logic.without(vm.logic.negate(true), equal(vm, value, vm.none))
        if not isinstance(wanted.value, bool):
            kind = vm.logic.both(kind, vm.atom(vm.term("==", value, wanted)))
            kind = vm.logic.without(kind, vm.logic.any(g for c, g in known.items() if not _is_bool(c)))
        known[wanted] = kind
    return known[wanted]


def _is_bool(value: Value) -> bool:
    return isinstance(value, Const) and isinstance(value.value, bool)


def flag(vm: Machine, guard: Guard) -> Value:
    """The Boolean value that is true under this condition."""
    if guard in (ALWAYS, NEVER):
        return vm.const(guard == ALWAYS)
    return vm.choice([(guard, vm.const(True)), (vm.logic.negate(guard), vm.const(False))])


def contains(vm: Machine, container: Value, item: Value) -> Value:
    if isinstance(container, Choice):
        return vm.each(container, lambda option: contains(vm, option, item))
    if isinstance(container, Term) and container.op == "method" and container.args[1] is vm.const("keys"):
        return contains(vm, container.args[0], item)
    if isinstance(container, DictValue) and isinstance(item, Const):
        cell = container.entries.get(item.value)
        present = vm.logic.any(guard for guard, _ in cell.options) if cell else NEVER
        if not container.absorbed or item.value in container.withheld or vm.logic.implies(vm.guard, present):
            return flag(vm, present)
        if len(container.absorbed) == 1 and is_term(container.absorbed[0], "spliced") and not present:
            return contains(vm, next(iter(container.absorbed[0].parts())), item)
    if isinstance(container, ListValue) and container.exact and len(container.items) <= 6:
        found = vm.logic.any(vm.logic.both(guard, equal(vm, item, option)) for guard, option in container.items)
        if container.items or vm.loops == container.loops:
            return flag(vm, found)
    if isinstance(container, Const) and isinstance(item, Const):
        text, part = container.value, item.value
        return vm.const(isinstance(text, str) and isinstance(part, str) and part in text)
    return vm.term("in", item, container)
