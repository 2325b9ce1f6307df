"""Restored progress that lands in a function's own variable, while the loop starts from another of that name."""

from resumelint.run.context import entries_behind
from resumelint.run.training import Training
from resumelint.trace.events import Event, Frame, Kind
from resumelint.trace.values import Cell, Const


def shadowing_writes(run: Training, start: Cell) -> list[Event]:
    """The assignments that miss `start` for want of `global`, `nonlocal` or `self.`, so that it stays a constant."""
    earlier = [write.value for write in start.writes if run.before(write)]
    if not earlier or not all(isinstance(value, Const) and isinstance(value.value, int) for value in earlier):
        return []
    return [
        write
        for write in run.timeline.events(Kind.ASSIGN)
        if write.cell and write.cell.name == start.name and _hides(write.cell, start)
        if run.before(write) and run.may_lead_to_loop(write) and _is_progress(run, write)
    ]


def _hides(local: Cell, meant: Cell) -> bool:
    frame = local.owner
    if not isinstance(frame, Frame) or frame.function is None:
        return False
    if frame.receiver is not None and frame.receiver is meant.owner:
        return True
    outer = frame.outer
    while outer is not None and meant.name not in outer.cells:
        outer = outer.outer
    return outer is not None and outer is meant.owner


def _is_progress(run: Training, write: Event) -> bool:
    """Not a limit or the like, which the checkpoint holds as it was set."""
    entries = entries_behind(run, write.value)
    return run.progress(write.value) and all(run.timeline.varies(entry.value) for _, entry in entries)
