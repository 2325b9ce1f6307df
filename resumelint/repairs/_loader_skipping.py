"""Finding the place in the data again by passing over the batches that the restored step says are done.

It needs no library and no new entry, so it serves older checkpoints, any number of workers, and each rank in its share.
"""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.arithmetic import sums
from resumelint.analysis.facts.counters import Counter
from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.facts.units import BATCHES, UPDATES, Units
from resumelint.analysis.trace import Kind, Loop
from resumelint.analysis.values import Const, Term, Value, constant, descendants
from resumelint.codemods.editor import Editor
from resumelint.repairs._epochs import first_epoch, reenters_epoch
from resumelint.repairs._loader_state import shared_by_lightning
from resumelint.repairs._needs import Needs
from resumelint.repairs._passing import Courier, Spot, cell_finder, range_start, value_finder
from resumelint.repairs._positions import comes_back, has_length, is_stream
from resumelint.repairs._prepared import manager_of
from resumelint.repairs._reach import Reference

_SKIP = "accelerate.skip_first_batches"


def repeats_its_order(feed: Feed) -> bool:
    """A resumed epoch has the batches of the interrupted one, in their order."""
    run, loader = feed.run, feed.loader
    given = [each for slot in ("sampler", "batch_sampler") for each in run.scene.values(loader.argument(slot))]
    in_sight = all(isinstance(each, Const) or each in run.things for each in given)
    is_plain = all(sampler.has("ordered-by-epoch") or not sampler.defines("__iter__") for _, sampler in feed.samplers)
    own = [shuffle for shuffle in feed.shuffles if shuffle.sampler or not _is_always_shared(feed)]
    is_seeded = all(feed.seeded_each_epoch(shuffle.generator) for shuffle in own)
    streams_draw = is_stream(feed) and any("data" in draw.modes for draw in run.scene.events(Kind.DRAW))
    return loader.arguments_known and in_sight and is_plain and is_seeded and not streams_draw


def _is_always_shared(feed: Feed) -> bool:
    """Fabric is sure to have several devices, and so puts in a sampler that is ordered by the epoch."""
    if not feed.prepared or not shared_by_lightning(feed):
        return False
    devices = constant(manager_of(feed).given.get("devices"))
    return isinstance(devices, int) and devices > 1


def skip_to_position(editor: Editor, feed: Feed) -> bool:
    """Skip the batches that are done, if a restored count tells how many. Edits nothing if none does."""
    run, epochs = feed.run, feed.epoch_loop
    if len({each.taken.place.node for each in feed.passes}) != 1 or (batches := feed.passes[0].own) is None:
        return False
    before, inside = (Spot(loop.place, loop.start, loop.guard) for loop in (epochs or batches, batches))
    site, inner = inside.within(before.place.frame), editor.find(batches.place.location, cst.For)
    loader, view = value_finder(run, feed.loader.value)(inside), editor.view(inner)
    names = view.walk(inner.iter, (cst.Name, cst.Attribute))
    uses = [node for node in names if loader and view.code(node) == loader.code and not _is_measured(editor, node)]
    if site is None or len(uses) != 1 or any(each.kind in ("cycle", "chain") for each in feed.passes[0].views):
        return False
    amount = _remainder(feed, before) or _since_epoch_began(editor, feed, before)
    if amount is None:
        return False
    outer = editor.statement(before.place.head)
    done = editor.fresh_name("resume_step", outer)
    editor.insert_before(outer, f"{done} = {amount}")
    courier = Courier(editor, lambda at: Reference(done) if at.place.frame is site.place.frame else None, "0", "int")
    count, first = courier.bring(inside).code, epochs and range_start(epochs)
    test = count
    if feed.manager_has("rebuilds-loaders") and first and site is inside and isinstance(outer, cst.For):
        test = f"{editor.code(outer.target)} == {first} and {count}"
    elif epochs:
        editor.insert_after(site.place.head, f"{done} = 0")
    _skip(editor, feed, uses[0], count, test)
    return True


def _skip(editor: Editor, feed: Feed, loader: cst.BaseExpression, count: str, test: str) -> None:
    whole = editor.code(loader)
    if not feed.manager_has("rebuilds-loaders"):
        editor.embed(loader, f"{editor.name_for('itertools.islice', loader)}($, {count}, None)")
        return
    assert feed.prepared is not None and feed.prepared.value is not None
    manager = value_finder(feed.run, feed.prepared.value)(Spot.of(feed.passes[0].taken))
    # Only a resume into the saved epoch can find every batch done.
    if reenters_epoch(feed) and Needs(feed.run, editor).release_has("empty-loader-yields-none") is not False:
        rest = f"{editor.name_for('itertools.islice', loader)}({whole}, {count}, None)"
    else:
        skip = f"{manager.code}.skip_first_batches" if manager else editor.name_for(_SKIP, loader)
        rest = f"{skip}({whole}, {count})"
    active = editor.fresh_name("active_dataloader", loader)
    editor.insert_before(loader, f"{active} = {whole}\nif {test}:\n    {active} = {rest}")
    editor.replace(loader, active)


def _is_measured(editor: Editor, node: cst.CSTNode) -> bool:
    call = editor.view(node).enclosing(node, cst.Call)
    return call is not None and editor.code(call.func) == "len"


def _remainder(feed: Feed, spot: Spot) -> str | None:
    """`step % per_epoch`, in batches, where the first epoch is `step // per_epoch`."""
    run, turn = feed.run, feed.epoch_loop.turn if feed.epoch_loop else None
    starts = [
        value for value in run.scene.values(turn.first if turn else None, run.resuming) if not isinstance(value, Const)
    ]
    if len(starts) != 1 or not isinstance(start := starts[0], Term) or start.op != "//":
        return None
    step, per_epoch = start.args
    counter = next((each for each in run.counters if each.cell and each.is_like_start(step)), None)
    if counter is None or counter.cell is None or (factor := _factor(feed, counter, spot)) is None:
        return None
    divisions = (part for part in descendants(per_epoch) if isinstance(part, Term) and part.op in ("/", "//"))
    is_in_updates = any(feed.is_length(part.args[0]) and part.args[1] is _accumulation(feed) for part in divisions)
    if not (is_in_updates if factor else feed.is_length(per_epoch)):
        return None
    steps, divisor = cell_finder(run, counter.cell)(spot), value_finder(run, per_epoch)(spot)
    loader = value_finder(run, feed.loader.value)(spot)
    length = divisor.code if divisor else f"len({loader.code})" if loader and not factor else None
    return f"{steps.code} % {length}{f' * {factor}' if factor else ''}" if steps and length else None


def _since_epoch_began(editor: Editor, feed: Feed, spot: Spot) -> str | None:
    """`step - first_epoch * len(loader)`, where the resume goes back into the saved epoch or no epoch is counted."""
    run, epochs = feed.run, feed.epoch_loop
    counter = next((each for each in run.counters if _counts_whole_passes(feed, each)), None)
    steps = counter and counter.cell and cell_finder(run, counter.cell)(spot)
    if not counter or not steps or (factor := _factor(feed, counter, spot)) is None:
        return None
    times = f" * {factor}" if factor else ""
    if epochs is None or not feed.repeats:
        return None if feed.repeats else steps.code + times
    loader, finished = value_finder(run, feed.loader.value)(spot), _finished_epochs(feed, epochs, spot)
    is_uncounted = not any(each.loop is epochs for each in run.counters)
    if not loader or not (finished or is_uncounted) or (is_stream(feed) and not has_length(run, feed)):
        return None
    if not has_length(run, feed):
        editor.doubt(f"it takes `len({loader.code})`, and a stream has no length")
    length = f"len({loader.code})"
    if factor:
        length = f"{editor.name_for('math', spot.place.head)}.ceil({length} / {factor})"
    # `max`, as a resume with fewer ranks or smaller batches has longer epochs.
    return f"max({steps.code} - {finished} * {length}, 0){times}" if finished else f"{steps.code} % {length}{times}"


def _finished_epochs(feed: Feed, epochs: Loop, spot: Spot) -> str | None:
    run, counter = feed.run, first_epoch(feed)
    if counter is None or not reenters_epoch(feed):
        return None
    found = (cell_finder(run, counter.cell) if counter.cell else value_finder(run, counter.initial))(spot)
    code = range_start(epochs) or (found and found.code)
    bases = {start.offset for _, start in sums(run.scene, counter.initial) if not start.terms} or {0}
    return None if not code else code if bases == {0} else f"({code} - 1)" if bases == {1} else None


def _counts_whole_passes(feed: Feed, counter: Counter) -> bool:
    """It counts from 0 through passes that nothing cuts short but the end of training, and is restored as it was."""
    run, taken = feed.run, feed.passes[0].taken
    if not comes_back(run, feed, feed.passes[0], counter) or any(view.stop for view in feed.passes[0].views):
        return False
    [change] = counter.changes
    counts = {*counter.symbols, *run.scene.values(change.value)}
    steps_by_one = all(total.offset == 1 and total.single for _, total in sums(run.scene, change.value))
    tests = [atom.term for atom in run.scene.tests(change.guard, taken.guard)]
    for jump in run.events(Kind.JUMP):
        if jump.name != "continue" and jump.loops[-1] in feed.spans and jump.place.frame is taken.place.frame:
            tests += [atom.term for atom in run.scene.tests(jump.guard, taken.guard)]
    varying = [arg for test in tests for arg in test.args if run.scene.varies(arg)]
    ends_by_count = all(counts.issuperset(run.scene.values(arg)) for arg in varying)
    return steps_by_one and ends_by_count


def _accumulation(feed: Feed) -> Value | None:
    return (feed.prepared.given or {}).get("accumulation") if feed.prepared else None


def _factor(feed: Feed, counter: Counter, spot: Spot) -> str | None:
    """Code for the number of batches that the counter counts as one: nothing for 1, None if it is not known."""
    units = Units(feed.run, feed)
    unit = units.of_counter(counter)
    if unit == BATCHES or (unit == UPDATES and not units.factors):
        return ""
    manager = feed.prepared and feed.prepared.value and value_finder(feed.run, feed.prepared.value)(spot)
    is_the_managers = unit == UPDATES and units.factors == [_accumulation(feed)]
    return f"{manager.code}.gradient_accumulation_steps" if manager and is_the_managers else None
