"""What the fixes of loaders share: what a loader is like, and what its position needs in order to take effect."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._arguments import given
from resumelint.repairs._epochs import begin_epochs_with, epoch_number, prepared_loader, reenters_epoch
from resumelint.repairs._naming import setting_code
from resumelint.repairs._needs import Needs
from resumelint.repairs._sites import constructor, statement_at
from resumelint.repairs._store import store_for_state
from resumelint.run.arithmetic import sums
from resumelint.run.context import any_of
from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip
from resumelint.trace.events import Entry, Kind, Pass
from resumelint.trace.values import Const, Object, Snapshot, constant

_COPY_TO_THEIR_DEVICE = ("model", "optimizer", "scheduler", "scaler", "loader", "rng", "generator")


def require_seeded_shuffle(run: Run, editor: Editor) -> None:
    """The edit brings in torchdata's random sampler, with no generator."""
    harm = "shuffles with seed 1, whatever seed the script sets"
    Needs(run, editor).release_without("fixed-shuffle-seed", harm, instead="torchdata>=0.11  # in your requirements")


def load_on_cpu(run: Run, editor: Editor, loader: Loader) -> None:
    """A shuffled order is a generator's state, which is refused once `map_location` has moved it off the CPU."""
    store = store_for_state(run)
    if not loader.shuffles or store is None or store.is_live or not store.moves_tensors:
        return
    load, name = store.load, loader.state.name
    if load is None or load.given is None:
        editor.doubt(f"the load is not in sight, and the state of `{name}` has to stay on the CPU")
        return
    read = run.checkpoints.keys_read(store.root)
    entries = [entry for save in store.saves for entry in save.entries if entry.keys and entry.keys[0] in read]
    if not editor.argument(load.place.location, "map_location", 1) or not all(_is_placed(run, e) for e in entries):
        raise NoFixError(
            f"`map_location` would move the shuffle's state off the CPU, where `{name}` refuses it",
            instead=f'{load.place.callee}(..., map_location="cpu")  # a second load, for the state of `{name}`',
        )
    if not any(each.place.frame is load.place.frame for each in run.timeline.events(Kind.RESTORE)):
        editor.doubt(f"`{load.place.callee}` now loads to the CPU, for every caller of its function")
    editor.set_argument(load.place.location, "map_location", '"cpu"', 1)


def _is_placed(run: Run, entry: Entry) -> bool:
    """It is a number, or goes into an object that copies it to its own device."""
    if isinstance(entry.value, Snapshot):
        owner = run.states.get(entry.value.owner)
        return owner is None or (owner.role in _COPY_TO_THEIR_DEVICE and not owner.defines("load_state_dict"))
    return isinstance(entry.value, Const) or any(entry is each for count in run.counters for _, each in count.saves)


def resume_in_same_pass(run: Run, editor: Editor, loader: Loader) -> None:
    """Some loaders need telling which pass the restored position belongs to."""
    if loader.state.has("restarts-when-done") and reenters_epoch(run, loader):
        # Or a checkpoint on an epoch's last batch would have that epoch run twice.
        editor.set_argument(constructor(editor, loader.state), "restart_on_stop_iteration", "False", 1)
    is_ordered = any(sampler.has("ordered-by-epoch") for _, sampler in loader.samplers)
    is_counted = (
        loader.repeats and not run.managed and (loader.shuffles or is_ordered) and shared_by_lightning(run, loader)
    )
    if is_counted and not loader.epoch_settings(loader.state.value):
        # On several ranks Fabric shuffles by its own count of passes, and has no method that sets it.
        epoch, _ = epoch_number(run, loader, editor)
        begin_epochs_with(editor, loader, f"{prepared_loader(run, loader)}._num_iter_calls = {epoch}")


def shared_by_lightning(run: Run, loader: Loader) -> bool | None:
    """Whether Fabric or the Trainer shares the data among ranks; None if the machine's devices decide."""
    is_fabric = loader.manager_has("sets-own-epoch") and not loader.manager_has("rebuilds-loaders")
    manager = manager_of(loader) if is_fabric else run.managed and run.managed.subject
    if not isinstance(manager, Object) or constant(manager.given.get("use_distributed_sampler")) is False:
        return False
    devices = manager.given.get("devices")
    if devices and constant(devices) != "auto":
        return constant(devices) != 1 or "num_nodes" in manager.given
    if run.several_processes or "strategy" in manager.given:
        return True
    return False if constant(manager.given.get("accelerator")) == "cpu" else None


def started_early() -> NoFixError:
    return NoFixError(
        "`estimated_stepping_batches` starts the loader before Lightning has read its position",
        instead="Trainer(max_steps=..., ...)  # with no `max_epochs`, the estimate leaves the loader alone",
    )


def manager_of(loader: Loader) -> Object:
    manager = loader.prepared.value if loader.prepared else None
    if not isinstance(manager, Object):
        raise NoFixError("what prepared the loader is not in sight")
    return manager


def turn_on(run: Run, editor: Editor, loader: Loader, slots: list[str]) -> None:
    """Set flags of the manager's loader configuration."""
    manager = manager_of(loader)
    Needs(run, editor).release_without("no-loader-configuration", "has no `DataLoaderConfiguration`")
    call, keyword = manager.built.place.location, manager.parameter("options")
    options, settings = manager.given.get(keyword), {manager.parameter(slot): "True" for slot in slots}
    if isinstance(options, Object) and options.model:
        built = options.built.place.location
        if "seedable" in slots and not editor.argument(built, "data_seed"):
            settings |= _data_seed(run, editor, loader, options)
        for flag, value in settings.items():
            if (old := editor.argument(built, flag)) and editor.code(old.value) not in ("True", "False"):
                raise NoFixError("the script leaves this option to its user")
            editor.set_argument(built, flag, value)
    elif "**" not in manager.given and (options is None or constant(options, True) is None):
        settings |= _data_seed(run, editor, loader, manager) if "seedable" in slots else {}
        name = editor.name_for("accelerate.DataLoaderConfiguration", call)
        editor.set_argument(call, keyword, f"{name}({', '.join(map('='.join, settings.items()))})")
    else:
        raise NoFixError("the loader configuration is not in sight")


def _data_seed(run: Run, editor: Editor, loader: Loader, owner: Object) -> dict[str, str]:
    """The seedable sampler orders the data by torch's seed, which has to be the same in every process and run."""
    timeline = run.timeline
    seeds = timeline.about(timeline.rng("torch"), Kind.SEED)
    seeds = [seed for seed in seeds if loader.prepared and seed.time < loader.prepared.time]
    is_common = not any(timeline.ranked(s.value) or s.place.argument("device_specific") is not s.place for s in seeds)
    if is_common and timeline.follows(loader.guard, any_of(run, seeds)):
        return {}
    Needs(run, editor).release_without("no-data-seed", "would have each process shuffle in an order of its own")
    given = seeds[-1].value if seeds else None
    code = given and not timeline.ranked(given) and setting_code(run, given, owner.built)
    return {"data_seed": f"{code} or 0" if code else "0"}


def is_stream(loader: Loader) -> bool:
    return any(dataset.has("iterable") for _, dataset in loader.datasets)


def has_length(run: Run, loader: Loader) -> bool:
    if any(map(loader.is_length, run.timeline.terms("len"))):
        return True
    if is_stream(loader) or any(state.has("keeps-position") for _, state in loader.datasets):
        return False
    if loader.samplers:
        return all(each.defines("__len__") or not each.defines("__iter__") for _, each in loader.samplers)
    return bool(loader.shuffles) or any(state.model and not state.defines("__iter__") for _, state in loader.datasets)


def comes_back(run: Run, loader: Loader, each: Pass, counter: Counter) -> bool:
    """It starts at 0, goes up in the batch loop, and comes back as it was after its last increase."""
    if counter.role != "counter" or counter.loop is not each.own or counter.cell is None or len(counter.changes) != 1:
        return False
    [change], timeline = counter.changes, run.timeline
    starts = [start for _, start in sums(timeline, counter.initial) if start.terms or start.offset]
    reads = [None if start.offset else start.single for start in starts]
    origins = [run.checkpoints.origin(read) if read else None for read in reads]
    if not origins or not all(origins) or sum(map(run.inside, counter.cell.writes)) != 1:
        return False
    written = [pair for origin in origins if origin for pair in run.checkpoints.written(origin)]
    saved = [(save, entry.value) for save, entry in written if loader.is_mid_epoch(save)]
    return bool(saved) and all(
        timeline.values(value, run.logic.both(save.guard, change.guard)) == [change.value] for save, value in saved
    )


def keep_total(editor: Editor, loader: Loader, bar: cst.Call, code: str) -> None:
    """An iterator has its loader's length, except over a stream."""
    sized_stream = any(state.has("iterable") and state.defines("__len__") for _, state in loader.datasets)
    if sized_stream and editor.argument(bar, "total", 2) is None:
        editor.add_argument(bar, f"len({code})", "total")


def needs_own_loader(loader: Loader) -> bool:
    """Only litdata's own loader keeps the position of its datasets."""
    return any(dataset.has("needs-own-loader") for _, dataset in loader.datasets)


def skip_amount(editor: Editor, skip: Skip) -> tuple[cst.BaseExpression, cst.CSTNode]:
    """For a skip by a wrapper or a loop: the expression that says how far, and the node that skips."""
    if skip.view:
        call = editor.find(skip.place.location, cst.Call)
        return given(editor, call, "num_batches", 1), call
    loop = statement_at(editor, skip.place)
    turns = loop.iter if isinstance(loop, cst.For) else None
    if not isinstance(turns, cst.Call) or editor.code(turns.func) != "range" or len(turns.args) != 1:
        raise NoFixError("the skipping loop does not run over a plain range")
    return turns.args[0].value, loop
