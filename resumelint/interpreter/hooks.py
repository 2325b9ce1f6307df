"""Calling the user's methods that a library's loop calls, by the names and with the arguments in its model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from resumelint.interpreter import calls, objects
from resumelint.interpreter.invocation import Invocation
from resumelint.libraries.loops import Hook, LoopModel
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Arguments, Object, Value


def loop_of(call: Invocation) -> LoopModel:
    return call.vm.models.loops[call.model.loop or call.model.effect]


def _by_keyword(owner: Value, name: str) -> Value | None:
    takes_functions = isinstance(owner, Object) and owner.model and "hooks-by-keyword" in owner.model.traits
    return owner.given.get(name) if isinstance(owner, Object) and takes_functions else None


def _defines(owner: Value, name: str) -> bool:
    return bool(objects.own_member(owner, name) or _by_keyword(owner, name))


@dataclass
class Hooks:
    """Those of one call that trains."""

    call: Invocation
    module: Value
    callbacks: Sequence[Value]

    @property
    def loop(self) -> LoopModel:
        return loop_of(self.call)

    def has(self, moment: str, owner: Value) -> bool:
        return any(objects.own_member(owner, hook.name) for hook in self.loop.hooks.get(moment, ()))

    def introduce(self, owner: Value, word: str, other: Value | None) -> None:
        """Give the owner the attribute through which it reaches the trainer or the model, if the loop names one."""
        if isinstance(owner, Object) and other and word in self.loop.names:
            objects.attribute_cell(owner, self.loop.names[word]).options = [(ALWAYS, other)]

    def run(self, moment: str, owners: Sequence[Value], **known: Value) -> Value:
        """Call this moment's hooks on each owner that has them. Gives the last result."""
        vm = self.call.vm
        place = vm.place
        result: Value = vm.none
        for owner in owners:
            for guard, option in vm.options(owner):
                for hook in (each for each in self.loop.hooks.get(moment, ()) if _defines(option, each.name)):
                    with vm.under(guard):
                        args = self._arguments(hook, option, known)
                        if function := _by_keyword(option, hook.name):
                            result = calls.call(vm, function, args)
                        else:
                            result = calls.call_method(vm, option, hook.name, args)
                    vm.place = place
        return result

    def _arguments(self, hook: Hook, owner: Value, known: dict[str, Value]) -> Arguments:
        first = self.loop.callbacks_get if owner in self.callbacks else ()
        known = {**known, "trainer": self.call.receiver or Value(), "model": self.module}
        return Arguments(
            [
                self.call.vm.const(word[1:-1]) if word.startswith("'") else known.get(word) or Value()
                for word in (*first, *hook.arguments)
            ]
        )
