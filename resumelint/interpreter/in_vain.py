"""Long calls that have been walked once and did nothing to training, as the scoring of an evaluation does.

What is made from a loop's numbers counts as tracked, so without this they would be walked again at every call.
"""

from __future__ import annotations

from itertools import takewhile

from resumelint.interpreter.machine import Machine
from resumelint.project.graph import spread
from resumelint.trace.events import Frame, Kind, Loop
from resumelint.trace.values import (
    Arguments,
    Carried,
    DictValue,
    Function,
    Loaded,
    Object,
    Snapshot,
    Suspended,
    Turn,
    Value,
)

MAX_REPEATED_WORK = 60
_COMPUTES = {Kind.ASSIGN, Kind.STORE, Kind.BUILD, Kind.CALL, Kind.JUMP, Kind.ITERATE, Kind.READ, Kind.PICK, Kind.NOTE}
_QUIET = _COMPUTES | {Kind.SHOW, Kind.LOAD}
"""Where no state is restored, a file that is read holds labels or results."""


def note(vm: Machine, function: Function, frame: Frame, work: int) -> None:
    """A call has ended, which did this much work with all that it called."""
    if work <= MAX_REPEATED_WORK or function.closure.file is vm.entry or vm.budget.in_vain.get(function.node) is False:
        return
    kinds = {kind for kind, events in vm.record.of_kind.items() if events and events[-1].time >= frame.entered}
    is_quiet = kinds <= _QUIET
    passes = takewhile(lambda each: each.taken.time >= frame.entered, reversed(vm.record.passes))
    met = [*(each.source for each in passes), *(value for _, value in frame.returns)]
    vm.budget.in_vain[function.node] = is_quiet and not _holds_state(met)


def would_be(vm: Machine, function: Function, args: Arguments) -> bool:
    """Its calls so far were in vain, and this one is given no state, nor anything to keep a count or a score in."""
    return bool(vm.budget.in_vain.get(function.node)) and are_only_data(vm, list(args))


def are_only_data(vm: Machine, values: list[Value]) -> bool:
    """They hold no state, nor anything to keep a count or a score in."""
    if _holds_state(values):
        return False
    return not vm.loops or not any(_outlasts(each, vm.loops[0]) for arg in values for _, each in vm.options(arg))


def _outlasts(value: Value, loop: Loop) -> bool:
    if isinstance(value, DictValue):
        return any(loop not in write.loops for cell in value.entries.values() for write in cell.writes[:1])
    return isinstance(value, Object) and value.cls is not None and loop not in value.built.loops


def _holds_state(values: list[Value]) -> bool:
    """Something in them is tracked for what it is, and not for the numbers that it is made from."""
    return any(map(_is_state, spread((each for each in values if each.tracked), _held)))


def _held(value: Value) -> list[Value]:
    attributes = (option for cell in (value.attrs or {}).values() for _, option in cell.options)
    parts = () if isinstance(value, Turn | Carried) else (*value.parts(), *value.absorbed, *attributes)
    return [part for part in parts if part.tracked]


def _is_state(value: Value) -> bool:
    if isinstance(value, Object) and (value.model or (value.cls and value.cls.member("load_state_dict"))):
        return True
    return value.has_role or isinstance(value, Loaded | Snapshot | Suspended) or type(value) is Value
