"""RSM205: restore the global generator; with several processes, mix the restored step into each one's seed."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event
from resumelint.checks._random import start_seeds
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._generators import keep_generator
from resumelint.repairs._passing import Spot, cell_finder, value_finder
from resumelint.repairs._store import store_for_state
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    assert isinstance(hazard.subject, Thing)
    store = store_for_state(run)
    is_shared = run.several_processes and not (store and store.is_per_process)
    if run.managed or not (is_shared or store is None or store.is_live):
        return keep_generator(run, hazard.subject, editor)
    return _seed_from_progress(run, start_seeds(run, hazard.subject.value)[-1], editor)


def _seed_from_progress(run: Run, seed: Event, editor: Editor) -> Fix:
    """Seed again just before the loop of a resumed run. It then draws fresh batches, and each process its own."""
    loop = Spot(run.loop.place, run.loop.start, run.loop.guard)
    for spot in Spot.of(seed).outward():
        training = loop.within(spot.place.frame)
        progress = _progress(run, training) if training else None
        if training is None or progress is None or not isinstance(spot.place.node, cst.Call):
            continue
        call = editor.find(spot.place.location, cst.Call)
        before = editor.statement(training.place.location)
        view = editor.view(call)
        if len(call.args) != 1 or call.args[0].star or not _is_unchanged(spot, view.names.read(call), training):
            continue
        if spot.place is not seed.place and "seed" not in spot.place.callee.lower():
            continue  # a helper that may do more than seed
        value = call.args[0].value
        is_simple = isinstance(value, cst.Name | cst.Attribute | cst.Integer | cst.Subscript | cst.Call)
        is_sum = isinstance(value, cst.BinaryOperation) and isinstance(value.operator, cst.Add | cst.Multiply)
        if not (is_simple or is_sum) or not run.scene.follows(run.scene.all(run.resuming), seed.guard):
            continue
        again = f"{view.code(call.func)}({view.code(value)} + {progress})"
        editor.insert_before(before, f"if {progress} > 0:\n    {again}")
        return editor.fix("Seed a resumed run from its progress", "unsafe", changes_draws=True)
    raise NoFixError("the seed and the restored step are not at hand in one place")


def _progress(run: Run, spot: Spot) -> str | None:
    """The code for a restored counter, the finest first."""
    counters = [counter for counter in run.counters if counter.role == "counter" and counter.restored]
    for counter in sorted(counters, key=lambda counter: -len(counter.loop.outer)):
        find = cell_finder(run, counter.cell) if counter.cell else value_finder(run, counter.initial)
        if found := find(spot):
            return found.code
    return None


def _is_unchanged(seeded: Spot, names: set[str], training: Spot) -> bool:
    cells = (cell for name, cell in seeded.place.frame.cells.items() if name in names)
    return not any(seeded.time < write.time < training.time for cell in cells for write in cell.writes)
