"""Turning on the options with which accelerate keeps the position and the order of a loader that it prepares."""

from __future__ import annotations

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Object, constant
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.repairs._needs import Needs
from resumelint.repairs._passing import Spot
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
    Needs(feed.run, editor).release_without("no-loader-configuration", "has no `DataLoaderConfiguration`")
    call, keyword = manager.built.place.location, manager.parameter("options")
    options, settings = manager.given.get(keyword), {manager.parameter(slot): "True" for slot in slots}
    if isinstance(options, Object) and options.model:
        built = options.built.place.location
        if "seedable" in slots and not editor.argument(built, "data_seed"):
            settings |= _data_seed(editor, feed, options)
        for flag, value in settings.items():
            if (old := editor.argument(built, flag)) and editor.code(old.value) not in ("True", "False"):
                raise NoFixError("the script leaves this option to its user")
            editor.set_argument(built, flag, value)
    elif "**" not in manager.given and (options is None or constant(options, True) is None):
        settings |= _data_seed(editor, feed, manager) if "seedable" in slots else {}
        name = editor.name_for("accelerate.DataLoaderConfiguration", call)
        editor.set_argument(call, keyword, f"{name}({', '.join(map('='.join, settings.items()))})")
    else:
        raise NoFixError("the loader configuration is not in sight")


def _data_seed(editor: Editor, feed: Feed, owner: Object) -> dict[str, str]:
    """The seedable sampler orders the data by torch's seed, which has to be the same in every process and run."""
    run, scene = feed.run, feed.run.scene
    seeds = scene.about(scene.vm.rng("torch"), Kind.SEED)
    seeds = [seed for seed in seeds if feed.prepared and seed.time < feed.prepared.time]
    is_common = not any(scene.ranked(seed.value) or "device_specific" in seed.place.code for seed in seeds)
    if is_common and scene.follows(feed.guard, run.logic.any(seed.guard for seed in seeds)):
        return {}
    Needs(run, editor).release_without("no-data-seed", "would have each process shuffle in an order of its own")
    spot, given = Spot.of(owner.built), seeds[-1].value if seeds else None
    code = given and not scene.ranked(given) and setting_code(run, given, spot.place, spot.time, spot.guard)
    return {"data_seed": f"{code} or 0" if code else "0"}
