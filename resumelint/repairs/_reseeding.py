"""Seeding a generator anew for each turn between checkpoints, where its state cannot be saved for every process."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind, Loop
from resumelint.analysis.values import GlobalRng
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._passing import Spot, cell_finder, value_finder

_STRIDE = "100_003"
"""Seeds of processes differ by their rank, so a stride of 1 would give one process another's earlier numbers."""


def seed_each_turn(run: Run, thing: Thing, editor: Editor) -> Fix | None:
    """For torch's generators, which know their seed. None unless every checkpoint falls between turns of the loop."""
    loop, scene = run.loop, run.scene
    here = Spot(loop.place, loop.start, loop.guard)
    number = _turn_number(run, loop, here)
    if (
        number is None
        or not _saves_between_turns(run, thing)
        or any(map(run.inside, scene.about(thing.value, Kind.SEED)))
    ):
        return None
    statement = editor.statement(loop.place.head)
    if thing.value is scene.vm.rng("torch"):
        owner = editor.name_for("torch", statement)
    elif isinstance(thing.value, GlobalRng) or not (thing.model and thing.model.name.endswith("torch.Generator")):
        return None
    elif (found := value_finder(run, thing.value)(here)) and not found.optional and not found.others:
        owner = found.code
    else:
        raise NoFixError("the generator is not at hand in the loop")
    base = editor.fresh_name("base_seed", statement)
    editor.insert_before(statement, f"{base} = {owner}.initial_seed()")
    editor.insert_at_start(statement, f"{owner}.manual_seed({base} + {_STRIDE} * ({number} + 1))")
    return editor.fix("Seed each turn from the progress, in each process", "safe", changes_draws=True)


def _turn_number(run: Run, loop: Loop, here: Spot) -> str | None:
    """The code for a restored number that goes up by one with each turn."""
    node = loop.place.node
    for counter in run.counters:
        if counter.role != "counter" or counter.loop is not loop or not counter.restored:
            continue
        if counter.cell is None and isinstance(node, cst.For) and isinstance(node.target, cst.Name):
            return node.target.value
        is_steady = len(counter.changes) == 1 and not run.scene.depends(
            counter.changes[0].guard, run.scene.varies, loop.guard
        )
        if counter.cell and is_steady and (found := cell_finder(run, counter.cell)(here)):
            return found.code
    return None


def _saves_between_turns(run: Run, thing: Thing) -> bool:
    """No checkpoint falls inside a turn's training, or inside a pass whose order the generator decides."""
    saves = [save for save in run.resume_saves if run.inside(save)]
    shuffles = any(each.generator is thing.value and feed.mid_saves for feed in run.feeds for each in feed.shuffles)
    inner = any(loop is not run.loop and run.trains_in(loop) for save in saves for loop in save.loops)
    return bool(saves) and not shuffles and not inner
