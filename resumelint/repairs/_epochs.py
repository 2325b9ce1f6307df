"""Tells a loader, sampler or stream its epoch as each turn of the epoch loop begins."""

from __future__ import annotations

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._reach import cell_expression
from resumelint.repairs._sites import is_reference, name_of, nearest, site_in, statement_at
from resumelint.run.arithmetic import sums
from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind, Loop, Place
from resumelint.trace.values import Const, Value


def epoch_loop(loader: Loader) -> Loop:
    if loader.epoch_loop is None:
        raise NoFixError("no loop counts the epochs")
    return loader.epoch_loop


def epoch_number(run: Run, loader: Loader, editor: Editor) -> tuple[str, Value]:
    """Code for an epoch number that survives a resume, as a turn of the epoch loop begins; and its first value."""
    loop = epoch_loop(loader)
    node = statement_at(editor, loop.place)
    name = editor.code(node.target) if isinstance(node, cst.For) and is_reference(node.target) else "_"
    if loop.turn and run.restores_into(loop.turn.first) and not name.startswith("_"):
        return name, loop.turn.first
    for counter in run.counters:
        if counter.role != "counter" or counter.loop is not loop or len(counter.changes) != 1 or not counter.restored:
            continue
        code = counter.cell and cell_expression(run, counter.cell, loop.place, loop.start, loop.guard)
        if code and run.timeline.follows(loader.guard, counter.changes[0].guard):
            return code, counter.initial
    raise NoFixError("no restored epoch number is at hand")


def first_epoch(loader: Loader) -> Counter | None:
    """The restored counter of the epoch loop."""
    counters = (each for each in loader.run.counters if each.loop is loader.epoch_loop and each.role == "counter")
    return min((each for each in counters if each.restored), key=lambda each: each.cell is not None, default=None)


def reenters_epoch(loader: Loader) -> bool:
    """A resume from a checkpoint inside an epoch starts with the number of that same epoch."""
    run, counter, fits = loader.run, first_epoch(loader), []
    if counter is None or any(change.time < loader.passes[0].taken.time for change in counter.changes):
        return False
    for start in (total for _, total in sums(run.timeline, counter.initial, run.resuming) if total.terms):
        origin = run.checkpoints.origin(start.single) if start.single else None
        if origin is None:
            return False
        entries = [entry for save, entry in run.checkpoints.written(origin) if loader.is_mid_epoch(save)]
        saved = [total for entry in entries for _, total in sums(run.timeline, entry.value, entry.guard)]
        fits += [total.single in counter.symbols and total.offset + start.offset == 0 for total in saved]
    return bool(fits) and all(fits)


def epoch_at(run: Run, loader: Loader, editor: Editor, place: Place, time: int) -> str:
    """The same number, at a place inside the epoch loop."""
    loop = epoch_loop(loader)
    code, _ = epoch_number(run, loader, editor)
    if place.frame is loop.place.frame:
        return code
    passed = loop.turn and run.restores_into(loop.turn.first) and name_of(run, loop.turn, place, time, loader.guard)
    if passed:
        return passed
    if code.startswith("self.") and place.frame.receiver is loop.place.frame.receiver:
        return code
    raise NoFixError("the epoch number does not reach this function")


def begin_epochs_with(editor: Editor, loader: Loader, code: str) -> None:
    editor.insert_at_start(statement_at(editor, epoch_loop(loader).place), code)


def prepared_loader(run: Run, loader: Loader) -> str:
    """Code, as an epoch begins, for the loader that a library prepared; or for whichever of several it is."""
    loop = epoch_loop(loader)
    found = nearest(run, loader.state.value, loop.place, loop.start, loop.guard)
    if found is None or found.optional or not all(run.timeline.about(other, Kind.PREPARE) for other in found.others):
        raise NoFixError("the prepared loader is not at hand in the epoch loop")
    return found.code


def is_always_used(run: Run, editor: Editor, loader: Loader, sampler: State) -> bool:
    """No setting gives the loop another sampler. The run's conditions cannot tell, as it may be one call of many."""
    loop = epoch_loop(loader)
    if sampler.built is None or any(
        each is not loop and each.place.node is loop.place.node for each in run.timeline.trace.loops
    ):
        return False
    for site in sampler.built.callers():
        view, shared = editor.view(site.head), site_in(site.frame, loop.place)
        common = set(view.ancestors(statement_at(editor, shared))) if shared else set()
        outer = (node for node in view.ancestors(editor.find(site.head, cst.CSTNode)) if node not in common)
        if any(isinstance(node, cst.If | cst.IfExp | cst.Try | cst.Match) for node in outer):
            return False
        if shared:
            break
    return run.timeline.follows(
        loader.guard, run.logic.any(guard for guard, each in loader.samplers + loader.datasets if each is sampler)
    )


def starts_at_zero(run: Run, first: Value) -> bool:
    """A first run counts its epochs from 0, as far as the script says."""
    return all(value.value == 0 for value in run.timeline.values(first) if isinstance(value, Const))


def is_cut_short(run: Run, loader: Loader) -> bool:
    """A pass may be left before the loader runs out."""
    return any(
        jump.name != "continue" and jump.loops[-1] in loader.spans and _leaves(jump.place, jump.name, jump.loops[-1])
        for jump in run.events(Kind.JUMP)
    )


def _leaves(place: Place, jump: str, loop: Loop) -> bool:
    return jump == "break" or place.frame is loop.place.frame
