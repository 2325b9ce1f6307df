"""RSM102: save and restore the loader's position, with a loader that has one."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event
from resumelint.analysis.values import Object
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Applicability, Fix
from resumelint.repairs import _prepared
from resumelint.repairs._epochs import epoch_number
from resumelint.repairs._keeping import save_and_restore
from resumelint.repairs._store import store_for_state
from resumelint.rule import Hazard

_STATEFUL = "torchdata.stateful_dataloader.StatefulDataLoader"
_STREAMING = "litdata.StreamingDataLoader"


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    feed: Feed
    save: Event
    feed, save = hazard.detail
    loader = feed.loader
    if feed.manager_has("rebuilds-loaders"):
        return _repair_prepared(run, feed, save, editor)
    _require_one_position(run, feed)
    swapped = [_swap(run, each, editor) for each in _alternatives(run, feed) if not _has_position(each)]
    applicability: Applicability = "safe" if run.managed else save_and_restore(run, loader, editor)
    if _STATEFUL in swapped and not _has_torchdata(run):
        applicability = "unsafe"
    message = f"Save and restore the position of `{loader.name}`"
    message += f", as a {swapped[0].rpartition('.')[2]}" if swapped else ""
    return editor.fix(message, applicability, changes_draws=bool(swapped and feed.shuffles))


def _has_position(loader: Thing) -> bool:
    return loader.has("stateful") or loader.defines("state_dict") or (loader.model is None and bool(loader.restores))


def _alternatives(run: Run, feed: Feed) -> list[Thing]:
    """The loader, and those that the same loop runs over under other settings."""
    places = {each.taken.place.node for each in feed.passes}
    return [other.loader for other in run.feeds if any(each.taken.place.node in places for each in other.passes)]


def _require_one_position(run: Run, feed: Feed) -> None:
    """A checkpoint that all processes read may hold only a position that is the same for all of them."""
    store = store_for_state(run)
    if not run.several_processes or (store and store.is_per_process):
        return
    streams = any(dataset.has("iterable") for _, dataset in feed.datasets)
    by_epoch = feed.samplers and all(sampler.has("ordered-by-epoch") for _, sampler in feed.samplers)
    # The state of a loader with workers holds their seeds too.
    if streams or feed.shuffles or not by_epoch or run.scene.possible(feed.workers):
        raise NoFixError("every process would get the first one's position in the data")


def _swap(run: Run, loader: Thing, editor: Editor) -> str:
    value = loader.value
    if not isinstance(value, Object) or value.cls or not loader.has("draws-on-start"):
        raise NoFixError("the loader's class is not torch's own")
    datasets = [run.things.get(each) for each in run.scene.values(loader.argument("dataset"))]
    own_loader = {dataset is not None and dataset.has("needs-own-loader") for dataset in datasets}
    if len(own_loader) > 1:
        raise NoFixError("its datasets need different loaders")
    dotted = _STREAMING if True in own_loader else _STATEFUL
    call = editor.find(value.built.place.location, cst.Call)
    if not editor.code(call.func).endswith("DataLoader") or (
        dotted == _STREAMING and len(call.args) > 1 and not call.args[1].keyword
    ):
        raise NoFixError("the loader is not built by a plain call")
    editor.replace_name(call.func, dotted)
    return dotted


def _has_torchdata(run: Run) -> bool:
    imported = any("torchdata" in getattr(thing.model, "name", "") for thing in run.things.values())
    return imported or run.versions.depends_on("torchdata")


def _repair_prepared(run: Run, feed: Feed, save: Event, editor: Editor) -> Fix:
    """accelerate builds the loader anew, and saves its position only if told to."""
    reorders = _prepared.needs_seedable_sampler(feed)
    flags = ["seedable"] if reorders else []
    if reorders and feed.epoch_loop:
        epoch_number(run, feed, editor)  # without it, that sampler could not be told its epoch
    if not (reorders and run.versions.within("accelerate", "<0.28").affected) and _prepared.skip_to_position(
        editor, feed
    ):
        if flags:
            _prepared.turn_on(editor, feed, flags)
        return editor.fix("Skip the batches that were done before the resume", "safe", changes_draws=reorders)
    if "registry" not in save.traits or run.versions.within("accelerate", "<0.34").affected:
        raise NoFixError("accelerate would not save the loader")
    if run.scene.possible(feed.workers) or any(dataset.has("iterable") for _, dataset in feed.datasets):
        raise NoFixError("accelerate does not restore such a loader exactly")
    _prepared.turn_on(editor, feed, ["stateful", *flags])
    applicability: Applicability = "safe" if _has_torchdata(run) else "unsafe"
    return editor.fix("Have accelerate save the loader's position", applicability, changes_draws=reorders)
