"""Conditions agree with their truth tables."""

import random
from itertools import product

import pytest

from resumelint.trace.logic import ALWAYS, NEVER, BudgetError, Logic, members

VARIABLES = 5
ROWS = frozenset(product((False, True), repeat=VARIABLES))


def formulas(logic, seed):
    """Random conditions, each with the rows of the truth table in which it holds."""
    chance = random.Random(seed)
    found = [(NEVER, frozenset()), (ALWAYS, ROWS)]
    found += [(logic.variable(n), frozenset(row for row in ROWS if row[n])) for n in range(VARIABLES)]
    for _ in range(150):
        (a, in_a), (b, in_b) = chance.choices(found, k=2)
        made = [(logic.both(a, b), in_a & in_b), (logic.either(a, b), in_a | in_b), (logic.negate(a), ROWS - in_a)]
        found.append(chance.choice(made))
    return found


@pytest.mark.parametrize("seed", range(5))
def test_equal_conditions_are_equal_numbers(seed):
    found = set(formulas(Logic(), seed))
    assert len(found) == len({guard for guard, _ in found}) == len({rows for _, rows in found})


@pytest.mark.parametrize("seed", range(5))
def test_questions_agree_with_the_table(seed):
    logic, chance = Logic(), random.Random(seed)
    found = formulas(logic, seed)
    for _ in range(500):
        (a, in_a), (b, in_b), (c, in_c), (d, in_d) = chance.choices(found, k=4)
        assert logic.meet(a, b) == bool(in_a & in_b)
        assert logic.implies(a, b) == (in_a <= in_b)
        assert logic.meet_all([a, b, c, d]) == bool(in_a & in_b & in_c & in_d)


def test_the_support_is_the_variables_that_matter():
    logic = Logic()
    a, b, c = map(logic.variable, (0, 3, 70))
    assert list(members(logic.support(logic.both(logic.either(b, logic.negate(b)), logic.either(a, c))))) == [0, 70]


def test_the_budget_ends_growth():
    logic = Logic()
    logic.limit = 3
    with pytest.raises(BudgetError):
        logic.any(map(logic.variable, range(4)))
