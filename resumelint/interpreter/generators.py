"""A generator that trains or saves round its `yield` runs in turns with the block that takes its items.

Any other generator is walked to its end before that block, which is cheaper and tells the same.
"""

from __future__ import annotations

from collections.abc import Callable

from resumelint.interpreter.machine import Exits, Machine
from resumelint.trace.logic import NEVER, Guard
from resumelint.trace.values import Suspended, Value

Body = Callable[[Value], None]


def _at_yield(vm: Machine, generator: Suspended, body: Body) -> None:
    """Walk the generator, and `body` where it yields, back in the frame that we are in now."""
    assert generator.interleave is not None
    here = vm.frame, vm.exits, vm.idle, list(vm.stack)

    def consume(item: Value) -> None:
        there, place = (vm.frame, vm.exits, vm.idle, vm.stack), vm.place
        vm.frame, vm.exits, vm.idle, vm.stack = here
        body(item)
        (vm.frame, vm.exits, vm.idle, vm.stack), vm.place = there, place

    generator.interleave(consume)


def loop_over(vm: Machine, generator: Suspended, body: Body) -> Guard:
    """`for item in generator`. Gives the condition under which it ended with `break`."""
    outer, exits = vm.exits, Exits()

    def turn(item: Value) -> None:
        body(item)
        vm.guard = vm.logic.either(vm.guard, exits.continued)

    vm.exits = exits
    vm.consumers.append(vm.place)
    _at_yield(vm, generator, turn)
    vm.consumers.pop()
    vm.exits, vm.guard = outer, vm.logic.without(vm.guard, vm.frame.returned) or vm.guard
    return exits.broke


def enter(vm: Machine, manager: Suspended, body: Body) -> None:
    """`with manager as item`. What follows its `yield` runs however the block is left."""
    left_early = NEVER

    def block(item: Value) -> None:
        nonlocal left_early
        before = vm.guard
        body(item)
        left_early, vm.guard = vm.logic.without(before, vm.guard), before

    _at_yield(vm, manager, block)
    vm.guard = vm.logic.without(vm.guard, left_early)
