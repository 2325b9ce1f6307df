"""Walks a block of statements, and the definitions in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import libcst as cst

from resumelint.interpreter import (
    assignments,
    calls,
    cells,
    containers,
    engines,
    expressions,
    flow,
    names,
    objects,
    results,
)
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.syntax import Statement, dotted, small_statements
from resumelint.project.effects import Effect
from resumelint.project.graph import Part
from resumelint.project.summary import library_names
from resumelint.source.syntax import Piece
from resumelint.trace.events import Frame, Kind, Place
from resumelint.trace.values import Arguments, Class, Function, Object, Partial


def block(vm: Machine, piece: Piece, body: Sequence[Statement]) -> None:
    flag_read = vm.flag_read
    for statement in small_statements(body):
        if not vm.guard:
            break
        handler = _HANDLERS.get(type(statement))
        if handler:
            vm.budget.count_statement()
            vm.place, vm.flag_read = Place(piece, statement, vm.frame, statement), False
            handler(vm, statement)
    vm.flag_read |= flag_read


def _expression(vm: Machine, node: cst.Expr) -> None:
    if type(node.value) is cst.Call:
        place, since = vm.place, len(vm.record.events)
        results.note_dropped(vm, place.at(node.value), expressions.evaluate(vm, node.value), since)
    elif not isinstance(node.value, cst.BaseString):
        expressions.evaluate(vm, node.value)


def _assert(vm: Machine, node: cst.Assert) -> None:
    vm.emit(Kind.NOTE, name="assert", value=expressions.evaluate(vm, node.test))


def _function(vm: Machine, node: cst.FunctionDef) -> None:
    decorators, cls = names.decorators(vm, node.decorators), vm.frame.receiver
    if "overload" in decorators or "deleter" in decorators:
        return
    owner = cls if isinstance(cls, Class) and vm.frame is cls.frame else None
    name = f"{node.name.value}.setter" if "setter" in decorators else node.name.value
    piece = vm.place.piece
    function = Function(node, piece, vm.frame, decorators, owner, vm.project.summaries.function(piece, node))
    cells.write(vm, names.own_cell(vm, name), function)
    function.wrappers = tuple(
        names.deferred(vm, partial(expressions.evaluate, vm, each.decorator))
        for each in node.decorators
        if _wraps_with_state(vm, each.decorator)
    )
    engines.decorate(vm, function, node)
    may_be_hook = not function.wrappers and node.decorators and owner is None
    if may_be_hook and (function.summary.effects & (Effect.CAPTURE | Effect.RESTORE) or _is_for_an_object(vm, node)):
        _register(vm, function, node)


def _wraps_with_state(vm: Machine, decorator: cst.BaseExpression) -> bool:
    """It differentiates the function that it is given, or is the project's and trains, saves or restores round it."""
    graph, name = vm.project.graph, dotted(getattr(decorator, "func", decorator))
    given = [dotted(each.value) for each in getattr(decorator, "args", ())[:1]]  # as to `partial`
    imported = (full for each in (name, *given) for full in library_names(each, vm.summary(vm.frame.file).bound))
    if any(getattr(vm.models.find(vm.models.resolve(each)), "effect", "") == "gradient" for each in imported):
        return True
    found = [(path, graph.file(path).definitions.get(own)) for path, own in graph.sources(vm.frame.file.path, name)]
    parts = [Part(path, each.summary) for path, each in found if each and each.bases is None]
    return graph.leads_to(parts, Effect.SAVE | Effect.LOAD | Effect.RESTORE | Effect.STEP)


def _is_for_an_object(vm: Machine, node: cst.FunctionDef) -> bool:
    """As under `@trainer.on("epoch_end")`."""
    callees = (getattr(each.decorator, "func", each.decorator) for each in node.decorators)
    held = filter(None, (vm.frame.cells.get(dotted(callee).partition(".")[0]) for callee in callees))
    return any(isinstance(value, Object) and value.cls for cell in held for _, value in cell.options)


def _register(vm: Machine, function: Function, node: cst.FunctionDef) -> None:
    """Show a function to the project's own decorators, which may keep it to call later."""
    place = vm.place
    for written in (each.decorator for each in node.decorators):
        callee = expressions.evaluate(vm, written.func if isinstance(written, cst.Call) else written)
        if isinstance(callee, Function | Partial):
            calls.call(vm, expressions.evaluate(vm, written), Arguments([function]))
        vm.place = place


def _class(vm: Machine, node: cst.ClassDef) -> None:
    cls = (
        names.deferred(vm, lambda: objects.define_class(vm, node))
        if assignments.in_class_body(vm)
        else objects.define_class(vm, node)
    )
    cells.write(vm, names.own_cell(vm, node.name.value), cls)


def _share(vm: Machine, node: cst.Global | cst.Nonlocal) -> None:
    for item in node.names:
        name, frame = item.name.value, vm.frame
        owner: Frame = frame.outer or frame
        while owner.outer and (isinstance(node, cst.Global) or name not in owner.cells):
            owner = owner.outer
        frame.shared[name] = owner


def _delete(vm: Machine, node: cst.Del) -> None:
    if isinstance(node.target, cst.Subscript):
        base = expressions.evaluate(vm, node.target.value)
        containers.delete_item(vm, base, expressions.subscript_key(vm, node.target))


# The modules of the walk import one another, so their functions are looked up only when they are called.
_HANDLERS: dict[type, Callable[[Machine, Any], None]] = {
    cst.Expr: _expression,
    cst.Assert: _assert,
    cst.Assign: lambda vm, node: assignments.walk_assign(vm, node),
    cst.AnnAssign: lambda vm, node: assignments.walk_annotated(vm, node),
    cst.AugAssign: lambda vm, node: assignments.walk_augmented(vm, node),
    cst.If: lambda vm, node: flow.walk_if(vm, node),
    cst.Match: lambda vm, node: flow.walk_match(vm, node),
    cst.For: lambda vm, node: flow.walk_for(vm, node),
    cst.While: lambda vm, node: flow.walk_while(vm, node),
    cst.Break: lambda vm, node: flow.walk_jump(vm, node),
    cst.Continue: lambda vm, node: flow.walk_jump(vm, node),
    cst.Return: lambda vm, node: flow.walk_return(vm, node),
    cst.Raise: lambda vm, node: flow.walk_raise(vm, node),
    cst.Try: lambda vm, node: flow.walk_try(vm, node),
    cst.TryStar: lambda vm, node: flow.walk_try(vm, node),
    cst.With: lambda vm, node: flow.walk_with(vm, node),
    cst.FunctionDef: _function,
    cst.ClassDef: _class,
    cst.Global: _share,
    cst.Nonlocal: _share,
    cst.Del: _delete,
    cst.Import: lambda vm, node: names.import_modules(vm, node),
    cst.ImportFrom: lambda vm, node: names.import_names(vm, node),
}
