"""RSM102: save and restore the loader's position, with a loader that has one; or else skip to it."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._epochs import epoch_number
from resumelint.repairs._keeping import save_and_restore
from resumelint.repairs._loader_ranks import keep_for_each_rank, needs_one_for_each_rank
from resumelint.repairs._loader_skipping import repeats_its_order, skip_to_position
from resumelint.repairs._loaders import (
    is_stream,
    load_on_cpu,
    needs_own_loader,
    require_seeded_shuffle,
    resume_in_same_pass,
    shared_by_lightning,
    started_early,
    turn_on,
)
from resumelint.repairs._needs import Needs
from resumelint.repairs._side_files import state_in_own_files
from resumelint.repairs._store import store_for_state
from resumelint.run.library_options import ignored_by_trainer
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.values import GlobalRng, Object

_STATEFUL = "torchdata.stateful_dataloader.StatefulDataLoader"
_STREAMING = "litdata.StreamingDataLoader"
_SKIP = "Skip the batches that were done before the resume"


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    loader, save = hazard.detail
    try:
        if loader.manager_has("rebuilds-loaders"):
            return _repair_prepared(run, loader, "registry" in save.traits, editor)
        return _repair_own(run, loader, editor)
    except NoFixError as error:
        raise NoFixError(str(error), instead=f"{error.instead}\n{_by_hand(run, loader)}".strip()) from None


def _repair_own(run: Run, loader: Loader, editor: Editor) -> Fix:
    """State is restored at once, while skipped batches are read again. So state comes first, where it is as sure."""
    store = store_for_state(run)
    load = store.load if store and not store.is_per_process else None
    if load and run.timeline.depends(load.guard, run.timeline.ranked):
        raise NoFixError("only some ranks read the checkpoint, and every rank needs its position")
    try:
        kept = _keep_position(run, loader, editor)
    except NoFixError:
        if skip := _skip(run, loader, editor.trial()):
            return skip
        raise
    is_within_an_epoch = loader.repeats and not is_stream(loader)
    if kept.applicability == "unsafe" and is_within_an_epoch and (run.several_processes or (store and store.is_live)):
        skip = _skip(run, loader, editor.trial())
        return skip if skip and skip.applicability == "safe" else kept
    return kept


def _skip(run: Run, loader: Loader, editor: Editor) -> Fix | None:
    if run.managed or _has_position(loader.state) or needs_own_loader(loader) or not repeats_its_order(run, loader):
        return None
    try:
        if not skip_to_position(run, editor, loader):
            return None
        resume_in_same_pass(run, editor, loader)
        return editor.fix(_SKIP)
    except NoFixError:
        return None


def _keep_position(run: Run, loader: Loader, editor: Editor) -> Fix:
    store = store_for_state(run)
    if run.managed:
        _require_trainer_keeps_it(run, loader, editor)
    swapped = [dotted for each in _alternatives(run, loader) if (dotted := _swap(run, each, editor))]
    if not run.managed:
        load_on_cpu(run, editor, loader)
        resume_in_same_pass(run, editor, loader)
        if not needs_one_for_each_rank(run, loader, store):
            save_and_restore(run, loader.state, editor)
        elif store:
            keep_for_each_rank(run, editor, loader, store)
        else:
            raise NoFixError("each rank needs its own position, and the checkpoint is no dict that could take them")
    message = f"Save and restore the position of `{loader.state.name}`"
    message += f", as a {swapped[0].rpartition('.')[2]}" if swapped else ""
    return editor.fix(message, changes_draws=bool(swapped and loader.shuffles))


def _require_trainer_keeps_it(run: Run, loader: Loader, editor: Editor) -> None:
    verdict = ignored_by_trainer(run)
    reason = f"Lightning saves a loader's position only from 2.2 ({verdict.origin})"
    if verdict.affected:
        raise NoFixError(reason, instead="lightning>=2.2  # in your requirements")
    if verdict.affected is None and verdict.origin:
        editor.doubt(reason)
    if run.timeline.notes("loader-started-early"):
        raise started_early()
    samplers = [sampler.value for _, sampler in loader.samplers if sampler.has("ordered-by-epoch")]
    is_given_one = not samplers and shared_by_lightning(run, loader) and not is_stream(loader)
    if is_given_one or not all(map(loader.epoch_settings, samplers)):
        raise NoFixError(
            "Lightning starts a resumed loader before it tells the distributed sampler its epoch",
            instead="sampler = DistributedSampler(dataset)  # in `train_dataloader`, for the loader\n"
            "sampler.set_epoch(self.trainer.current_epoch)",
        )


def _has_position(loader: State) -> bool:
    return loader.has("stateful") or loader.defines("state_dict") or (loader.model is None and bool(loader.restores))


def _alternatives(run: Run, loader: Loader) -> list[Loader]:
    """The loader, and those that the same loop runs over under other settings."""
    places = {each.taken.place.node for each in loader.passes}
    return [other for other in run.loaders if any(each.taken.place.node in places for each in other.passes)]


def _swap(run: Run, loader: Loader, editor: Editor) -> str | None:
    """Make it a loader that can give its position. Tells of which class, unless it is one already."""
    value, is_own = loader.state.value, needs_own_loader(loader)
    if _has_position(loader.state) and not (is_own and loader.state.has("replays-sampler")):
        return None
    if not isinstance(value, Object) or value.cls or not loader.state.has("draws-on-start"):
        raise NoFixError(f"`{loader.state.name}` has no `state_dict`, and its class is not torch's own `DataLoader`")
    if is_own and not all(dataset.has("needs-own-loader") for _, dataset in loader.datasets):
        raise NoFixError("some of its datasets need litdata's loader, and others torchdata's")
    call = editor.find(value.built.place.location, cst.Call)
    if not editor.code(call.func).endswith("DataLoader"):
        raise NoFixError(f"`{loader.state.name}` is not built by a plain call of `DataLoader`")
    if is_own or shared_by_lightning(run, loader) is not False:
        _name_batch_size(editor, call)
    if not is_own:
        needs = Needs(run, editor)
        needs.release_without("no-stateful-loader", "has no StatefulDataLoader")
        needs.installed("torchdata")
        if any(shuffle.sampler is None and isinstance(shuffle.generator, GlobalRng) for shuffle in loader.shuffles):
            require_seeded_shuffle(run, editor)
        if any(shuffle.sampler is None for shuffle in loader.shuffles):
            _require_own_shuffle(run, editor, loader)
    editor.replace_name(call.func, _STREAMING if is_own else _STATEFUL)
    return _STREAMING if is_own else _STATEFUL


def _name_batch_size(editor: Editor, call: cst.Call) -> None:
    """litdata's loader takes it only by keyword, and so does torchdata's once Lightning builds it anew."""
    positional = [arg for arg in call.args if not arg.keyword and arg.star != "**"]
    if len(positional) > 2 or any(arg.star for arg in positional):
        raise NoFixError("the new loader needs its arguments by keyword")
    if positional[1:]:
        editor.remove_argument(call, position=1)
        editor.add_argument(call, editor.code(positional[1].value), "batch_size")


def _require_own_shuffle(run: Run, editor: Editor, loader: Loader) -> None:
    """Lightning replaces torch's random sampler with a distributed one, but only wraps torchdata's."""
    reason = "on several devices Lightning would wrap the shuffle of a StatefulDataLoader, and lose its order"
    if shared := shared_by_lightning(run, loader):
        raise NoFixError(reason, instead="sampler=DistributedSampler(dataset)  # among the loader's arguments")
    if shared is None:
        editor.doubt(reason)


def _repair_prepared(run: Run, loader: Loader, saves_loaders: bool, editor: Editor) -> Fix:
    """accelerate builds the loader anew, and saves its position only if told to."""
    reorders, needs = _needs_seedable_sampler(run, loader), Needs(run, editor)
    flags = ["seedable"] if reorders else []
    if reorders and loader.epoch_loop:
        epoch_number(run, loader, editor)  # without it, that sampler could not be told its epoch
    if skip_to_position(run, editor, loader):
        if flags:
            turn_on(run, editor, loader, flags)
        return editor.fix(_SKIP, changes_draws=reorders)
    if not saves_loaders or run.timeline.possible(loader.workers) or is_stream(loader):
        raise NoFixError("no restored step tells how many batches are done, and accelerate cannot keep this position")
    needs.release_without("no-stateful-option", "cannot save a loader")
    needs.release_without("no-stateful-loader", "has no StatefulDataLoader")
    needs.installed("torchdata")
    turn_on(run, editor, loader, ["stateful", *flags])
    return editor.fix("Have accelerate save the loader's position", changes_draws=reorders)


def _by_hand(run: Run, loader: Loader) -> str:
    name, store = loader.state.name, store_for_state(run)
    if loader.prepared and loader.manager_has("rebuilds-loaders"):
        return (
            "# Save `done`, the number of this epoch's batches that are done. In the resumed epoch, loop over:\n"
            f"{run.timeline.name(loader.prepared.value) or 'accelerator'}.skip_first_batches({name}, done)"
        )
    own, torchdata = "StreamingDataLoader(...)  # litdata", "StatefulDataLoader(...)  # torchdata>=0.11"
    lines = [] if _has_position(loader.state) else [f"{name} = {own if needs_own_loader(loader) else torchdata}"]
    if run.managed:
        return "\n".join(lines)
    if needs_one_for_each_rank(run, loader, store):
        return "\n".join([*lines, state_in_own_files(loader.state)])
    loaded = (store and run.timeline.name(store.root)) or "checkpoint"
    lines.append(f'"loader": {name}.state_dict(),  # in the checkpoint')
    return "\n".join([*lines, f'{name}.load_state_dict({loaded}["loader"])  # on a resume'])


def _needs_seedable_sampler(run: Run, loader: Loader) -> bool:
    """Only that sampler can draw the interrupted epoch's order again."""
    return bool(loader.shuffles) and not run.timeline.follows(loader.guard, loader.prepared_with("seedable"))
