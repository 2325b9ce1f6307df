"""Turns the machine that has finished a walk into a `Trace`."""

from types import MappingProxyType

from resumelint.interpreter import lineages
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.slots import setting
from resumelint.trace.events import Kind
from resumelint.trace.logic import ALWAYS
from resumelint.trace.trace import Trace
from resumelint.trace.values import Value

_SAVER_SLOTS = ("strategy", "no_skip", "weights_only", "path")


def freeze(vm: Machine) -> Trace:
    vm.guard, vm.loops = ALWAYS, ()
    lineages.settle(vm)
    events, backdated = vm.record.events, vm.record.rebinding.backdated
    slots = {(saver, slot): setting(vm, saver, slot) for saver in _savers(vm) for slot in _SAVER_SLOTS}
    return Trace(
        events=tuple(sorted([*events, *backdated], key=lambda event: event.time) if backdated else events),
        loops=tuple(vm.record.loops),
        passes=tuple(vm.record.passes),
        carried=tuple(vm.record.carried),
        mentions=vm.record.mentions,
        atoms=tuple(vm.atoms),
        terms=MappingProxyType({op: tuple(terms) for op, terms in vm.terms.items()}),
        assumed=vm.record.assumed,
        names=MappingProxyType(vm.record.names),
        places=MappingProxyType(vm.record.places),
        annotated=MappingProxyType(vm.record.annotated),
        slots=MappingProxyType(slots),
        models=vm.models,
        end=vm.place,
        algebra=vm.fork,
    )


def _savers(vm: Machine) -> list[Value]:
    lists = [
        fit.given["savers"] for fit in vm.record.events if fit.kind is Kind.FIT and fit.given and "savers" in fit.given
    ]
    return [saver for each in lists for part in each.parts() for _, saver in vm.options(part)]
