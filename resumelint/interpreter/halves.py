"""Walks that begin in a saver or a loader, with symbols for its parameters and for the attributes of `self`."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

import libcst as cst

from resumelint.interpreter import calls, entries, names, objects, storage
from resumelint.interpreter.machine import Codebase, Machine
from resumelint.project import starts
from resumelint.source.syntax import ParsedFile
from resumelint.trace.events import Frame
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Arguments, Class, Const, Function, Value

MAX_HALVES = 24
"""Walks for one file."""


def walks(
    project: Codebase, file: ParsedFile, known: Collection[object]
) -> Iterator[tuple[Machine, Class | None, Function]]:
    """One for each saver and loader, but those that are `known` from another walk. Bases count with their class."""
    graph, path = project.graph, file.path
    found: list[tuple[str, str]] = []

    def find(vm: Machine) -> None:
        for name, definition in graph.file(path).definitions.items():
            summaries = [definition.summary] if definition.bases is None else definition.members.values()
            if any(starts.is_half(graph, path, each) for each in summaries):
                halves = {
                    key: each for key, each in _functions(names.lookup(vm, name)).items() if each.node not in known
                }
                found.extend(
                    (name, key)
                    for key, each in halves.items()
                    if starts.is_half(graph, each.closure.file.path, each.summary)
                )

    entries.walk(project, Frame(file, on_demand=True), "", False, find)
    # With only some of the loaders, what the others restore would seem lost.
    for name, method in found if len(found) <= MAX_HALVES else ():
        yield from _walk(project, file, name, method)


def _functions(definition: Value) -> dict[str, Function]:
    if not isinstance(definition, Class):
        return {"": definition} if isinstance(definition, Function) else {}
    members = {name: definition.member(name) for cls in definition.lineage for name in cls.frame.cells}
    return {name: each for name, each in members.items() if isinstance(each, Function)}


def _walk(project: Codebase, file: ParsedFile, name: str, method: str) -> list[tuple[Machine, Class | None, Function]]:
    begun: list[tuple[Machine, Class | None, Function]] = []

    def body(vm: Machine) -> None:
        definition = names.lookup(vm, name)
        function, cls = _functions(definition)[method], definition if isinstance(definition, Class) else None
        begun.append((vm, cls, function))
        params = function.node.params
        given = [_symbol() for _ in (*params.posonly_params, *params.params)]
        if cls and "staticmethod" not in function.decorators:
            given[:1] = [cls if "classmethod" in function.decorators else _any_instance(vm, cls)]
        keywords = {param.name.value: _symbol() for param in params.kwonly_params}
        is_open = params.star_kwarg or isinstance(params.star_arg, cst.Param)
        result = calls.call(vm, function, Arguments(given, keywords, [Value()] if is_open else []))
        storage.save(vm, None, result, None, frozenset()).name = method  # its caller may do anything with that

    entries.walk(project, Frame(file, on_demand=True), name, True, body)
    return begun


def _symbol() -> Value:
    """It may be a checkpoint, so the calls that it is given to are followed."""
    symbol = Value()
    symbol.tracked = True
    return symbol


def _any_instance(vm: Machine, cls: Class) -> Value:
    """It may be of a subclass: it may have any attribute, and a constant of its class may have any value."""
    made = objects.bare(vm, replace(cls, foreign=True))
    for name in (name for each in cls.lineage for name in each.frame.cells):
        if isinstance(member := cls.member(name), Const) and not isinstance(member.value, str):
            objects.attribute_cell(made, name).options = [(ALWAYS, vm.term("attr", made, vm.const(name)))]
    return made
