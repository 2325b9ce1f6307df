"""Walks the statements that decide what runs: branches, loops, jumps, `try` and `with`."""

from __future__ import annotations

from collections.abc import Callable

import libcst as cst

from resumelint.interpreter import (
    assignments,
    background,
    by_name,
    calls,
    expressions,
    generators,
    iteration,
    members,
    objects,
    relevance,
    statements,
)
from resumelint.interpreter.machine import Exits, Machine
from resumelint.interpreter.syntax import dotted, only_raises
from resumelint.project.effects import Effect
from resumelint.project.graph import Part
from resumelint.source.syntax import ParsedFile
from resumelint.trace.events import Kind, Place
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.truth import equal, truth
from resumelint.trace.values import Arguments, Cell, Function, Suspended, Term, Value, is_term

MAX_TESTS = 40
_OTHER_ERRORS = ("FileNotFoundError", "OSError", "IOError", "KeyboardInterrupt", "StopIteration", "SystemExit")
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")


def _branches(vm: Machine, holds: Guard, yes: Callable[[], None], no: Callable[[], None]) -> None:
    outer, ends, left_early = vm.guard, [], False
    for condition, branch in ((holds, yes), (vm.logic.negate(holds), no)):
        start = vm.guard = vm.logic.both(outer, condition)
        if start:
            branch()
            ends.append(vm.guard)
            left_early |= vm.guard != start
    after = vm.logic.any(ends) if left_early else outer
    # A long run of early exits makes a condition that costs more than it tells.
    vm.guard = outer if after and vm.logic.support(after).bit_count() > MAX_TESTS else after


def walk_if(vm: Machine, node: cst.If) -> None:
    place = vm.place
    test = expressions.evaluate(vm, node.test)

    def yes() -> None:
        statements.block(vm, place.piece, node.body.body)

    def no() -> None:
        if isinstance(node.orelse, cst.If):
            vm.budget.count_statement()
            vm.place = Place(place.piece, node.orelse, place.frame, node.orelse)
            walk_if(vm, node.orelse)
        elif node.orelse:
            statements.block(vm, place.piece, node.orelse.body.body)

    # A check of the input is taken to pass, which keeps it out of every later condition.
    may_matter = vm.record.assumed != ALWAYS or (vm.frame.file is vm.entry and not vm.loops)
    if may_matter and (only_raises(node.body.body) or _else_raises(node)):
        vm.emit(Kind.NOTE, value=test, name="checked")
    if only_raises(node.body.body):
        no()
    elif _else_raises(node):
        yes()
    else:
        vm.place = place.at(node.test)
        holds = truth(vm, test)
        if holds in (NEVER, ALWAYS) and vm.flag_read and not vm.loops:
            vm.record.settled.add(vm.frame.function or vm.frame.file)
        _branches(vm, holds, yes, no)


def _else_raises(node: cst.If) -> bool:
    return isinstance(node.orelse, cst.Else) and only_raises(node.orelse.body.body)


def skipped_restore(vm: Machine, trains: bool) -> bool:
    """A constant, such as `RESUME = False`, may be all that kept the walk from resuming."""

    def leads_to(code: Function | ParsedFile, wanted: Effect) -> bool:
        if isinstance(code, Function):
            return relevance.leads_to(vm, code, code.owner, wanted)
        return vm.project.graph.leads_to([Part(code.path, vm.summary(code).whole)], wanted)

    needed = [Effect.RESTORE | Effect.LOAD | Effect.FIT] + ([] if trains else [Effect.STEP | Effect.FIT])
    return all(any(leads_to(code, wanted) for code in vm.record.settled) for wanted in needed)


def walk_match(vm: Machine, node: cst.Match) -> None:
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

        def body() -> None:
            vm.place = place
            assignments.capture(vm, case.pattern, subject)
            statements.block(vm, place.piece, case.body.body)

        _branches(vm, holds, body, lambda: from_case(index + 1))

    from_case(0)


def walk_for(vm: Machine, node: cst.For) -> None:
    place = vm.place

    def body(item: Value) -> None:
        vm.place = place
        assignments.assign(vm, node.target, item)
        statements.block(vm, place.piece, node.body.body)

    reads: list[Cell] = []
    outer, vm.reads = vm.reads, reads
    source = expressions.evaluate(vm, node.iter)
    vm.reads, first = outer, len(vm.record.loops)
    if isinstance(source, Suspended) and source.interleave:
        vm.place = place
        broke = generators.loop_over(vm, source, body)
    else:
        items = by_name.entries(vm, node, source) or members.searched(vm, node) or source
        broke = iteration.run_over(vm, items, place, body)
        for loop in vm.record.loops[first : first + 1]:
            loop.header_cells = loop.header_cells or reads
    if node.orelse:
        with vm.under(vm.logic.negate(broke)):
            statements.block(vm, place.piece, node.orelse.body.body)


def walk_while(vm: Machine, node: cst.While) -> None:
    place, outer = vm.place, vm.exits
    vm.exits = Exits()
    loop = iteration.begin_loop(vm, place)
    loop.limit = expressions.evaluate(vm, node.test)
    statements.block(vm, place.piece, node.body.body)
    iteration.end_loop(vm, loop)
    vm.exits = outer


def walk_jump(vm: Machine, node: cst.Break | cst.Continue) -> None:
    if isinstance(node, cst.Break):
        vm.emit(Kind.JUMP, name="break")
        vm.exits.broke = vm.logic.either(vm.exits.broke, vm.guard)
    else:
        vm.emit(Kind.JUMP, name="continue")
        vm.exits.continued = vm.logic.either(vm.exits.continued, vm.guard)
    vm.guard = NEVER


def walk_return(vm: Machine, node: cst.Return) -> None:
    value, frame = expressions.evaluate(vm, node.value) if node.value else vm.none, vm.frame
    if vm.loops and vm.loops[-1].place.frame is frame:
        vm.emit(Kind.JUMP, name="return")
    if vm.loops or vm.consumers:  # elsewhere the current condition tells
        frame.returned = vm.logic.either(frame.returned, vm.guard)
    if value.tracked or value.has_role:
        vm.emit(Kind.NOTE, value=value, name="returned")
    frame.returns.append((vm.guard, value))
    vm.guard = NEVER


def walk_raise(vm: Machine, _node: cst.Raise) -> None:
    vm.guard = NEVER


def walk_try(vm: Machine, node: cst.Try | cst.TryStar) -> None:
    """The body is walked to its end. Each handler is then walked as if the body had failed."""
    place, logic, frame, before = vm.place, vm.logic, vm.frame, vm.guard
    first_event, first_loop, first_return = len(vm.record.events), len(vm.record.loops), len(frame.returns)
    modes, interrupts, returned = vm.modes, vm.interrupts, frame.returned
    handlers = [each for each in node.handlers if dotted(each.type) not in _IMPORT_ERRORS]
    vm.modes = modes | {"attempt"} if any(map(_catches_bad_content, handlers)) else modes
    statements.block(vm, place.piece, node.body.body)
    vm.modes = modes
    kinds = {event.kind for event in vm.record.events[first_event:]}
    cut_short = tuple(vm.record.loops[first_loop:])
    if node.orelse:
        statements.block(vm, place.piece, node.orelse.body.body)
    after, vm.interrupts = vm.guard, (*interrupts, *cut_short)
    for handler in handlers:
        if only_raises(handler.body.body):
            continue
        vm.place = place.at(handler)
        failed = vm.atom(Term("fails", (vm.const(dotted(handler.type)),)))
        vm.place = place
        if kinds & {Kind.LOAD, Kind.RESTORE, Kind.PICK} and not kinds & {Kind.BACKWARD, Kind.STEP}:
            vm.record.assumed = logic.without(vm.record.assumed, failed)  # on a resume, loading works
        frame.returns[first_return:] = [(logic.without(g, failed), v) for g, v in frame.returns[first_return:]]
        frame.returned = logic.either(returned, logic.without(frame.returned, failed))
        vm.guard = logic.both(before, failed)
        with vm.mode("attempt"):
            statements.block(vm, place.piece, handler.body.body)
        after = logic.either(logic.without(after, failed), vm.guard)
    if node.finalbody:
        vm.guard = before
        statements.block(vm, place.piece, node.finalbody.body.body)
    vm.guard, vm.interrupts = after, interrupts


def _catches_bad_content(handler: cst.ExceptHandler | cst.ExceptStarHandler) -> bool:
    """It lets the script go on after a checkpoint that lacks a key or cannot be unpickled."""
    kinds = [each.value for each in handler.type.elements] if isinstance(handler.type, cst.Tuple) else [handler.type]
    return not only_raises(handler.body.body) and any(dotted(kind) not in _OTHER_ERRORS for kind in kinds)


def walk_with(vm: Machine, node: cst.With) -> None:
    place, modes = vm.place, vm.modes

    def from_item(index: int) -> None:
        if index == len(node.items):
            statements.block(vm, place.piece, node.body.body)
            return
        item, vm.place = node.items[index], place

        def inside(value: Value) -> None:
            vm.place = place
            if item.asname:
                assignments.assign(vm, item.asname.name, value)
            from_item(index + 1)

        manager = expressions.evaluate(vm, item.item)
        vm.modes |= {mode for mode in ("no_grad", "fork_rng") if is_term(manager, mode)}
        if isinstance(manager, Term) and manager.args and getattr(manager.args[0], "name", "") == "contextlib.suppress":
            vm.place = place.at(item.item)
            vm.atom(Term("fails", (vm.const(""),)))
        if isinstance(manager, Suspended) and manager.interleave:
            generators.enter(vm, manager, inside)
        else:
            entered = vm.guard
            inside(vm.each(manager, lambda option: _enter_context(vm, option)))
            background.leave(vm, manager, entered)

    from_item(0)
    vm.modes = modes


def _enter_context(vm: Machine, manager: Value) -> Value:
    if isinstance(manager, Suspended):
        return manager.resume()
    if objects.own_member(manager, "__enter__"):
        return calls.call_method(vm, manager, "__enter__", Arguments())
    return manager
