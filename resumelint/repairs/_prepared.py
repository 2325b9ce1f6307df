"""Turning on the options with which accelerate keeps the position and the order of a loader that it prepares."""

from __future__ import annotations

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._needs import Needs
from resumelint.repairs._passing import Spot
from resumelint.repairs._reach import setting_code
from resumelint.run.loaders import Loader
from resumelint.trace.events import Kind
from resumelint.trace.values import Object, constant


def manager_of(loader: Loader) -> Object:
    manager = loader.prepared.value if loader.prepared else None
    if not isinstance(manager, Object):
        raise NoFixError("what prepared the loader is not in sight")
    return manager


def needs_seedable_sampler(loader: Loader) -> bool:
    """Only that sampler can draw the interrupted epoch's order again."""
    return bool(loader.shuffles) and not loader.run.timeline.follows(loader.guard, loader.prepared_with("seedable"))


def turn_on(editor: Editor, loader: Loader, slots: list[str]) -> None:
    """Set flags of the manager's loader configuration."""
    manager = manager_of(loader)
    Needs(loader.run, editor).release_without("no-loader-configuration", "has no `DataLoaderConfiguration`")
    call, keyword = manager.built.place.location, manager.parameter("options")
    options, settings = manager.given.get(keyword), {manager.parameter(slot): "True" for slot in slots}
    if isinstance(options, Object) and options.model:
        built = options.built.place.location
        if "seedable" in slots and not editor.argument(built, "data_seed"):
            settings |= _data_seed(editor, loader, options)
        for flag, value in settings.items():
            if (old := editor.argument(built, flag)) and editor.code(old.value) not in ("True", "False"):
                raise NoFixError("the script leaves this option to its user")
            editor.set_argument(built, flag, value)
    elif "**" not in manager.given and (options is None or constant(options, True) is None):
        settings |= _data_seed(editor, loader, manager) if "seedable" in slots else {}
        name = editor.name_for("accelerate.DataLoaderConfiguration", call)
        editor.set_argument(call, keyword, f"{name}({', '.join(map('='.join, settings.items()))})")
    else:
        raise NoFixError("the loader configuration is not in sight")


def _data_seed(editor: Editor, loader: Loader, owner: Object) -> dict[str, str]:
    """The seedable sampler orders the data by torch's seed, which has to be the same in every process and run."""
    run, timeline = loader.run, loader.run.timeline
    seeds = timeline.about(timeline.rng("torch"), Kind.SEED)
    seeds = [seed for seed in seeds if loader.prepared and seed.time < loader.prepared.time]
    is_common = not any(timeline.ranked(seed.value) or "device_specific" in seed.place.code for seed in seeds)
    if is_common and timeline.follows(loader.guard, run.logic.any(seed.guard for seed in seeds)):
        return {}
    Needs(run, editor).release_without("no-data-seed", "would have each process shuffle in an order of its own")
    spot, given = Spot.of(owner.built), seeds[-1].value if seeds else None
    code = given and not timeline.ranked(given) and setting_code(run, given, spot.place, spot.time, spot.guard)
    return {"data_seed": f"{code} or 0" if code else "0"}
