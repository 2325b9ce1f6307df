"""Walks that begin in a saver or a loader, with symbols for its parameters and for the attributes of `self`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import libcst as cst

from resumelint.interpreter import calls, containers, entries, names, objects, storage
from resumelint.interpreter.machine import Codebase, Machine
from resumelint.project import starts
from resumelint.project.effects import Effect
from resumelint.project.graph import Graph, Part
from resumelint.project.summary import Summary
from resumelint.source.syntax import ParsedFile
from resumelint.trace.events import Frame, Kind
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Arguments, Class, Const, DictValue, Function, Value

MAX_HALVES = 24
"""Savers, and likewise loaders, in one file."""
SAVES = Effect.CAPTURE
LOADS = Effect.RESTORE | Effect.LOAD
_OWN_PAIR = ("state_dict", "load_state_dict")
Half = tuple[Machine, Class | None, Function]
"""A finished walk, and the class and the function that it began in."""


def walks(project: Codebase, file: ParsedFile, effect: Effect, known: Collection[object]) -> list[Half] | None:
    """One for each saver, or each loader, that is not `known` from another walk. None if there are too many.

    The methods of a class include those of its bases.
    """
    graph, path = project.graph, file.path
    found: list[tuple[str, str]] = []
    hooks = project.models.checkpoint_hooks("load" if effect is LOADS else "save")

    def find(vm: Machine) -> None:
        for name, definition in graph.file(path).definitions.items():
            own = {name: definition.summary} if definition.bases is None else definition.members
            is_half = any(starts.is_half(graph, Part(path, each), SAVES | LOADS) for each in own.values())
            if is_half or any(starts.is_own_saver(*each) for each in own.items()):
                members = functions_of(names.lookup(vm, name))
                # A run sees what an object's own pair does to known state, but not to its other attributes.
                fresh = {key for key, each in members.items() if each.node not in known or key in _OWN_PAIR}
                chosen = [each for each in _halves(graph, members, effect) if each in fresh and each not in hooks]
                found.extend((name, each) for each in (*chosen, *sorted(hooks & members.keys())))

    entries.walk(project, Frame(file, on_demand=True), "", False, find)
    if len(found) > MAX_HALVES:
        return None
    return [half for name, method in found for half in _walk(project, file, name, method)]


def _halves(graph: Graph, members: dict[str, Function], effect: Effect) -> list[str]:
    """Those that have the effect; and those that join a method which reads a file to one which restores from it."""
    parts = {name: Part(each.closure.file.path, each.summary) for name, each in members.items()}
    named = "load_state_dict" if effect is LOADS else ""  # it may restore nothing but numbers
    found = [name for name, part in parts.items() if starts.is_half(graph, part, effect) or (named and name == named)]
    found = [name for name in found if effect is LOADS or not _only_loads(graph, parts[name])]
    found += _of_own_protocol({name: each.summary for name, each in members.items()}, effect)
    readers = {name for name, part in parts.items() if part.summary.effects & (Effect.LOAD | Effect.READ)}

    def joins(summary: Summary) -> bool:
        called = summary.own_reads & summary.methods
        return bool(called & readers) and len(called & {*found, *readers}) > 1 and not summary.effects & starts.TRAINS

    return [name for name, part in parts.items() if name in found or (Effect.LOAD in effect and joins(part.summary))]


def _of_own_protocol(members: dict[str, Summary], effect: Effect) -> list[str]:
    """The savers that may use no modelled method; or the methods that share their keys and ask their parts likewise."""
    light = {name: each for name, each in members.items() if not each.effects & starts.TRAINS}
    savers = [name for name, each in light.items() if starts.is_own_saver(name, each)]
    keys = {word for name in savers for word in light[name].words}
    return (
        savers
        if effect is SAVES
        else [name for name, each in light.items() if name in each.methods and len(keys & each.words) > 1]
    )


def _only_loads(graph: Graph, part: Part) -> bool:
    """It takes no state itself and writes none. A loader that it calls looks at the state that it will replace."""
    if part.summary.effects & SAVES or graph.leads_to([part], Effect.SAVE):
        return False
    return graph.leads_to([part], Effect.RESTORE)


def functions_of(definition: Value) -> dict[str, Function]:
    if not isinstance(definition, Class):
        return {"": definition} if isinstance(definition, Function) else {}
    members = {name: definition.member(name) for cls in definition.lineage for name in cls.frame.cells}
    return {name: each for name, each in members.items() if isinstance(each, Function)}


def _walk(project: Codebase, file: ParsedFile, name: str, method: str) -> list[Half]:
    begun: list[Half] = []

    def body(vm: Machine) -> None:
        definition = names.lookup(vm, name)
        function, cls = functions_of(definition)[method], definition if isinstance(definition, Class) else None
        begun.append((vm, cls, function))
        args = symbols_for(function, cls, any_instance(vm, cls) if cls else None)
        filled = containers.merged(vm) if method in vm.models.checkpoint_hooks("save") else None
        if filled:
            args.positional[-1:] = [filled]
        returned = calls.call(vm, function, args)
        result = filled or returned
        storage.save(vm, None, result, None, frozenset()).name = method  # its caller may do anything with that
        if function.summary.effects & SAVES and not any(each.has_snapshot for each in vm.record.of_kind[Kind.SAVE]):
            for each in _handed_on(vm, args):
                storage.save(vm, None, each, None, frozenset()).name = method

    entries.walk(project, Frame(file, on_demand=True), name, True, body)
    return begun


def _handed_on(vm: Machine, args: Arguments) -> list[Value]:
    """The dicts that a saver leaves to others to write: it hands them to unseen code, or fills one that it is given."""
    handed = (arg for call in vm.record.of_kind[Kind.CALL] for arg in call.args or ())
    found: list[Value] = [each for each in dict.fromkeys(handed) if isinstance(each, DictValue) and each.tracked]
    filled = containers.merged(vm)
    for store in vm.record.of_kind[Kind.STORE]:
        if store.value and store.subject in list(args) and repr(store.name).join("[]") in (store.subject.attrs or ()):
            vm.place = store.place
            containers.set_item(vm, filled, vm.const(store.name), store.value)
    return [*found, filled]


def symbols_for(function: Function, cls: Class | None, instance: Value | None) -> Arguments:
    params = function.node.params
    given = [_symbol() for _ in (*params.posonly_params, *params.params)]
    if cls and instance and "staticmethod" not in function.decorators:
        given[:1] = [cls if "classmethod" in function.decorators else instance]
    keywords = {param.name.value: _symbol() for param in params.kwonly_params}
    is_open = params.star_kwarg or isinstance(params.star_arg, cst.Param)
    return Arguments(given, keywords, [Value()] if is_open else [])


def _symbol() -> Value:
    """It may be a checkpoint, so the calls that it is given to are followed."""
    symbol = Value()
    symbol.tracked = True
    return symbol


def any_instance(vm: Machine, cls: Class) -> Value:
    """It may be of a subclass: it may have any attribute, and a constant of its class may have any value."""
    made = objects.bare(vm, replace(cls, foreign=True))
    for name in (name for each in cls.lineage for name in each.frame.cells):
        if isinstance(member := cls.member(name), Const) and not isinstance(member.value, str):
            objects.attribute_cell(made, name).options = [(ALWAYS, vm.term("attr", made, vm.const(name)))]
    return made
