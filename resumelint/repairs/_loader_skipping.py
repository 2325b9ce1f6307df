"""Finding the place in the data again by passing over the batches that the restored step says are done.

It needs no library and no new entry, so it serves older checkpoints, any number of workers, and each rank in its share.
"""

import libcst as cst

from resumelint.edits.editor import Editor
from resumelint.repairs._epochs import first_epoch, reenters_epoch
from resumelint.repairs._loaders import comes_back, has_length, is_stream, manager_of, shared_by_lightning
from resumelint.repairs._naming import cell_expression, code_for
from resumelint.repairs._needs import Needs
from resumelint.repairs._passing import Courier
from resumelint.repairs._sites import Spot, range_start
from resumelint.repairs._syntax import is_measured, mentions
from resumelint.run.arithmetic import sums
from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.pipelines import has_unknown_order
from resumelint.run.run import Run
from resumelint.run.units import Unit, Units
from resumelint.trace.events import Kind, Loop
from resumelint.trace.values import Const, Term, Value, constant, descendants

_SKIP = "accelerate.skip_first_batches"


def repeats_its_order(run: Run, loader: Loader) -> bool:
    """A resumed epoch has the batches of the interrupted one, in their order."""
    if has_unknown_order(run, loader):
        return False
    given = [each for slot in ("sampler", "batch_sampler") for each in run.timeline.values(loader.state.argument(slot))]
    in_sight = all(isinstance(each, Const) or each in run.states for each in given)
    is_plain = all(sampler.has("ordered-by-epoch") or not sampler.defines("__iter__") for _, sampler in loader.samplers)
    own = [shuffle for shuffle in loader.shuffles if shuffle.sampler or not _is_always_shared(run, loader)]
    is_seeded = all(loader.seeded_each_epoch(shuffle.generator) for shuffle in own)
    streams_draw = is_stream(loader) and any("data" in draw.modes for draw in run.timeline.events(Kind.DRAW))
    return loader.state.arguments_known and in_sight and is_plain and is_seeded and not streams_draw


def _is_always_shared(run: Run, loader: Loader) -> bool:
    """Fabric is sure to have several devices, and so puts in a sampler that is ordered by the epoch."""
    if not loader.prepared or not shared_by_lightning(run, loader):
        return False
    devices = constant(manager_of(loader).given.get("devices"))
    return isinstance(devices, int) and devices > 1


def skip_to_position(run: Run, editor: Editor, loader: Loader) -> bool:
    """Skip the batches that are done, if a restored count tells how many. Edits nothing if none does."""
    epochs = loader.epoch_loop
    if len({each.taken.place.node for each in loader.passes}) != 1 or (batches := loader.passes[0].own) is None:
        return False
    before, inside = (Spot.before(loop) for loop in (epochs or batches, batches))
    site, inner = inside.within(before.place.frame), editor.find(batches.place.location, cst.For)
    data, view = code_for(run, loader.state.value, inside), editor.view(inner)
    uses = [node for node in mentions(view, data, inner.iter) if not is_measured(view, node)] if data else []
    if site is None or len(uses) != 1 or any(each.kind in ("cycle", "chain") for each in loader.passes[0].views):
        return False
    amount = _remainder(run, loader, before) or _since_epoch_began(run, editor, loader, before)
    if amount is None:
        return False
    outer = editor.statement(before.place.head)
    done = editor.fresh_name("resume_step", outer)
    editor.insert_before(outer, f"{done} = {amount}")
    courier = Courier.of_variable(editor, done, site.place.frame, "0", "int")
    count, first = courier.bring(inside).code, epochs and range_start(epochs)
    test = count
    if loader.manager_has("rebuilds-loaders") and first and site is inside and isinstance(outer, cst.For):
        test = f"{editor.code(outer.target)} == {first} and {count}"
    elif epochs:
        editor.insert_after(site.place.head, f"{done} = 0")
    _skip(run, editor, loader, uses[0], count, test)
    return True


def _skip(run: Run, editor: Editor, loader: Loader, use: cst.BaseExpression, count: str, test: str) -> None:
    whole = editor.code(use)
    if not loader.manager_has("rebuilds-loaders"):
        editor.embed(use, f"{editor.name_for('itertools.islice', use)}($, {count}, None)")
        return
    manager = code_for(run, manager_of(loader), loader.passes[0].taken)
    # Only a resume into the saved epoch can find every batch done.
    if reenters_epoch(run, loader) and Needs(run, editor).release_has("empty-loader-yields-none") is not False:
        rest = f"{editor.name_for('itertools.islice', use)}({whole}, {count}, None)"
    else:
        skip = f"{manager}.skip_first_batches" if manager else editor.name_for(_SKIP, use)
        rest = f"{skip}({whole}, {count})"
    active = editor.fresh_name("active_dataloader", use)
    editor.insert_before(use, f"{active} = {whole}\nif {test}:\n    {active} = {rest}")
    editor.replace(use, active)


def _remainder(run: Run, loader: Loader, spot: Spot) -> str | None:
    """`step % per_epoch`, in batches, where the first epoch is `step // per_epoch`."""
    turn = loader.epoch_loop.turn if loader.epoch_loop else None
    firsts = run.timeline.values(turn.first if turn else None, run.resuming)
    starts = [value for value in firsts if not isinstance(value, Const)]
    if len(starts) != 1 or not isinstance(start := starts[0], Term) or start.op != "//":
        return None
    step, per_epoch = start.args
    counter = next((each for each in run.counters if each.cell and each.is_like_start(step)), None)
    if counter is None or counter.cell is None or (factor := _factor(run, loader, counter, spot)) is None:
        return None
    divisions = (part for part in descendants(per_epoch) if isinstance(part, Term) and part.op in ("/", "//"))
    is_in_updates = any(loader.is_length(part.args[0]) and part.args[1] is _accumulation(loader) for part in divisions)
    if not (is_in_updates if factor else loader.is_length(per_epoch)):
        return None
    steps, data = cell_expression(run, counter.cell, spot), code_for(run, loader.state.value, spot)
    length = code_for(run, per_epoch, spot) or (f"len({data})" if data and not factor else None)
    return f"{steps} % {length}{f' * {factor}' if factor else ''}" if steps and length else None


def _since_epoch_began(run: Run, editor: Editor, loader: Loader, spot: Spot) -> str | None:
    """`step - first_epoch * len(loader)`, where the resume goes back into the saved epoch or no epoch is counted."""
    epochs = loader.epoch_loop
    counter = next((each for each in run.counters if _counts_whole_passes(run, loader, each)), None)
    steps = counter and cell_expression(run, counter.cell, spot)
    if not counter or not steps or (factor := _factor(run, loader, counter, spot)) is None:
        return None
    times = f" * {factor}" if factor else ""
    if epochs is None or not loader.repeats:
        return None if loader.repeats else steps + times
    data, finished = code_for(run, loader.state.value, spot), _finished_epochs(run, loader, epochs, spot)
    is_uncounted = not any(each.loop is epochs for each in run.counters)
    if not data or not (finished or is_uncounted) or (is_stream(loader) and not has_length(run, loader)):
        return None
    if not has_length(run, loader):
        editor.doubt(f"it takes `len({data})`, and a stream has no length")
    length = f"len({data})"
    if factor:
        length = f"{editor.name_for('math', spot.place.head)}.ceil({length} / {factor})"
    # `max`, as a resume with fewer ranks or smaller batches has longer epochs.
    return f"max({steps} - {finished} * {length}, 0){times}" if finished else f"{steps} % {length}{times}"


def _finished_epochs(run: Run, loader: Loader, epochs: Loop, spot: Spot) -> str | None:
    counter = first_epoch(run, loader)
    if counter is None or not reenters_epoch(run, loader):
        return None
    found = cell_expression(run, counter.cell, spot) if counter.cell else code_for(run, counter.initial, spot)
    code = range_start(epochs) or found
    bases = {start.offset for _, start in sums(run.timeline, counter.initial) if not start.terms} or {0}
    return None if not code else code if bases == {0} else f"({code} - 1)" if bases == {1} else None


def _counts_whole_passes(run: Run, loader: Loader, counter: Counter) -> bool:
    """It counts from 0 through passes that nothing cuts short but the end of training, and is restored as it was."""
    taken = loader.passes[0].taken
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


def _factor(run: Run, loader: Loader, counter: Counter, spot: Spot) -> str | None:
    """Code for the number of batches that the counter counts as one: nothing for 1, None if it is not known."""
    units = Units(run, loader)
    unit = units.of_counter(counter)
    if unit is Unit.BATCHES or (unit is Unit.UPDATES and not units.factors):
        return ""
    manager = loader.prepared and code_for(run, loader.prepared.value, spot)
    is_the_managers = unit is Unit.UPDATES and units.factors == [_accumulation(loader)]
    return f"{manager}.gradient_accumulation_steps" if manager and is_the_managers else None
