"""One call of a modelled function or method, with its arguments sorted into the slots of its effect."""

from __future__ import annotations

from dataclasses import dataclass

import libcst as cst

from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import CallModel
from resumelint.trace.values import Arguments, Term, Value


@dataclass
class Invocation:
    vm: Machine
    model: CallModel
    receiver: Value | None
    args: Arguments
    name: str

    @property
    def given(self) -> dict[str, Value]:
        return {**dict(zip(self.model.params, self.args.positional, strict=False)), **self.args.keywords}

    def find(self, slot: str) -> Value | None:
        given = {**self.given, "self": self.receiver}
        found = [value for name in self.model.use.get(slot, slot).split() if (value := given.get(name))]
        return next((value for value in found if value is not self.vm.none), found[0] if found else None)

    def get(self, slot: str) -> Value:
        """The argument in this slot, or None's value."""
        return self.find(slot) or self.vm.none

    @property
    def subject(self) -> Value:
        """What the call acts on: the slot `subject`, else the object whose method it is, else the first argument."""
        return self.find("subject") or self.receiver or next(iter(self.args), self.vm.none)

    def subjects(self) -> list[tuple[str, Value]]:
        """What `of` names, each a global generator or a parameter; without `of`, the subject."""
        if not self.model.of:
            return [("", self.subject)]
        return [
            (name, self.vm.rng(name.removeprefix("rng.")) if name.startswith("rng.") else self.given.get(name, Value()))
            for name in self.model.of
        ]

    def name_receiver(self, value: Value) -> None:
        """A value that was never assigned to a variable is known by the expression that it is used through."""
        node = self.vm.place.node
        if not isinstance(node, cst.Call) or not isinstance(node.func, cst.Attribute):
            return
        # A library may call the method on the user's behalf, and then the receiver here is the library's object.
        if node.func.attr.value == self.name and value is not self.vm.frame.receiver:
            self.vm.record.names.setdefault(value, self.vm.place.at(node.func.value))

    def has(self, trait: str) -> bool:
        return trait in self.model.traits

    def result(self) -> Term:
        """A value that depends on the arguments, and of which nothing else is known."""
        head = [self.receiver] if self.receiver else []
        return self.vm.term("method" if head else "call", *head, self.vm.const(self.name), *self.args)
