"""Tells a loader, sampler or stream its epoch as each turn of the epoch loop begins."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._naming import cell_expression, name_of, nearest
from resumelint.repairs._sites import Spot, site_in, statement_at
from resumelint.repairs._syntax import assigned_to, hoist, is_reference
from resumelint.run.arithmetic import sums
from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind, Loop
from resumelint.trace.values import Const, Value, View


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
    for counter in restored_counters(run, loop):
        code = len(counter.changes) == 1 and cell_expression(run, counter.cell, Spot.before(loop))
        if code and run.timeline.follows(loader.guard, counter.changes[0].guard):
            return code, counter.initial
    raise NoFixError("no restored epoch number is at hand")


def first_epoch(run: Run, loader: Loader) -> Counter | None:
    """The restored counter of the epoch loop."""
    counters = restored_counters(run, loader.epoch_loop) if loader.epoch_loop else []
    return min(counters, key=lambda each: each.cell is not None, default=None)


def reenters_epoch(run: Run, loader: Loader) -> bool:
    """A resume from a checkpoint inside an epoch starts with the number of that same epoch."""
    counter, fits = first_epoch(run, loader), []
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


def epoch_at(run: Run, loader: Loader, editor: Editor, event: Event) -> str:
    """The same number, at a place inside the epoch loop."""
    loop, place = epoch_loop(loader), event.place
    code, _ = epoch_number(run, loader, editor)
    if place.frame is loop.place.frame:
        return code
    here = Spot(place, event.time, loader.guard)
    if passed := loop.turn and run.restores_into(loop.turn.first) and name_of(run, loop.turn, here):
        return passed
    if code.startswith("self.") and place.frame.receiver is loop.place.frame.receiver:
        return code
    raise NoFixError("the epoch number does not reach this function")


def begin_epochs_with(editor: Editor, loader: Loader, code: str) -> None:
    editor.insert_at_start(statement_at(editor, epoch_loop(loader).place), code)


def prepared_loader(run: Run, loader: Loader) -> str:
    """Code, as an epoch begins, for the loader that a library prepared; or for whichever of several it is."""
    found = nearest(run, loader.state.value, epoch_start(loader))
    if found is None or found.optional or not all(run.timeline.about(other, Kind.PREPARE) for other in found.others):
        raise NoFixError("the prepared loader is not at hand in the epoch loop")
    return found.code


def is_always_used(run: Run, editor: Editor, loader: Loader, sampler: State) -> bool:
    """No setting gives the loop another sampler. The run's conditions cannot tell, as it may be one call of many."""
    loop = epoch_loop(loader)
    is_run_again = any(each is not loop and each.place.node is loop.place.node for each in run.timeline.trace.loops)
    if sampler.built is None or is_run_again:
        return False
    for site in sampler.built.callers():
        view, shared = editor.view(site.head), site_in(site.frame, loop.place)
        common = set(view.ancestors(statement_at(editor, shared))) if shared else set()
        outer = (node for node in view.ancestors(editor.find(site.head, cst.CSTNode)) if node not in common)
        if any(isinstance(node, cst.If | cst.IfExp | cst.Try | cst.Match) for node in outer):
            return False
        if shared:
            break
    uses = run.logic.any(guard for guard, each in loader.samplers + loader.datasets if each is sampler)
    return run.timeline.follows(loader.guard, uses)


def starts_at_zero(run: Run, first: Value) -> bool:
    """A first run counts its epochs from 0, as far as the script says."""
    return all(each == 0 for each in fresh_values(run, first))


def fresh_values(run: Run, number: Value | None) -> set[object]:
    """The constants that it may be, which stand for a run that has restored nothing."""
    return {value.value for value in run.timeline.values(number) if isinstance(value, Const)}


def is_cut_short(run: Run, loader: Loader) -> bool:
    """A pass may be left before the loader runs out."""
    jumps = (jump for jump in run.events(Kind.JUMP) if jump.name != "continue" and jump.loops[-1] in loader.spans)
    return any(jump.name == "break" or jump.place.frame is jump.loops[-1].place.frame for jump in jumps)


def restored_counters(run: Run, loop: Loop | None = None) -> list[Counter]:
    """Those that a resume takes up again; only those that advance in the loop's own turns, if one is given."""
    return [each for each in run.counters if each.role == "counter" and each.restored and loop in (None, each.loop)]


def epoch_start(loader: Loader) -> Spot:
    return Spot.before(epoch_loop(loader))


def skipping_copies(loader: Loader) -> list[View]:
    return [skip.view for skip in loader.skips if skip.view and not skip.view.eager]


def tell_copies(run: Run, editor: Editor, loader: Loader) -> None:
    """A loader that skips has an epoch of its own: that of the moment when it is made, or on some releases 0."""
    loop, copies = epoch_loop(loader), skipping_copies(loader)
    for copy in {copy.made.place.node: copy for copy in copies if not loader.epoch_settings(copy)}.values():
        if loop not in copy.made.loops:
            found = nearest(run, copy, Spot.before(loop))
            if found is None or found.optional or found.others != (loader.state.value,):
                raise NoFixError(f"the copy of `{loader.state.name}` that skips is made before its epoch is set")
            begin_epochs_with(editor, loader, f"{found.code}.set_epoch({epoch_number(run, loader, editor)[0]})")
        elif run.affected("skip-resets-epoch").affected is not False:
            _set_on_copy(run, editor, loader, copy)


def _set_on_copy(run: Run, editor: Editor, loader: Loader, copy: View) -> None:
    made = copy.made
    epoch = epoch_at(run, loader, editor, made)
    node: cst.BaseExpression = editor.find(made.place.location, cst.Call)
    if isinstance(choice := editor.view(node).parent(node), cst.IfExp):
        node = choice
    if target := assigned_to(editor, node):
        editor.insert_after(node, f"{editor.code(target)}.set_epoch({epoch})")
    else:
        name = hoist(editor, node, "active_loader")
        editor.insert_before(node, f"{name}.set_epoch({epoch})")
