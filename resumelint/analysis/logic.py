"""Path conditions as binary decision diagrams, so that equal conditions are equal numbers."""

from __future__ import annotations

from collections.abc import Iterable

Guard = int
NEVER: Guard = 0
ALWAYS: Guard = 1
MAX_NODES = 300_000


class BudgetError(Exception):
    """The analysis of one entry point has used up its allowance."""


class Logic:
    """One family of conditions. The newest variable is on top, which makes narrowing a condition one step."""

    def __init__(self) -> None:
        self.limit = MAX_NODES
        self._nodes: list[tuple[int, Guard, Guard]] = [(-1, NEVER, NEVER), (-1, ALWAYS, ALWAYS)]
        self._unique: dict[tuple[int, Guard, Guard], Guard] = {}
        self._both: dict[tuple[Guard, Guard], Guard] = {}
        self._negated: dict[Guard, Guard] = {NEVER: ALWAYS, ALWAYS: NEVER}
        self._support: dict[Guard, frozenset[int]] = {NEVER: frozenset(), ALWAYS: frozenset()}

    def _node(self, variable: int, low: Guard, high: Guard) -> Guard:
        if low == high:
            return low
        key = (variable, low, high)
        found = self._unique.get(key)
        if found is None:
            found = self._unique[key] = len(self._nodes)
            if found > self.limit:
                raise BudgetError("too many conditions")
            self._nodes.append(key)
        return found

    def variable(self, number: int) -> Guard:
        return self._node(number, NEVER, ALWAYS)

    def negate(self, a: Guard) -> Guard:
        found = self._negated.get(a)
        if found is None:
            variable, low, high = self._nodes[a]
            found = self._negated[a] = self._node(variable, self.negate(low), self.negate(high))
            self._negated[found] = a
        return found

    def both(self, a: Guard, b: Guard) -> Guard:
        if a > b:
            a, b = b, a
        if a <= ALWAYS:
            return b if a else NEVER
        if a == b:
            return a
        found = self._both.get((a, b))
        if found is None:
            (x, a_low, a_high), (y, b_low, b_high) = self._nodes[a], self._nodes[b]
            if x < y:
                a_low = a_high = a
            elif y < x:
                b_low = b_high = b
            found = self._both[a, b] = self._node(max(x, y), self.both(a_low, b_low), self.both(a_high, b_high))
        return found

    def meet(self, a: Guard, b: Guard) -> bool:
        """Both can hold. Cheaper than `both` where they have no variable in common."""
        if a <= ALWAYS or b <= ALWAYS or a == b:
            return bool(a and b)
        return self.support(a).isdisjoint(self.support(b)) or bool(self.both(a, b))

    def either(self, a: Guard, b: Guard) -> Guard:
        return self.negate(self.both(self.negate(a), self.negate(b)))

    def without(self, a: Guard, b: Guard) -> Guard:
        return self.both(a, self.negate(b))

    def any(self, guards: Iterable[Guard]) -> Guard:
        result = NEVER
        for guard in guards:
            result = self.either(result, guard)
        return result

    def implies(self, a: Guard, b: Guard) -> bool:
        return a == b or self.without(a, b) == NEVER

    def support(self, a: Guard) -> frozenset[int]:
        """The variables that the condition depends on."""
        found = self._support.get(a)
        if found is None:
            variable, low, high = self._nodes[a]
            found = self._support[a] = self.support(low) | self.support(high) | {variable}
        return found
