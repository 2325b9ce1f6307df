"""Walks statements."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from resumelint.analysis.logic import ALWAYS, NEVER, Guard
from resumelint.analysis.trace import Frame, Kind, Place
from resumelint.analysis.values import (
    Arguments,
    Cell,
    Class,
    Const,
    DictValue,
    Function,
    ListValue,
    Object,
    State,
    Suspended,
    Term,
    Value,
    is_term,
    owners,
)
from resumelint.analysis.walk import calls, cells, containers, expressions, iteration, names, objects
from resumelint.analysis.walk.machine import Exits, Machine
from resumelint.analysis.walk.syntax import Statement, dotted, only_raises, small_statements
from resumelint.analysis.walk.truth import equal, truth
from resumelint.source.syntax import Piece

MAX_TESTS = 40
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
_ABOUT_RESUMING = re.compile(r"load_state|\.load\(|load_checkpoint|resume")


def block(vm: Machine, piece: Piece, body: Sequence[Statement]) -> None:
    for statement in small_statements(body):
        if not vm.guard:
            return
        handler = _HANDLERS.get(type(statement))
        if handler:
            vm.count_statement()
            vm.place = Place(piece, statement, vm.frame, statement)
            handler(vm, statement)


def as_flag(vm: Machine, value: Value) -> Value:
    """A constant at the top of a script or in a settings class, which its user may be meant to edit."""
    if not isinstance(value, Const) or not (value.value in (None, "") or isinstance(value.value, bool)):
        return value
    return Term("setting", (value,)) if vm.open_flags else value


def open_constants(vm: Machine) -> None:
    for cell in vm.frame.cells.values() if vm.frame.outer is None else ():
        cell.options = [
            (guard, Term("setting", (value,)) if isinstance(value, Const) else value) for guard, value in cell.options
        ]


def assign(vm: Machine, target: cst.CSTNode, value: Value) -> None:
    if isinstance(target, cst.Tuple | cst.List):
        _unpack(vm, target, value)
        return
    place = vm.place.at(target)
    for _, option in vm.options(value):
        if isinstance(option, Object | DictValue):
            vm.names.setdefault(option, place)
    if isinstance(target, cst.Name):
        vm.place = place
        if vm.frame.function is None and not vm.loops and target.value not in vm.frame.cells:
            value = as_flag(vm, value)
        cells.write(vm, names.own_cell(vm, target.value), value)
    elif isinstance(target, cst.Attribute):
        base = expressions.evaluate(vm, target.value)
        vm.place = place
        objects.set_attribute(vm, base, target.attr.value, value)
    elif isinstance(target, cst.Subscript):
        base, key = expressions.evaluate(vm, target.value), expressions.subscript_key(vm, target)
        vm.place = place
        containers.set_item(vm, base, key, value)


def _unpack(vm: Machine, target: cst.Tuple | cst.List, value: Value) -> None:
    after_star = False
    for index, element in enumerate(target.elements):
        if isinstance(element, cst.StarredElement):
            after_star = True
            assign(vm, element.value, vm.term("element", value))
        else:
            key = vm.const(index - len(target.elements) if after_star else index)
            assign(vm, element.value, containers.get_item(vm, value, key))


def _assign(vm: Machine, node: cst.Assign) -> None:
    value = _value(vm, node.value, node.targets[0].target)
    for target in node.targets:
        assign(vm, target.target, value)


def _in_class_body(vm: Machine) -> bool:
    cls = vm.frame.receiver
    return isinstance(cls, Class) and vm.frame is cls.frame


def _value(vm: Machine, node: cst.BaseExpression, target: cst.CSTNode) -> Value:
    """What a class computes for its own attributes waits until it is needed, as it may open other modules."""
    if _in_class_body(vm) and isinstance(node, cst.Call) and isinstance(target, cst.Name):
        return names.deferred(vm, lambda: expressions.evaluate(vm, node))
    return expressions.evaluate(vm, node)


def _annotated_assign(vm: Machine, node: cst.AnnAssign) -> None:
    cls = vm.frame.receiver
    if isinstance(cls, Class) and vm.frame is cls.frame and isinstance(node.target, cst.Name):
        cls.fields[node.target.value] = node.annotation.annotation
    if node.value:
        assign(vm, node.target, _value(vm, node.value, node.target))


def _augmented_assign(vm: Machine, node: cst.AugAssign) -> None:
    target = node.target
    if isinstance(target, cst.Name):
        old = names.lookup(vm, target.value, changing=True)
    elif isinstance(target, cst.Attribute):
        old = objects.get_attribute(vm, expressions.evaluate(vm, target.value), target.attr.value, changing=True)
    elif isinstance(target, cst.Subscript):
        base, key = expressions.evaluate(vm, target.value), expressions.subscript_key(vm, target)
        old = containers.get_item(vm, base, key, changing=True)
    else:
        return
    change = expressions.evaluate(vm, node.value)
    if _is_weight(old):
        vm.emit(Kind.MUTATE, old, args=Arguments([change]))
    if isinstance(old, ListValue) and isinstance(node.operator, cst.AddAssign):
        containers.extend(vm, old, change)
    elif isinstance(old, DictValue):
        containers.update(vm, old, change)
    else:
        assign(vm, target, expressions.binary(vm, node.operator, old, change))


def _is_weight(value: Value) -> bool:
    """One of a network's tensors, which `+=` changes in place."""
    chain = list(owners(value))
    return any(is_term(each, "element") for each in chain) and (isinstance(chain[-1], State) or chain[-1].has_role)


def _expression(vm: Machine, node: cst.Expr) -> None:
    if not isinstance(node.value, cst.BaseString):
        expressions.evaluate(vm, node.value)


def _branches(vm: Machine, holds: Guard, yes: Callable[[], None], no: Callable[[], None]) -> None:
    outer, after = vm.guard, NEVER
    for condition, branch in ((holds, yes), (vm.logic.negate(holds), no)):
        vm.guard = vm.logic.both(outer, condition)
        if vm.guard:
            branch()
            after = vm.logic.either(after, vm.guard)
    # A long run of early exits makes a condition that costs more than it tells.
    vm.guard = outer if after and len(vm.logic.support(after)) > MAX_TESTS else after


def _if(vm: Machine, node: cst.If) -> None:
    place = vm.place
    test = expressions.evaluate(vm, node.test)

    def yes() -> None:
        block(vm, place.piece, node.body.body)

    def no() -> None:
        if isinstance(node.orelse, cst.If):
            vm.count_statement()
            vm.place = Place(place.piece, node.orelse, place.frame, node.orelse)
            _if(vm, node.orelse)
        elif node.orelse:
            block(vm, place.piece, node.orelse.body.body)

    # A check of the input is taken to pass, which keeps it out of every later condition.
    if only_raises(node.body.body):
        no()
    elif isinstance(node.orelse, cst.Else) and only_raises(node.orelse.body.body):
        yes()
    else:
        vm.place = place.at(node.test)
        holds = truth(vm, test)
        if holds in (NEVER, ALWAYS) and not vm.skipped_restore and not vm.loops:
            vm.skipped_restore = _ABOUT_RESUMING.search(_text_round(place)) is not None
        _branches(vm, holds, yes, no)


def _text_round(place: Place) -> str:
    function = place.frame.function
    return function.text if function else place.frame.file.source.text


def _match(vm: Machine, node: cst.Match) -> None:
    place, subject = vm.place, expressions.evaluate(vm, node.subject)

    def from_case(index: int) -> None:
        if index == len(node.cases):
            return
        case = node.cases[index]
        if isinstance(case.pattern, cst.MatchValue | cst.MatchSingleton) and not case.guard:
            holds = equal(vm, subject, expressions.evaluate(vm, case.pattern.value))
        elif isinstance(case.pattern, cst.MatchAs) and not case.pattern.pattern and not case.guard:
            holds = vm.guard
        else:
            holds = vm.atom(Term("matches", (subject,)))
        _branches(vm, holds, lambda: block(vm, place.piece, case.body.body), lambda: from_case(index + 1))

    from_case(0)


def _for(vm: Machine, node: cst.For) -> None:
    place = vm.place

    def body(item: Value) -> None:
        vm.place = place
        assign(vm, node.target, item)
        block(vm, place.piece, node.body.body)

    reads: list[Cell] = []
    outer, vm.reads = vm.reads, reads
    source = expressions.evaluate(vm, node.iter)
    vm.reads, first = outer, len(vm.all_loops)
    broke = iteration.run_over(vm, source, place, body)
    for loop in vm.all_loops[first : first + 1]:
        loop.header_cells = loop.header_cells or reads
    if node.orelse:
        with vm.under(vm.logic.negate(broke)):
            block(vm, place.piece, node.orelse.body.body)


def _while(vm: Machine, node: cst.While) -> None:
    place, outer = vm.place, vm.exits
    vm.exits = Exits()
    loop = iteration.begin_loop(vm, place)
    loop.limit = expressions.evaluate(vm, node.test)
    block(vm, place.piece, node.body.body)
    iteration.end_loop(vm, loop)
    vm.exits = outer


def _jump(vm: Machine, node: cst.Break | cst.Continue) -> None:
    if isinstance(node, cst.Break):
        vm.emit(Kind.JUMP, name="break")
        vm.exits.broke = vm.logic.either(vm.exits.broke, vm.guard)
    else:
        vm.emit(Kind.JUMP, name="continue")
        vm.exits.continued = vm.logic.either(vm.exits.continued, vm.guard)
    vm.guard = NEVER


def _return(vm: Machine, node: cst.Return) -> None:
    value, frame = expressions.evaluate(vm, node.value) if node.value else vm.none, vm.frame
    if vm.loops and vm.loops[-1].place.frame is frame:
        vm.emit(Kind.JUMP, name="return")
    frame.returns.append((vm.guard, value))
    frame.returned, vm.guard = vm.logic.either(frame.returned, vm.guard), NEVER


def _raise(vm: Machine, _node: cst.Raise) -> None:
    vm.guard = NEVER


def _try(vm: Machine, node: cst.Try | cst.TryStar) -> None:
    """The body is walked to its end. Each handler is then walked as if the body had failed."""
    place, logic, frame, before = vm.place, vm.logic, vm.frame, vm.guard
    first_event, first_loop, first_return = len(vm.events), len(vm.all_loops), len(frame.returns)
    modes, interrupts = vm.modes, vm.interrupts
    handlers = [each for each in node.handlers if dotted(each.type) not in _IMPORT_ERRORS]
    vm.modes = modes | {"attempt"} if handlers else modes
    block(vm, place.piece, node.body.body)
    vm.modes = modes
    kinds = {event.kind for event in vm.events[first_event:]}
    cut_short = tuple(vm.all_loops[first_loop:])
    if node.orelse:
        block(vm, place.piece, node.orelse.body.body)
    after, vm.interrupts = vm.guard, (*interrupts, *cut_short)
    for handler in handlers:
        if only_raises(handler.body.body):
            continue
        vm.place = place
        failed = vm.atom(Term("fails", (vm.const(dotted(handler.type)),)))
        if kinds & {Kind.LOAD, Kind.RESTORE, Kind.PICK} and not kinds & {Kind.BACKWARD, Kind.STEP}:
            vm.assumed = logic.without(vm.assumed, failed)  # on a resume, loading works
        frame.returns[first_return:] = [(logic.without(g, failed), v) for g, v in frame.returns[first_return:]]
        vm.guard = logic.both(before, failed)
        with vm.mode("attempt"):
            block(vm, place.piece, handler.body.body)
        after = logic.either(logic.without(after, failed), vm.guard)
    if node.finalbody:
        vm.guard = before
        block(vm, place.piece, node.finalbody.body.body)
    vm.guard, vm.interrupts = after, interrupts


def _with(vm: Machine, node: cst.With) -> None:
    place, modes = vm.place, vm.modes
    for item in node.items:
        manager = expressions.evaluate(vm, item.item)
        if is_term(manager, "no_grad"):
            vm.modes |= {"no_grad"}
        value = vm.each(manager, lambda option: _enter_context(vm, option))
        if item.asname:
            assign(vm, item.asname.name, value)
    block(vm, place.piece, node.body.body)
    vm.modes = modes


def _enter_context(vm: Machine, manager: Value) -> Value:
    if isinstance(manager, Suspended):
        return manager.resume()
    if objects.own_member(manager, "__enter__"):
        return calls.call_method(vm, manager, "__enter__", Arguments())
    return manager


def _function(vm: Machine, node: cst.FunctionDef) -> None:
    decorators, cls = names.decorators(vm, node.decorators), vm.frame.receiver
    if "overload" in decorators or "deleter" in decorators:
        return
    owner = cls if isinstance(cls, Class) and vm.frame is cls.frame else None
    name = f"{node.name.value}.setter" if "setter" in decorators else node.name.value
    cells.write(vm, names.own_cell(vm, name), Function(node, vm.place.piece, vm.frame, decorators, owner))


def _class(vm: Machine, node: cst.ClassDef) -> None:
    cls = (
        names.deferred(vm, lambda: objects.define_class(vm, node))
        if _in_class_body(vm)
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


_HANDLERS: dict[type, Callable[[Machine, Any], None]] = {
    cst.Expr: _expression,
    cst.Assign: _assign,
    cst.AnnAssign: _annotated_assign,
    cst.AugAssign: _augmented_assign,
    cst.If: _if,
    cst.Match: _match,
    cst.For: _for,
    cst.While: _while,
    cst.Break: _jump,
    cst.Continue: _jump,
    cst.Return: _return,
    cst.Raise: _raise,
    cst.Try: _try,
    cst.TryStar: _try,
    cst.With: _with,
    cst.FunctionDef: _function,
    cst.ClassDef: _class,
    cst.Global: _share,
    cst.Nonlocal: _share,
    cst.Del: _delete,
    cst.Import: lambda vm, node: names.import_modules(vm, node),
    cst.ImportFrom: lambda vm, node: names.import_names(vm, node),
}
