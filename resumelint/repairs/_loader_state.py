"""What a loader's state needs to take effect: from the script's load, the libraries' releases and the loop."""

from __future__ import annotations

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._epochs import begin_epochs_with, epoch_number, prepared_loader, reenters_epoch
from resumelint.repairs._needs import Needs
from resumelint.repairs._prepared import manager_of
from resumelint.repairs._sites import constructor
from resumelint.repairs._store import store_for_state
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Entry, Kind
from resumelint.trace.values import Const, Object, Snapshot, constant

_COPY_TO_THEIR_DEVICE = ("model", "optimizer", "scheduler", "scaler", "loader", "rng", "generator")


def require_seeded_shuffle(run: Run, editor: Editor) -> None:
    """The edit brings in torchdata's random sampler, with no generator."""
    harm = "shuffles with seed 1, whatever seed the script sets"
    Needs(run, editor).release_without("fixed-shuffle-seed", harm, instead="torchdata>=0.11  # in your requirements")


def load_on_cpu(editor: Editor, loader: Loader) -> None:
    """A shuffled order is a generator's state, which is refused once `map_location` has moved it off the CPU."""
    run, store = loader.run, store_for_state(loader.run)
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


def resume_in_same_pass(editor: Editor, loader: Loader) -> None:
    """Some loaders need telling which pass the restored position belongs to."""
    run, loader_state = loader.run, loader.state
    if loader_state.has("restarts-when-done") and reenters_epoch(loader):
        # Or a checkpoint on an epoch's last batch would have that epoch run twice.
        editor.set_argument(constructor(editor, loader_state), "restart_on_stop_iteration", "False", 1)
    is_ordered = any(sampler.has("ordered-by-epoch") for _, sampler in loader.samplers)
    is_counted = loader.repeats and not run.managed and (loader.shuffles or is_ordered) and shared_by_lightning(loader)
    if is_counted and not loader.epoch_settings(loader_state.value):
        # On several ranks Fabric shuffles by its own count of passes, and has no method that sets it.
        epoch, _ = epoch_number(run, loader, editor)
        begin_epochs_with(editor, loader, f"{prepared_loader(run, loader)}._num_iter_calls = {epoch}")


def shared_by_lightning(loader: Loader) -> bool | None:
    """Whether Fabric or the Trainer shares the data among ranks; None if the machine's devices decide."""
    run = loader.run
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
