"""Giving a loader that accelerate has prepared its position back: by skipping to it, or by having it saved."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.counters import Counter
from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.facts.units import BATCHES, UPDATES, Units
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Const, Object, Term, Value, constant, descendants
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.repairs._passing import Spot, cell_finder, range_start, value_finder
from resumelint.repairs._reach import setting_code


def manager_of(feed: Feed) -> Object:
    manager = feed.prepared.value if feed.prepared else None
    if not isinstance(manager, Object):
        raise NoFixError("what prepared the loader is not in sight")
    return manager


def needs_seedable_sampler(feed: Feed) -> bool:
    """Only that sampler can draw the interrupted epoch's order again."""
    return bool(feed.shuffles) and not feed.run.scene.follows(feed.guard, feed.prepared_with("seedable"))


def turn_on(editor: Editor, feed: Feed, slots: list[str]) -> None:
    """Set flags of the manager's loader configuration."""
    manager = manager_of(feed)
    call, keyword = manager.built.place.location, manager.parameter("options")
    options, settings = manager.given.get(keyword), {manager.parameter(slot): "True" for slot in slots}
    if isinstance(options, Object) and options.model:
        built = options.built.place.location
        if "seedable" in slots and not editor.argument(built, "data_seed"):
            settings |= _data_seed(feed, options)
        for flag, value in settings.items():
            if (old := editor.argument(built, flag)) and editor.code(old.value) not in ("True", "False"):
                raise NoFixError("the script leaves this option to its user")
            editor.set_argument(built, flag, value)
    elif "**" not in manager.given and (options is None or constant(options, True) is None):
        settings |= _data_seed(feed, manager) if "seedable" in slots else {}
        name = editor.name_for("accelerate.DataLoaderConfiguration", call)
        editor.set_argument(call, keyword, f"{name}({', '.join(map('='.join, settings.items()))})")
    else:
        raise NoFixError("the loader configuration is not in sight")


def _data_seed(feed: Feed, owner: Object) -> dict[str, str]:
    """The seedable sampler orders the data by torch's seed, which has to be the same in every process and run."""
    run, scene = feed.run, feed.run.scene
    seeds = scene.about(scene.vm.rng("torch"), Kind.SEED)
    seeds = [seed for seed in seeds if feed.prepared and seed.time < feed.prepared.time]
    is_common = not any(scene.ranked(seed.value) or "device_specific" in seed.place.code for seed in seeds)
    if is_common and scene.follows(feed.guard, run.logic.any(seed.guard for seed in seeds)):
        return {}
    if run.versions.within("accelerate", "<1.1").affected:
        raise NoFixError("each process would shuffle the data in an order of its own")
    spot, given = Spot.of(owner.built), seeds[-1].value if seeds else None
    code = given and not scene.ranked(given) and setting_code(run, given, spot.place, spot.time, spot.guard)
    return {"data_seed": f"{code} or 0" if code else "0"}


def skip_to_position(editor: Editor, feed: Feed) -> bool:
    """Skip the batches that are done, if the script derives its first epoch from a step. Tells whether it does."""
    run, epochs = feed.run, feed.epoch_loop
    if epochs is None or epochs.turn is None or len(feed.passes) != 1 or (batches := feed.passes[0].own) is None:
        return False
    before, inside = (Spot(loop.place, loop.start, loop.guard) for loop in (epochs, batches))
    amount = _batches_done(feed, epochs.turn.first, before)
    manager, loader = (value_finder(run, each)(inside) for each in (manager_of(feed), feed.loader.value))
    first = range_start(epochs)
    if not (amount and manager and loader and first) or batches.place.frame is not epochs.place.frame:
        return False
    outer, inner = (editor.find(loop.place.location, cst.For) for loop in (epochs, batches))
    view = editor.view(inner)
    uses = [node for node in view.walk(inner.iter, (cst.Name, cst.Attribute)) if view.code(node) == loader.code]
    if len(uses) != 1 or not isinstance(outer.target, cst.Name):
        return False
    done, rest = editor.fresh_name("resume_step", outer), editor.fresh_name("active_dataloader", outer)
    editor.insert_before(outer, f"{done} = {amount}")
    editor.insert_before(
        inner,
        f"{rest} = {loader.code}\nif {outer.target.value} == {first} and {done}:\n"
        f"    {rest} = {manager.code}.skip_first_batches({loader.code}, {done})",
    )
    editor.replace(uses[0], rest)
    return True


def _batches_done(feed: Feed, first_epoch: Value, spot: Spot) -> str | None:
    """`step % per_epoch`, in batches, where the first epoch is `step // per_epoch`."""
    run = feed.run
    starts = [value for value in run.scene.values(first_epoch, run.resuming) if not isinstance(value, Const)]
    if len(starts) != 1 or not isinstance(start := starts[0], Term) or start.op != "//":
        return None
    step, per_epoch = start.args
    counter = next((each for each in run.counters if each.cell and each.is_like_start(step)), None)
    if counter is None or counter.cell is None or (factor := _factor(feed, counter, per_epoch, spot)) is None:
        return None
    steps, divisor = cell_finder(run, counter.cell)(spot), value_finder(run, per_epoch)(spot)
    loader = value_finder(run, feed.loader.value)(spot)
    length = divisor.code if divisor else f"len({loader.code})" if loader and feed.is_length(per_epoch) else None
    return f"{steps.code} % {length}{factor}" if steps and length else None


def _factor(feed: Feed, counter: Counter, per_epoch: Value, spot: Spot) -> str | None:
    """The code that turns the counter's unit into batches; None unless `per_epoch` is sure to have that unit."""
    units = Units(feed.run, feed)
    unit = units.of_counter(counter)
    if feed.is_length(per_epoch):
        return "" if unit == BATCHES or (unit == UPDATES and not units.factors) else None
    own = (feed.prepared.given or {}).get("accumulation") if feed.prepared else None
    divisions = (part for part in descendants(per_epoch) if isinstance(part, Term) and part.op in ("/", "//"))
    is_in_updates = any(feed.is_length(part.args[0]) and part.args[1] is own for part in divisions)
    manager = value_finder(feed.run, manager_of(feed))(spot)
    if unit == UPDATES and is_in_updates and units.factors == [own] and manager:
        return f" * {manager.code}.gradient_accumulation_steps"
    return None
