"""A costly training function that is started in several ways: in many processes, or else in this one.

Each way would take a walk of its own through the same code, and together they may well use up the budget.
"""

from __future__ import annotations

from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Frame, Kind
from resumelint.trace.values import Arguments, Function

MAX_PERCENT_SPENT = 20
_RUN = (Kind.STEP, Kind.SAVE, Kind.RESTORE)


def note(vm: Machine, function: Function, args: Arguments, frame: Frame) -> None:
    """A call has ended."""
    if not vm.loops and vm.logic.is_spent(MAX_PERCENT_SPENT):
        latest = [vm.record.of_kind[kind][-1:] for kind in _RUN]
        if all(found and found[0].time >= frame.entered for found in latest):
            vm.budget.launched.setdefault(function.node, (vm.guard, frozenset(args)))


def is_relaunch(vm: Machine, function: Function, args: Arguments) -> bool:
    """It is an alternative to a call that has been walked, and is given the same but for the number of the process."""
    if function.node not in vm.budget.launched:
        return False
    guard, before = vm.budget.launched[function.node]
    given = frozenset(args)
    is_same = before - given <= {vm.rank} and len(given - before) <= len(before - given)
    return is_same and not vm.logic.meet(guard, vm.guard)
