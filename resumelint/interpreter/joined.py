"""One walk through a loader and then its savers, with a loop that stands in for the one that is not in sight."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from resumelint.interpreter import calls, containers, entries, halves, iteration, names, objects, storage
from resumelint.interpreter.machine import Codebase, Machine
from resumelint.source.syntax import ParsedFile
from resumelint.trace.events import Frame, Kind, Loop
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Class, Turn, Value


class Call(NamedTuple):
    """Of a function of the file's, or of a method of one of its classes."""

    name: str
    method: str
    counts: tuple[tuple[str, ...], ...] = ()
    """What advances between saves: each a parameter, and the attributes that lead from it to the number."""


def walk(
    project: Codebase, file: ParsedFile, loader: Call, savers: Sequence[Call], exports: Sequence[Call]
) -> tuple[Machine, Loop] | None:
    """The `savers` are called in every turn, and the `exports` after the last. Methods share their instance."""
    instances: dict[Value, Value] = {}
    loops: list[Loop] = []

    def body(vm: Machine) -> None:
        _call(vm, loader, instances)
        loops.append(iteration.begin_loop(vm, vm.place))
        for saver in savers:
            _save(vm, saver, instances)
        iteration.end_loop(vm, loops[0])
        for export in exports:
            _save(vm, export, instances)

    vm = entries.walk(project, Frame(file, on_demand=True), loader.name, True, body)
    return None if vm.budget.exhausted else (vm, loops[0])


def _call(vm: Machine, call: Call, instances: dict[Value, Value]) -> Value:
    definition = names.lookup(vm, call.name)
    function = halves.functions_of(definition).get(call.method)
    if function is None:
        return Value()
    cls = definition if isinstance(definition, Class) else None
    if cls and cls not in instances:
        instances[cls] = halves.any_instance(vm, cls)
    args = halves.symbols_for(function, cls, instances.get(definition))
    params = [param.name.value for param in (*function.node.params.posonly_params, *function.node.params.params)]
    if call.method == "load_state_dict" and len(params) > 1:
        args.positional[1] = storage.load(vm, None, None)
    for parameter, *attributes in call.counts:
        turn = Turn(vm.loops[0], Value())
        if attributes:
            holder = args.positional[params.index(parameter)] if parameter in params else args.keywords[parameter]
            for attribute in attributes[:-1]:
                holder = objects.get_attribute(vm, holder, attribute)
            objects.set_attribute(vm, holder, attributes[-1], turn)
        elif parameter in params:
            args.positional[params.index(parameter)] = turn
        else:
            args.keywords[parameter] = turn
    result = calls.call(vm, function, args)
    vm.guard = ALWAYS
    return result


def _save(vm: Machine, saver: Call, instances: dict[Value, Value]) -> None:
    """State that it only hands back is saved by its caller, who may add to it unless it is an object's own."""
    first = len(vm.record.events)
    result = _call(vm, saver, instances)
    if not any(event.kind is Kind.SAVE and event.has_snapshot for event in vm.record.events[first:]):
        content = result if saver.method == "state_dict" else containers.merged(vm, Value(), result)
        storage.save(vm, None, content, None, frozenset())
