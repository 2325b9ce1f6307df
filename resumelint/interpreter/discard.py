"""Frees what a walk made, once nothing more will be asked of it."""

from __future__ import annotations

from resumelint.interpreter.machine import Machine


def discard(vm: Machine, *holders: object) -> None:
    """Cut the cycles between events, cells and frames. The garbage collector takes several times as long over them."""
    for event in vm.record.events:
        if cell := event.cell:
            cell.owner, cell.options, cell.writes = None, [], []
        frame = event.place.frame
        frame.cells.clear()
        frame.returns.clear()
        frame.receiver = event.subject = event.value = event.args = event.given = event.path = None
        event.entries = ()
    for holder in (vm.logic, vm, *holders):
        vars(holder).clear()
