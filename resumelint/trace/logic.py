"""Path conditions as binary decision diagrams, so that equal conditions are equal numbers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

Guard = int
"""Twice the number of a node, plus one for its negation."""
NEVER: Guard = 0
ALWAYS: Guard = 1
Variables = int
"""A set of variables, one bit for each."""
MAX_NODES = 150_000
_BITS = 32
_ANSWERS_PER_NODE = 4


class BudgetError(Exception):
    """The analysis of one entry point has used up its allowance."""


def members(variables: Variables) -> Iterator[int]:
    """The numbers of the variables, in order."""
    while variables:
        lowest = variables & -variables
        yield lowest.bit_length() - 1
        variables ^= lowest


class Logic:
    """One family of conditions. The newest variable is on top, which makes narrowing a condition one step.

    The tables hold only integers, which Python's garbage collector need not look at.
    """

    def __init__(self) -> None:
        self.limit = MAX_NODES
        # These four are indexed by guard.
        self._top = [-1, -1]
        self._low = [NEVER, ALWAYS]
        self._high = [NEVER, ALWAYS]
        self._bottom = [MAX_NODES, MAX_NODES]
        """The oldest variable that the condition tests."""
        self._support: dict[Guard, Variables] = {ALWAYS: 0}
        """Worked out when it is asked for, under the odd one of a node's two guards."""
        self._supports: dict[Variables, Variables] = {}
        """Many nodes share a support, which takes a bit for every variable of the walk."""
        self._unique: dict[int, Guard] = {}
        self._both: dict[int, Guard] = {}
        self._meet: dict[int | tuple[Guard, ...], bool] = {}

    def is_spent(self, percent: int) -> bool:
        return 100 * len(self._unique) > percent * self.limit

    def end_walk(self) -> None:
        """The questions that follow get an allowance of their own, and the room of the walk's answers."""
        self.limit *= 2
        self._both.clear()
        self._meet.clear()

    def _node(self, variable: int, low: Guard, high: Guard) -> Guard:
        if low == high:
            return low
        negated = low & 1
        low, high = low ^ negated, high ^ negated
        key = (variable << _BITS | low) << _BITS | high
        found = self._unique.get(key)
        if found is None:
            if len(self._unique) >= self.limit:
                raise BudgetError("too many conditions")
            found = self._unique[key] = len(self._top)
            bottom = min(variable, self._bottom[low], self._bottom[high])
            self._top += (variable, variable)
            self._low += (low, low ^ 1)
            self._high += (high, high ^ 1)
            self._bottom += (bottom, bottom)
        return found | negated

    def variable(self, number: int) -> Guard:
        return self._node(number, NEVER, ALWAYS)

    def negate(self, a: Guard) -> Guard:
        return a ^ 1

    def both(self, a: Guard, b: Guard) -> Guard:
        if a > b:
            a, b = b, a
        if a <= ALWAYS:
            return b if a else NEVER
        if a ^ b <= 1:
            return a if a == b else NEVER
        key = a << _BITS | b
        found = self._both.get(key)
        if found is None:
            x, y, low, high = self._top[a], self._top[b], self._low, self._high
            if x < y:
                found = self._node(y, self.both(a, low[b]), self.both(a, high[b]))
            elif y < x:
                found = self._node(x, self.both(low[a], b), self.both(high[a], b))
            else:
                found = self._node(x, self.both(low[a], low[b]), self.both(high[a], high[b]))
            self._both[key] = found
        return found

    def meet(self, a: Guard, b: Guard) -> bool:
        """Both can hold. Cheaper than `both`, as it builds nothing and stops at the first way that they can."""
        top, low, high = self._top, self._low, self._high
        if top[a] < top[b]:
            a, b = b, a
        y = top[b]
        if self._bottom[a] > y:
            return bool(a and b)
        # Most conditions are chains of tests that must come out one way. Those that `b` does not have decide nothing.
        while top[a] > y and not (low[a] and high[a]):
            a = low[a] or high[a]
        if a ^ b <= 1:
            return a == b
        key = a << _BITS | b
        found = self._meet.get(key)
        if found is None:
            self._count_answer()
            x = top[a]
            found = self._meet[key] = self.meet(a if x < y else high[a], b if y < x else high[b]) or self.meet(
                a if x < y else low[a], b if y < x else low[b]
            )
        return found

    def meet_all(self, guards: Iterable[Guard]) -> bool:
        """They can all hold at once."""
        rest = tuple(sorted(set(guards) - {ALWAYS}))  # as a key, a set would take several times the memory
        if NEVER in rest:
            return False
        if len(rest) <= 2:
            return len(rest) < 2 or self.meet(*rest)
        found = self._meet.get(rest)
        if found is None:
            self._count_answer()
            found = self._meet[rest] = any(map(self.meet_all, self._cases(rest)))
        return found

    def _cases(self, guards: tuple[Guard, ...]) -> Iterator[list[Guard]]:
        """Simpler lists of conditions, one of which can all hold if these can."""
        top, low, high = self._top, self._low, self._high
        *others, first = sorted(guards, key=top.__getitem__)
        a, y = first, top[others[-1]]
        while top[a] > y and not (low[a] and high[a]):
            a = low[a] or high[a]
        if a != first:
            yield [*others, a]
            return
        for branch in (high, low):
            yield [branch[guard] if top[guard] == top[a] else guard for guard in guards]

    def _count_answer(self) -> None:
        if len(self._meet) >= _ANSWERS_PER_NODE * self.limit:
            raise BudgetError("too many conditions")

    def either(self, a: Guard, b: Guard) -> Guard:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def without(self, a: Guard, b: Guard) -> Guard:
        return self.both(a, b ^ 1)

    def any(self, guards: Iterable[Guard]) -> Guard:
        none = ALWAYS
        for guard in guards:
            none = self.both(none, guard ^ 1)
        return none ^ 1

    def implies(self, a: Guard, b: Guard) -> bool:
        return not self.meet(a, b ^ 1)

    def only_on(self, guard: Guard, variables: Variables) -> Guard:
        """All that the condition says about these variables, whatever the others are."""
        known: dict[Guard, Guard] = {}

        def rest(a: Guard) -> Guard:
            if not self._support_of(a) & variables:
                return ALWAYS if a else NEVER
            if a not in known:
                top, low, high = self._top[a], rest(self._low[a]), rest(self._high[a])
                known[a] = self._node(top, low, high) if variables >> top & 1 else self.either(low, high)
            return known[a]

        return rest(guard)

    def support(self, *guards: Guard) -> Variables:
        """The variables that the conditions depend on."""
        found = 0
        for guard in guards:
            found |= self._support_of(guard)
        return found

    def _support_of(self, guard: Guard) -> Variables:
        found = self._support.get(guard | 1)
        if found is None:
            found = self._support_of(self._low[guard]) | self._support_of(self._high[guard]) | 1 << self._top[guard]
            found = self._support[guard | 1] = self._supports.setdefault(found, found)
        return found
