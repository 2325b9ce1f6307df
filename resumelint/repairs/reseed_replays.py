"""RSM205: restore the global generator; with several processes, make each one's seed follow the progress."""

from __future__ import annotations

import libcst as cst

from resumelint.checks._random import start_seeds
from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._epochs import restored_counters
from resumelint.repairs._naming import cell_expression
from resumelint.repairs._random_state import has_room_for, keep_generator
from resumelint.repairs._seeding import STRIDE, seed_each_turn, torch_to_seed
from resumelint.repairs._sites import Spot, range_start, state_of
from resumelint.run.run import Run
from resumelint.trace.events import Event


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    rng = state_of(hazard)
    if run.managed or has_room_for(run, editor, rng):
        return keep_generator(run, hazard, editor)
    return seed_each_turn(run, rng, editor) or _seed_from_progress(run, start_seeds(run, rng.value)[-1], editor)


def _seed_from_progress(run: Run, seed: Event, editor: Editor) -> Fix:
    """Seed again just before the loop of a resumed run. It then draws fresh batches, and each process its own."""
    for training in Spot.before(run.loop).outward():
        progress = _progress(run, training)
        if progress and (call := _seeding(run, seed, training, editor)):
            editor.insert_before(training.place.location, f"if {progress} > 0:\n    {call}{progress})")
            return editor.fix("Seed a resumed run from its progress", changes_draws=True)
    raise NoFixError("the seed and the restored step are not at hand in one place")


def _seeding(run: Run, seed: Event, training: Spot, editor: Editor) -> str | None:
    """A call that gives the generator this process's seed again, up to the number that is added."""
    if seed.subject is run.timeline.rng("torch"):
        torch = torch_to_seed(run, editor, training.place.location)
        return f"{torch}.manual_seed({torch}.initial_seed() + {STRIDE} * "
    if seed.place.frame is not training.place.frame or not run.timeline.follows(run.resuming, seed.guard):
        return None
    call = editor.find(seed.place.location, cst.Call)
    names = editor.view(call).names.read(call)
    writes = (write for name, cell in seed.place.frame.cells.items() if name in names for write in cell.writes)
    if len(call.args) != 1 or any(seed.time < write.time < training.time for write in writes):
        return None
    value = call.args[0].value
    is_sum = isinstance(value, cst.BinaryOperation) and isinstance(value.operator, cst.Add)
    is_plain = is_sum or isinstance(value, cst.Name | cst.Attribute | cst.Integer | cst.Subscript)
    return f"{editor.code(call.func)}({editor.code(value)} + " if is_plain else None


def _progress(run: Run, spot: Spot) -> str | None:
    """The code for a restored counter, the finest first."""
    for counter in sorted(restored_counters(run), key=lambda counter: -len(counter.loop.outer)):
        if code := cell_expression(run, counter.cell, spot):
            return code
        if counter.cell is None and spot.place is counter.loop.place and (start := range_start(counter.loop)):
            return start
    return None
