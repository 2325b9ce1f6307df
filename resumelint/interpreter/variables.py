"""A library's variable that holds a number and is changed in place. The number is followed as that of any cell."""

from __future__ import annotations

from collections.abc import Callable

import libcst as cst

from resumelint.interpreter import cells, objects
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.trace.values import Arguments, Choice, Object, Value, constant

_CONTENT = "<number>"
_READERS = frozenset(
    {"tqdm.trange", *(f"builtins.{name}" for name in ("int", "float", "str", "range", "max", "min", "divmod", "print"))}
)


def is_variable(value: Value) -> bool:
    return isinstance(value, Object) and value.model is not None and "variable" in value.model.traits


def _is_followed(value: Value) -> bool:
    return _CONTENT in (value.attrs or ())


def set_up(vm: Machine, made: Object) -> None:
    """One that starts from no plain number is a tensor of weights. One of a network's goes wherever that does."""
    first, owner = made.given.get(made.parameter("value")), vm.frame.receiver
    in_network = isinstance(owner, Object) and (owner.model is not None or bool(owner.cls and owner.cls.foreign))
    if first and isinstance(constant(first), int | float) and not in_network:
        write(vm, made, first)
        made.tracked = True


def write(vm: Machine, variable: Value, number: Value) -> None:
    cells.write(vm, objects.attribute_cell(variable, _CONTENT), number)


def read(vm: Machine, value: Value) -> Value:
    """The number, for such a variable. Any other value is left as it is."""
    if isinstance(value, Choice) and any(map(_is_followed, value.objects)):
        return vm.each(value, lambda option: read(vm, option))
    # No syntax tells that a loop changes it, so it is taken to.
    return cells.read(vm, objects.attribute_cell(value, _CONTENT), changing=True) if _is_followed(value) else value


def read_for(vm: Machine, function: str, args: Arguments) -> Arguments:
    """The arguments as a function takes them that only wants numbers."""
    if function not in _READERS:
        return args
    return Arguments([read(vm, each) for each in args.positional], args.keywords, args.spread)


def _assign(call: Invocation) -> Value:
    vm, node, given = call.vm, call.vm.place.node, read(call.vm, call.get("value"))
    if _is_followed(call.subject):
        number = vm.term(call.model.of[0], read(vm, call.subject), given) if call.model.of else given
        if isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute):
            vm.place = vm.place.at(node.func.value)
        write(vm, call.subject, number)
    return call.subject


def _number(call: Invocation) -> Value:
    found = read(call.vm, call.subject)
    return call.result() if is_variable(found) else found


EFFECTS: dict[str, Callable[[Invocation], Value]] = {"assign": _assign, "number": _number}
