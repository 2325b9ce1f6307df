"""Small integer expressions as sums, such as `epoch + 1`."""

from __future__ import annotations

from dataclasses import dataclass

from resumelint.run.timeline import Timeline
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import Const, External, Term, Value, constant

MAX_SUMS = 16
_TENSOR_MAKERS = ("torch.tensor", "torch.as_tensor")


@dataclass(frozen=True)
class Sum:
    """`offset`, plus each of the `terms` times its factor."""

    terms: frozenset[tuple[Value, int]]
    offset: int

    @property
    def single(self) -> Value | None:
        """The one value that it adds a constant to, if it has that form."""
        if len(self.terms) != 1:
            return None
        [(value, factor)] = self.terms
        return value if factor == 1 else None

    def plus(self, other: Sum, sign: int = 1) -> Sum:
        factors = dict(self.terms)
        for value, factor in other.terms:
            factors[value] = factors.get(value, 0) + sign * factor
        return Sum(frozenset(item for item in factors.items() if item[1]), self.offset + sign * other.offset)


def sums(timeline: Timeline, value: Value | None, guard: Guard = ALWAYS) -> list[tuple[Guard, Sum]]:
    """Each sum that the value can be, with its condition."""
    found: list[tuple[Guard, Sum]] = []
    for condition, option in timeline.options(value, guard):
        if isinstance(option, Const) and isinstance(option.value, int):
            found.append((condition, Sum(frozenset(), option.value)))
        elif isinstance(option, Term) and option.op in ("+", "-"):
            for first, left in sums(timeline, option.args[0], condition):
                for second, right in sums(timeline, option.args[1], first):
                    found.append((second, left.plus(right, 1 if option.op == "+" else -1)))
        elif (isinstance(option, Term) and option.op == "setting") or _is_plain_int(option):
            found += sums(timeline, next(iter(option.parts())), condition)
        elif number := _same_number(option):
            found += sums(timeline, number, condition)
        else:
            found.append((condition, Sum(frozenset({(option, 1)}), 0)))
    return found[:MAX_SUMS]


def _same_number(value: Value) -> Value | None:
    """The `x` of `torch.tensor(x)` or of `x.item()`."""
    if not isinstance(value, Term) or len(value.args) < 2:
        return None
    first, second = value.args[:2]
    if value.op == "call" and isinstance(first, External) and first.name in _TENSOR_MAKERS:
        return second
    return first if value.op == "method" and constant(second) == "item" else None


def _is_plain_int(value: Value) -> bool:
    """`int(x)` of what is a number already, not of text."""
    if not isinstance(value, Term) or value.op != "int":
        return False
    inner = _same_number(value.args[0]) or value.args[0]
    key = inner.args[1] if isinstance(inner, Term) and inner.op == "item" else None
    return not isinstance(inner, Term) or (isinstance(key, Const) and isinstance(key.value, str))
