"""Methods that look up a setting by its key, as `settings.get("run", "resume")` does.

They are called too often to be followed each time. A call that is passed over gives what the last one for that key
gave, so that two tests of one setting go the same way.
"""

from __future__ import annotations

from resumelint.interpreter.machine import Machine
from resumelint.interpreter.relevance import LITTLE_WORK
from resumelint.project.effects import Effect
from resumelint.trace.values import Arguments, Const, Function, Term, Value

_ACTS = Effect.ON_STATE | Effect.DRAW


def _answers(vm: Machine, function: Function, args: Arguments) -> list[Value] | None:
    """What was last given for this key, in this loop. None if the call is no such look-up."""
    keys, summary = args.positional[1:], function.summary
    if not keys or type(keys[0]) is not Const or not isinstance(keys[0].value, str) or not function.owner:
        return None
    if args.keywords or args.spread or args.positional[0].tracked or any(type(key) is not Const for key in keys):
        return None
    if summary.own_writes or summary.stores or summary.work > LITTLE_WORK or summary.effects & _ACTS:
        return None
    found: list[Value] = vm.shared(("looked up", function.node, vm.loops, *args.positional), list)
    return found


def remember(vm: Machine, function: Function, args: Arguments, result: Value) -> Value:
    """Only what is unknown is kept. A known value may hold in this branch alone, and a known object may be new."""
    answers = _answers(vm, function, args)
    if answers is not None:
        answers[:] = [result] if isinstance(result, Term) or getattr(result, "opaque", False) else []
    return result


def recall(vm: Machine, function: Function, args: Arguments) -> Value | None:
    return next(iter(_answers(vm, function, args) or ()), None)
