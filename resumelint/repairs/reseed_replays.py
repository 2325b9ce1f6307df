"""RSM205: restore the global generator; with several processes, make each one's seed follow the progress."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._epochs import restored_counters
from resumelint.repairs._naming import cell_expression
from resumelint.repairs._random_state import has_room_for, keep_generator
from resumelint.repairs._seeding import STRIDE, seed_each_turn, torch_to_seed
from resumelint.repairs._sites import Spot, range_start
from resumelint.repairs._syntax import guarded
from resumelint.run.run import Run
from resumelint.run.states import State


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    rng = state_of(hazard)
    if run.managed or has_room_for(run, editor, rng):
        return keep_generator(run, hazard, editor)
    return seed_each_turn(run, rng, editor) or _seed_from_progress(run, rng, editor)


def _seed_from_progress(run: Run, rng: State, editor: Editor) -> Fix:
    """Seed again just before the loop of a resumed run. It then draws fresh batches, and each process its own."""
    for training in Spot.before(run.loop).outward() if rng.value is run.timeline.rng("torch") else ():
        if progress := _progress(run, training):
            torch = torch_to_seed(run, editor, training.place.location)
            seeding = f"{torch}.manual_seed({torch}.initial_seed() + {STRIDE} * {progress})"
            editor.insert_before(training.place.location, guarded(seeding, f"{progress} > 0"))
            return editor.fix("Seed a resumed run from its progress", changes_draws=True)
    raise NoFixError("the seed and the restored step are not at hand in one place")


def _progress(run: Run, spot: Spot) -> str | None:
    """The code for a restored counter, the finest first."""
    for counter in sorted(restored_counters(run), key=lambda counter: -len(counter.loop.outer)):
        if code := cell_expression(run, counter.cell, spot):
            return code
        if counter.cell is None and spot.place is counter.loop.place and (start := range_start(counter.loop)):
            return start
    return None
