"""Stepping into the project's own functions."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

import libcst as cst

from resumelint.interpreter import (
    accessors,
    assignments,
    calls,
    cells,
    containers,
    defaults,
    expressions,
    generators,
    hints,
    in_vain,
    mentions,
    names,
    relaunches,
    relevance,
    statements,
)
from resumelint.interpreter.machine import Exits, Machine
from resumelint.interpreter.syntax import is_abstract
from resumelint.project.effects import Effect
from resumelint.trace.events import Frame, Place
from resumelint.trace.values import Arguments, Cell, Function, Object, Partial, Suspended, Value, constant

MAX_DEPTH = 60
MAX_UNWRAPPING_WORK = 8
_DRIVES = Effect.SAVE | Effect.STEP
_KEEPS = Effect.SAVE | Effect.CAPTURE | Effect.LOAD | Effect.RESTORE | Effect.MUTATE
_WITHOUT_GRAD = frozenset({"no_grad", "inference_mode"})


def key_of(path: Path, name: str) -> str:
    """How a top-level function or class is known across runs."""
    return f"{path}::{name}"


def call_function(vm: Machine, function: Function, args: Arguments) -> Value:
    if wrapper := _wrapper(vm, function):
        return calls.call(vm, wrapper, args)
    mentions.call(vm, function, args)
    node = function.node
    recursive = node in vm.stack and not (_dispatches_again(vm, function, args) or _unwraps(vm, function))
    if recursive and not relevance.leads_to(vm, function, function.owner, _KEEPS):
        return _built_again(vm, function, args)
    if recursive or len(vm.stack) > MAX_DEPTH:
        if not recursive:
            vm.budget.leave_out("calls are nested too deeply", vm.place)
            vm.budget.too_deep = True
        return _pass_over(vm, function, args, "")
    if relaunches.is_relaunch(vm, function, args):
        vm.budget.gaps.append((f"`{function.name}` is also started here, and was followed only once", vm.place))
        return Value()
    idle = relevance.idle_depth(vm, function, args)
    if idle is None and relevance.builds_layers(vm, function, args):
        return vm.none
    if idle is None:
        known = accessors.recall(vm, function, args)
        return known or accessors.remember(vm, function, args, _pass_over(vm, function, args, function.name))
    if isinstance(node, cst.FunctionDef):
        owner = function.owner.node if function.owner else node
        vm.record.reached.add(key_of(function.closure.file.path, owner.name.value))
        receiver = args.positional[0] if function.owner and args.positional else None
        if _awaits_override(function, receiver) or is_abstract(function.piece.body(node)[1]):
            return vm.unseen(receiver, args, node.name.value)
        if function.summary.yields:
            resume = partial(_generate, vm, function, args)
            drives = function.summary.yields == 1 and relevance.leads_to(vm, function, function.owner, _DRIVES)
            return Suspended(resume, args, vm.loops, resume if drives else None)
    return accessors.remember(vm, function, args, vm.choice(_enter(vm, function, args, idle).returns))


def _awaits_override(method: Function, receiver: Value | None) -> bool:
    """An abstract method may have a body all the same, which an override reaches through `super()`."""
    if "abstractmethod" not in method.decorators:
        return False
    cls = receiver.cls if isinstance(receiver, Object) else None
    return cls is None or cls.member(method.name) is method


def _wrapper(vm: Machine, function: Function) -> Value | None:
    """What the project's own decorators make of it, if they build, save or restore state. Others are passed over."""
    if not function.wrappers:
        return None

    def wrap() -> Value:
        found: Value = replace(function, wrappers=())
        for decorator in reversed(function.wrappers):
            made = calls.call(vm, names.settled(decorator), Arguments([found]))
            found = made if isinstance(made, Function | Partial) else found
        return found

    wrapped: Value = vm.shared(("wrapped", function), wrap)
    return wrapped


def _pass_over(vm: Machine, function: Function, args: Arguments, name: str) -> Value:
    """A call that is not followed. Once a plain method has been, another call does not hide its object."""
    on_object = function.owner and args.positional and "staticmethod" not in function.decorators
    if on_object and function.node in vm.walked and not function.summary.effects & Effect.ON_STATE:
        args = Arguments(args.positional[1:], args.keywords, args.spread)
    return vm.unseen(None, args, name)


def _built_again(vm: Machine, function: Function, args: Arguments) -> Value:
    """A call of itself by a function that neither saves nor restores. What it does with state is in sight."""
    made = vm.unseen(None, Arguments(), function.name)
    made.args, made.tracked = args, any(map(relevance.is_state, args))
    return made


def _dispatches_again(vm: Machine, function: Function, args: Arguments) -> bool:
    """A hook that `emit("epoch_end")` calls may well `emit("save")`, which is no recursion."""
    active = [place.frame for place in vm.place.callers() if place.frame.function is function]
    held = {write.value for frame in active for cell in frame.cells.values() for write in cell.writes[:1]}
    named = any(isinstance(constant(arg), str) and arg not in held for arg in args)
    return named and len(active) == 1 and vm.stack[-1] is not function.node


def _unwraps(vm: Machine, function: Function) -> bool:
    """A short function that takes or puts back state calls itself for the first time, as on what a wrapper holds."""
    summary = function.summary
    is_plain = summary.work <= MAX_UNWRAPPING_WORK and not summary.effects & (Effect.LOOP | Effect.SAVE | Effect.LOAD)
    return is_plain and bool(summary.effects & (Effect.CAPTURE | Effect.RESTORE)) and vm.stack.count(function.node) == 1


def _generate(vm: Machine, function: Function, args: Arguments, consumer: generators.Body | None = None) -> Value:
    yields = _enter(vm, function, args, 0, consumer).yields
    return yields[0] if len(set(yields)) == 1 else vm.term("any", *yields)


def _enter(
    vm: Machine, function: Function, args: Arguments, idle: int, consumer: generators.Body | None = None
) -> Frame:
    node, caller = function.node, vm.place
    outer = vm.frame, vm.guard, vm.exits, vm.idle, vm.modes
    closure = function.closure
    if function.owner and closure.outer:
        closure = closure.outer
    frame = vm.frame = Frame(closure.file, closure, function, caller, len(vm.record.events), consumer=consumer)
    frame.receiver = args.positional[0] if function.owner and args.positional else None
    vm.exits, vm.idle = Exits(), idle
    vm.modes |= {"no_grad"} if function.decorators & _WITHOUT_GRAD else set()
    vm.stack.append(node)
    vm.walked.add(node)
    work_before = vm.budget.work
    vm.budget.work += function.summary.work
    _bind_parameters(vm, function, args)
    if isinstance(node, cst.Lambda):
        vm.place = Place(function.piece, node.body, frame, node)
        frame.returns.append((vm.guard, expressions.evaluate(vm, node.body)))
    else:
        statements.block(vm, *function.piece.body(node))
        frame.returns.append((vm.guard, vm.none))
    vm.stack.pop()
    in_vain.note(vm, function, frame, vm.budget.work - work_before)
    vm.frame, vm.guard, vm.exits, vm.idle, vm.modes = outer
    vm.place = caller
    relaunches.note(vm, function, args, frame)
    return frame


def _bind_parameters(vm: Machine, function: Function, args: Arguments) -> None:
    params, frame = function.node.params, vm.frame
    positional, keywords = list(args.positional), dict(args.keywords)
    plain = [*params.posonly_params, *params.params]

    def bind(param: cst.Param, value: Value | None) -> None:
        place = vm.place = Place(function.piece, param.name, frame, function.node)
        value, vm.place = value or _missing(vm, function, param, args), place
        if param.annotation:
            value = hints.as_declared_trainer(vm, value, param.annotation.annotation)
        cell = frame.cells[param.name.value] = Cell(param.name.value, frame)
        cells.write(vm, cell, value)
        if param.annotation:
            hints.apply(vm, value, param.annotation.annotation)

    for index, param in enumerate([*plain, *params.kwonly_params]):
        given = positional[index] if index < min(len(plain), len(positional)) else keywords.pop(param.name.value, None)
        bind(param, given)
    if isinstance(params.star_arg, cst.Param):
        rest = containers.tuple_of(vm, *positional[len(plain) :])
        for unknown in args.spread:
            containers.extend(vm, rest, unknown)
        bind(params.star_arg, rest)
    if params.star_kwarg:
        # Called with nothing, as a click command is, it gets its options from a decorator.
        from_decorator = [Value()] if function.decorators and not list(args) else []
        named = containers.merged(vm, *args.spread, *from_decorator)
        for key, value in keywords.items():
            containers.set_item(vm, named, vm.const(key), value)
        bind(params.star_kwarg, named)


def _missing(vm: Machine, function: Function, param: cst.Param, args: Arguments) -> Value:
    if args.spread:
        found = containers.get_item(vm, args.spread[0], vm.const(param.name.value), strict=False)
    elif param.default:
        frame, vm.frame = vm.frame, function.closure
        default = expressions.evaluate(vm, param.default)
        vm.frame = frame
        is_flag = len(vm.stack) == 1 and not defaults.has_resume_option(vm)
        return assignments.as_flag(vm, default) if is_flag else default
    else:
        found = Value()
    vm.record.names.setdefault(found, vm.place)
    defaults.of_parameter(vm, function, param, found)
    return found
