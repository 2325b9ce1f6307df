"""Finding the place in the data again by passing over the batches that the restored step says are done.

It needs no library and no new entry, so it serves older checkpoints, any number of workers, and each rank in its share.
"""

from __future__ import annotations

import libcst as cst

from resumelint.edits.editor import Editor
from resumelint.repairs._epochs import first_epoch, reenters_epoch
from resumelint.repairs._loader_state import shared_by_lightning
from resumelint.repairs._needs import Needs
from resumelint.repairs._passing import Courier, Spot, cell_finder, range_start, value_finder
from resumelint.repairs._positions import comes_back, has_length, is_stream
from resumelint.repairs._prepared import manager_of
from resumelint.repairs._reach import Reference
from resumelint.run.arithmetic import sums
from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.units import BATCHES, UPDATES, Units
from resumelint.trace.events import Kind, Loop
from resumelint.trace.values import Const, Term, Value, constant, descendants

_SKIP = "accelerate.skip_first_batches"


def repeats_its_order(loader: Loader) -> bool:
    """A resumed epoch has the batches of the interrupted one, in their order."""
    run, loader_state = loader.run, loader.state
    given = [each for slot in ("sampler", "batch_sampler") for each in run.timeline.values(loader_state.argument(slot))]
    in_sight = all(isinstance(each, Const) or each in run.states for each in given)
    is_plain = all(sampler.has("ordered-by-epoch") or not sampler.defines("__iter__") for _, sampler in loader.samplers)
    own = [shuffle for shuffle in loader.shuffles if shuffle.sampler or not _is_always_shared(loader)]
    is_seeded = all(loader.seeded_each_epoch(shuffle.generator) for shuffle in own)
    streams_draw = is_stream(loader) and any("data" in draw.modes for draw in run.timeline.events(Kind.DRAW))
    return loader_state.arguments_known and in_sight and is_plain and is_seeded and not streams_draw


def _is_always_shared(loader: Loader) -> bool:
    """Fabric is sure to have several devices, and so puts in a sampler that is ordered by the epoch."""
    if not loader.prepared or not shared_by_lightning(loader):
        return False
    devices = constant(manager_of(loader).given.get("devices"))
    return isinstance(devices, int) and devices > 1


def skip_to_position(editor: Editor, loader: Loader) -> bool:
    """Skip the batches that are done, if a restored count tells how many. Edits nothing if none does."""
    run, epochs = loader.run, loader.epoch_loop
    if len({each.taken.place.node for each in loader.passes}) != 1 or (batches := loader.passes[0].own) is None:
        return False
    before, inside = (Spot(loop.place, loop.start, loop.guard) for loop in (epochs or batches, batches))
    site, inner = inside.within(before.place.frame), editor.find(batches.place.location, cst.For)
    loader_state, view = value_finder(run, loader.state.value)(inside), editor.view(inner)
    names = view.walk(inner.iter, (cst.Name, cst.Attribute))
    uses = [
        node
        for node in names
        if loader_state and view.code(node) == loader_state.code and not _is_measured(editor, node)
    ]
    if site is None or len(uses) != 1 or any(each.kind in ("cycle", "chain") for each in loader.passes[0].views):
        return False
    amount = _remainder(loader, before) or _since_epoch_began(editor, loader, before)
    if amount is None:
        return False
    outer = editor.statement(before.place.head)
    done = editor.fresh_name("resume_step", outer)
    editor.insert_before(outer, f"{done} = {amount}")
    courier = Courier(editor, lambda at: Reference(done) if at.place.frame is site.place.frame else None, "0", "int")
    count, first = courier.bring(inside).code, epochs and range_start(epochs)
    test = count
    if loader.manager_has("rebuilds-loaders") and first and site is inside and isinstance(outer, cst.For):
        test = f"{editor.code(outer.target)} == {first} and {count}"
    elif epochs:
        editor.insert_after(site.place.head, f"{done} = 0")
    _skip(editor, loader, uses[0], count, test)
    return True


def _skip(editor: Editor, loader: Loader, loader_state: cst.BaseExpression, count: str, test: str) -> None:
    whole = editor.code(loader_state)
    if not loader.manager_has("rebuilds-loaders"):
        editor.embed(loader_state, f"{editor.name_for('itertools.islice', loader_state)}($, {count}, None)")
        return
    assert loader.prepared is not None and loader.prepared.value is not None
    manager = value_finder(loader.run, loader.prepared.value)(Spot.of(loader.passes[0].taken))
    # Only a resume into the saved epoch can find every batch done.
    if reenters_epoch(loader) and Needs(loader.run, editor).release_has("empty-loader-yields-none") is not False:
        rest = f"{editor.name_for('itertools.islice', loader_state)}({whole}, {count}, None)"
    else:
        skip = f"{manager.code}.skip_first_batches" if manager else editor.name_for(_SKIP, loader_state)
        rest = f"{skip}({whole}, {count})"
    active = editor.fresh_name("active_dataloader", loader_state)
    editor.insert_before(loader_state, f"{active} = {whole}\nif {test}:\n    {active} = {rest}")
    editor.replace(loader_state, active)


def _is_measured(editor: Editor, node: cst.CSTNode) -> bool:
    call = editor.view(node).enclosing(node, cst.Call)
    return call is not None and editor.code(call.func) == "len"


def _remainder(loader: Loader, spot: Spot) -> str | None:
    """`step % per_epoch`, in batches, where the first epoch is `step // per_epoch`."""
    run, turn = loader.run, loader.epoch_loop.turn if loader.epoch_loop else None
    starts = [
        value
        for value in run.timeline.values(turn.first if turn else None, run.resuming)
        if not isinstance(value, Const)
    ]
    if len(starts) != 1 or not isinstance(start := starts[0], Term) or start.op != "//":
        return None
    step, per_epoch = start.args
    counter = next((each for each in run.counters if each.cell and each.is_like_start(step)), None)
    if counter is None or counter.cell is None or (factor := _factor(loader, counter, spot)) is None:
        return None
    divisions = (part for part in descendants(per_epoch) if isinstance(part, Term) and part.op in ("/", "//"))
    is_in_updates = any(loader.is_length(part.args[0]) and part.args[1] is _accumulation(loader) for part in divisions)
    if not (is_in_updates if factor else loader.is_length(per_epoch)):
        return None
    steps, divisor = cell_finder(run, counter.cell)(spot), value_finder(run, per_epoch)(spot)
    loader_state = value_finder(run, loader.state.value)(spot)
    length = divisor.code if divisor else f"len({loader_state.code})" if loader_state and not factor else None
    return f"{steps.code} % {length}{f' * {factor}' if factor else ''}" if steps and length else None


def _since_epoch_began(editor: Editor, loader: Loader, spot: Spot) -> str | None:
    """`step - first_epoch * len(loader)`, where the resume goes back into the saved epoch or no epoch is counted."""
    run, epochs = loader.run, loader.epoch_loop
    counter = next((each for each in run.counters if _counts_whole_passes(loader, each)), None)
    steps = counter and counter.cell and cell_finder(run, counter.cell)(spot)
    if not counter or not steps or (factor := _factor(loader, counter, spot)) is None:
        return None
    times = f" * {factor}" if factor else ""
    if epochs is None or not loader.repeats:
        return None if loader.repeats else steps.code + times
    loader_state, finished = value_finder(run, loader.state.value)(spot), _finished_epochs(loader, epochs, spot)
    is_uncounted = not any(each.loop is epochs for each in run.counters)
    if not loader_state or not (finished or is_uncounted) or (is_stream(loader) and not has_length(run, loader)):
        return None
    if not has_length(run, loader):
        editor.doubt(f"it takes `len({loader_state.code})`, and a stream has no length")
    length = f"len({loader_state.code})"
    if factor:
        length = f"{editor.name_for('math', spot.place.head)}.ceil({length} / {factor})"
    # `max`, as a resume with fewer ranks or smaller batches has longer epochs.
    return f"max({steps.code} - {finished} * {length}, 0){times}" if finished else f"{steps.code} % {length}{times}"


def _finished_epochs(loader: Loader, epochs: Loop, spot: Spot) -> str | None:
    run, counter = loader.run, first_epoch(loader)
    if counter is None or not reenters_epoch(loader):
        return None
    found = (cell_finder(run, counter.cell) if counter.cell else value_finder(run, counter.initial))(spot)
    code = range_start(epochs) or (found and found.code)
    bases = {start.offset for _, start in sums(run.timeline, counter.initial) if not start.terms} or {0}
    return None if not code else code if bases == {0} else f"({code} - 1)" if bases == {1} else None


def _counts_whole_passes(loader: Loader, counter: Counter) -> bool:
    """It counts from 0 through passes that nothing cuts short but the end of training, and is restored as it was."""
    run, taken = loader.run, loader.passes[0].taken
    if not comes_back(run, loader, loader.passes[0], counter) or any(view.stop for view in loader.passes[0].views):
        return False
    [change] = counter.changes
    counts = {*counter.symbols, *run.timeline.values(change.value)}
    steps_by_one = all(total.offset == 1 and total.single for _, total in sums(run.timeline, change.value))
    tests = [atom.term for atom in run.timeline.tests(change.guard, taken.guard)]
    for jump in run.events(Kind.JUMP):
        if jump.name != "continue" and jump.loops[-1] in loader.spans and jump.place.frame is taken.place.frame:
            tests += [atom.term for atom in run.timeline.tests(jump.guard, taken.guard)]
    varying = [arg for test in tests for arg in test.args if run.timeline.varies(arg)]
    ends_by_count = all(counts.issuperset(run.timeline.values(arg)) for arg in varying)
    return steps_by_one and ends_by_count


def _accumulation(loader: Loader) -> Value | None:
    return (loader.prepared.given or {}).get("accumulation") if loader.prepared else None


def _factor(loader: Loader, counter: Counter, spot: Spot) -> str | None:
    """Code for the number of batches that the counter counts as one: nothing for 1, None if it is not known."""
    units = Units(loader.run, loader)
    unit = units.of_counter(counter)
    if unit == BATCHES or (unit == UPDATES and not units.factors):
        return ""
    manager = loader.prepared and loader.prepared.value and value_finder(loader.run, loader.prepared.value)(spot)
    is_the_managers = unit == UPDATES and units.factors == [_accumulation(loader)]
    return f"{manager.code}.gradient_accumulation_steps" if manager and is_the_managers else None
