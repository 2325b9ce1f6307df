"""How much work one walk has done, and where it had to stop."""

from __future__ import annotations

from dataclasses import dataclass, field

from resumelint.trace.events import Place
from resumelint.trace.logic import BudgetError, Guard
from resumelint.trace.values import Value

MAX_STATEMENTS = 200_000


@dataclass
class Budget:
    statements: int = 0
    idle_work: int = 0
    layers: int = 0
    work: int = 0
    in_vain: dict[object, bool] = field(default_factory=dict)
    """For each function that has had a long call, whether none of those did anything to training."""
    launched: dict[object, tuple[Guard, frozenset[Value]]] = field(default_factory=dict)
    """For each function whose call was a whole run, and a costly one: the condition and the arguments of that call."""
    visits: dict[object, int] = field(default_factory=dict)
    gaps: list[tuple[str, Place]] = field(default_factory=list)
    """Where the analysis lost track, and why."""
    spent: tuple[str, Place] | None = None
    """The budget that left all or part of the run unchecked, and where it ran out."""
    exhausted: bool = False
    too_deep: bool = False

    def count_statement(self) -> None:
        self.statements += 1
        if self.statements > MAX_STATEMENTS:
            raise BudgetError("too many statements")

    def give_up(self, reason: str, place: Place) -> None:
        self.gaps.append((f"the analysis ran out of budget here ({reason}), so this run is not checked", place))
        self.spent, self.exhausted = (reason, place), True

    def leave_out(self, reason: str, place: Place) -> None:
        """A budget is spent, but the rest of the run can still be checked."""
        self.gaps.append((f"the analysis ran out of budget here ({reason})", place))
        self.spent = self.spent or (reason, place)
