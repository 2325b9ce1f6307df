"""What each kind of launch is for: which steps it must show, and when it can be killed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from resumelint.verify.compare import shift
from resumelint.verify.history import History, Step
from resumelint.verify.launch import Launch
from resumelint.verify.plan import Plan

_STEPS_BEFORE_SIGTERM = 3


@dataclass
class Explore:
    """The first launch runs until the plan has its kill points."""

    plan: Plan

    def watches(self, step: int, history: History) -> bool:
        return False

    def is_met(self, step: int, history: History, launch: Launch) -> bool:
        return self.plan.is_done(step)


@dataclass
class Repeat:
    """A restart repeats the reference's steps up to `until`, and gives `plan` its kill point if it has one to find."""

    reference: History
    until: int
    window: int
    has_diverged: Callable[[History], bool]
    plan: Plan | None = None
    _aligned: tuple[Step | None, int] = (None, 0)

    def watches(self, step: int, history: History) -> bool:
        return step <= history.start + 2 or step + self._shift(history) in self.reference.lead

    def is_met(self, step: int, history: History, launch: Launch) -> bool:
        if step == history.start + self.window + 1 and self.has_diverged(history):
            return True
        if step + self._shift(history) <= self.until:
            return False
        past_the_end = self.reference.status == 0 and step + self._shift(history) > self.reference.last
        return past_the_end or self.plan is None or self.plan.is_done(step) or self.has_diverged(history)

    def _shift(self, history: History) -> int:
        first = history.lead.get(history.start + 1)
        if self._aligned[0] is not first:
            self._aligned = first, shift(self.reference, history) or 0
        return self._aligned[1]


class Terminate:
    """The launch gets SIGTERM after a few steps, and is left to end by itself."""

    def __init__(self, grace_steps: int) -> None:
        self._grace_steps = grace_steps

    def watches(self, step: int, history: History) -> bool:
        return True

    def is_met(self, step: int, history: History, launch: Launch) -> bool:
        if step == history.start + _STEPS_BEFORE_SIGTERM:
            launch.terminate()
        return step > history.start + _STEPS_BEFORE_SIGTERM + self._grace_steps
