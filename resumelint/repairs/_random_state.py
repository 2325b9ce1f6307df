"""Saving and restoring random number generators, global and explicit."""

from dataclasses import dataclass, replace
from functools import partial

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._keeping import keep_by_hand, saved_entry
from resumelint.repairs._libraries import add_to_hook, module_class
from resumelint.repairs._naming import Reference, guarded_reference, reference_to
from resumelint.repairs._needs import Needs
from resumelint.repairs._passing import Courier
from resumelint.repairs._restoring import Restore, add_restore, readiness
from resumelint.repairs._saving import add_to_saves
from resumelint.repairs._side_files import in_own_files, store_with_room
from resumelint.repairs._sites import Spot
from resumelint.repairs._store import Absence, Store, store_of
from resumelint.repairs._syntax import guarded, key_code, plain_name, refers_to
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.run.unpickling import Refusal
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import GlobalRng, Object, Snapshot, Value, constant


@dataclass(frozen=True)
class _Kind:
    """How a generator's state is taken and put back. `{it}` is the generator, or the module of a global one."""

    take: str
    put: str
    module: str = ""
    is_tensor: bool = False


# torch.load refuses the array in the state of numpy's legacy generator, so it is stored as a list.
_AS_LISTS = '[x.tolist() if hasattr(x, "tolist") else x for x in %s]'
_GLOBAL = {
    "torch": _Kind("{it}.get_rng_state()", "{it}.set_rng_state({data})", "torch", is_tensor=True),
    "numpy": _Kind(_AS_LISTS % "{it}.random.get_state()", "{it}.random.set_state({data})", "numpy"),
    "random": _Kind("{it}.getstate()", "{it}.setstate({data})", "random"),
}
_CUDA = _Kind(
    "{it}.cuda.get_rng_state() if {it}.cuda.is_initialized() else None",
    "if {it}.cuda.is_available():\n    {it}.cuda.set_rng_state({data})",
    "torch",
    is_tensor=True,
)
_EXPLICIT = {
    "torch.Generator": _Kind("{it}.get_state()", "{it}.set_state({data})", is_tensor=True),
    "RandomState": _Kind(_AS_LISTS % "{it}.get_state()", "{it}.set_state({data})"),
    "numpy": _Kind("{it}.bit_generator.state", "{it}.bit_generator.state = {data}"),
    "random.Random": _Kind("{it}.getstate()", "{it}.setstate({data})"),
}


def keep_generator(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    """The fix for a generator that the checkpoint lacks."""
    state = state_of(hazard)
    kind = _kind_of(state)
    if any(map(run.inside, run.timeline.about(state.value, Kind.SEED))):
        raise NoFixError("the loop seeds it again, which would undo a restore", instead=_seeding(state))
    is_global = isinstance(state.value, GlobalRng)
    own_name = plain_name(state.name) if state.value in run.timeline.trace.names else "generator"
    key = f"{state.name}_rng" if is_global else own_name
    message = f"Save and restore the state of {_in_words(state)}"
    if run.managed and is_global and not run.several_processes:
        _keep_in_hooks(run, editor, kind, key)
        return editor.fix(message)
    store = store_with_room(run, editor)
    if not store.takes_values:
        raise NoFixError("the library that loads the checkpoint fills only objects that have `load_state_dict`")
    _require_own_state(store, state)
    if kind is _EXPLICIT["numpy"] and _has_array_state(state):
        engine = f"{state.name}.bit_generator.state"
        instead = f'checkpoint["{key}"] = json.dumps({engine}, default=np.ndarray.tolist)\n'
        instead += f'{engine} = json.loads(checkpoint["{key}"])  # on a resume'
        Needs(run, editor).loadable(state, Refusal(True, "numpy arrays"), store.readers, instead)
    restore = _restore(editor, store, state, kind, (key,))
    keep_by_hand(run, state, editor, store, lambda it, site: _code(editor, kind.take, kind, it, site.node), restore)
    if kind is _GLOBAL["torch"] and refers_to(editor, run.loop.place.frame, "cuda"):
        _keep_cuda(run, editor, store, state)
    return editor.fix(message)


def restore_generator(run: Run, state: State, editor: Editor) -> Fix:
    """The fix for a generator whose state the checkpoint holds already."""
    save, entry = saved_entry(run, state)
    store = store_of(run, save)
    is_intact = store.takes_values and store.holds_tensors and isinstance(entry.value, Snapshot)
    if store.fills(entry.keys) or not is_intact:
        raise NoFixError("the checkpoint's format or loader may not give the state back as it was taken")
    _require_own_state(store, state)
    restore = _restore(editor, store, state, _kind_of(state), entry.keys)
    add_restore(editor, store, replace(restore, absence=store.absence_of(entry.keys)))
    return editor.fix(f"Restore the state of {_in_words(state)}")


def has_room_for(run: Run, editor: Editor, state: State) -> bool:
    """A checkpoint can take the generator's state, and give each process its own back."""
    try:
        store = store_with_room(run, editor)
    except NoFixError:
        return False
    return store.takes_values and _is_own_state(store, state)


def _is_own_state(store: Store, state: State) -> bool:
    """No process would get a state from the checkpoint that is not its own."""
    run, timeline = store.run, store.run.timeline
    if store.is_per_process:
        return True
    seeds = timeline.about(state.value, Kind.SEED)
    if any(timeline.ranked(seed.value) for seed in seeds):
        return False
    if isinstance(state.value, GlobalRng):
        return not run.several_processes and not _may_launch_more(store)
    # With one seed and the same draws, the generator is in one state everywhere.
    draws = timeline.about(state.value, Kind.DRAW)
    is_common = bool(seeds) and all(isinstance(constant(seed.value), int) for seed in seeds)
    is_in_step = not any(
        timeline.depends(draw.guard, timeline.ranked) or any(map(timeline.ranked, draw.args or ())) for draw in draws
    )
    return not run.several_processes or (is_common and is_in_step)


def _may_launch_more(store: Store) -> bool:
    """Fabric takes every device unless it is told otherwise."""
    manager = store.load.subject if store.load and store.gives_rest else None
    return isinstance(manager, Object) and constant(manager.args.keywords.get("devices")) != 1


def _require_own_state(store: Store, state: State) -> None:
    if not _is_own_state(store, state):
        take, put = generator_code(state, "$") or ("...", "...")
        reason = "one checkpoint serves all processes, so each would get the first one's random numbers"
        raise NoFixError(reason, instead=in_own_files("rng", take, put))


def _seeding(state: State) -> str:
    """Code that seeds the generator from the progress, which needs no state in the checkpoint."""
    kind = _known_kind(state)
    if kind is _EXPLICIT["numpy"]:
        return f"{state.name} = np.random.default_rng([seed, epoch])"
    it = "np.random" if kind is _GLOBAL["numpy"] else state.name
    return f"{it}.{'manual_seed' if kind and kind.is_tensor else 'seed'}(seed + epoch)  # the restored epoch or step"


def generator_code(state: State, data: str) -> tuple[str, str] | None:
    """For the user to write: the code that takes a generator's state, and the code that puts `data` back."""
    kind = _known_kind(state)
    if kind is None:
        return None
    it = kind.module.replace("numpy", "np") or state.name
    return kind.take.format(it=it), kind.put.format(it=it, data=data + ".cpu()" * kind.is_tensor)


def _known_kind(state: State) -> _Kind | None:
    if isinstance(state.value, GlobalRng):
        return _CUDA if state.value.library == "cuda" else _GLOBAL.get(state.value.library)
    name = state.model.name if state.model and state.role == "generator" else ""
    return next((kind for part, kind in _EXPLICIT.items() if part in name), None)


def _kind_of(state: State) -> _Kind:
    kind = _known_kind(state)
    if kind is None or kind is _CUDA:
        raise NoFixError(f"it is not known how to take the state of {_in_words(state)}")
    return kind


def _has_array_state(state: State) -> bool:
    """numpy's default bit generator keeps its state in plain numbers; the others do not."""
    engine = state.value.engine if isinstance(state.value, Object) else None
    return engine is not None and engine.model is not None and ".PCG64" not in engine.model.name


def _in_words(state: State) -> str:
    return f"`{state.name}`'s global generator" if isinstance(state.value, GlobalRng) else f"`{state.name}`"


def _code(editor: Editor, template: str, kind: _Kind, it: str, at: cst.CSTNode, data: str = "") -> str:
    if kind.module:
        it = editor.name_for(kind.module, at, alias="np" if kind.module == "numpy" else None)
    return template.format(it=it, data=data)


def _restore(editor: Editor, store: Store, state: State, kind: _Kind, keys: tuple[object, ...]) -> Restore:
    run = store.run
    if kind.is_tensor:
        Needs(run, editor).tensors_kept(store.load)
    # torch takes a generator's state only from the CPU.
    suffix = ".cpu()" if kind.is_tensor and store.moves_tensors else ""

    def put(it: str, data: str, at: cst.CSTNode) -> str:
        return _code(editor, kind.put, kind, it, at, data + suffix)

    courier = None if kind.module else Courier(editor, partial(_find, run, state.value))
    return Restore(keys, put, courier, _last_disturbance(run, state.value), last=True)


def _find(run: Run, generator: Value, spot: Spot) -> Reference | None:
    """By its own name, or as the attribute of the loader that was given it."""
    loaders = (each.state for each in run.loaders if not each.prepared and each.state.has("draws-on-start"))
    owners = (reference_to(run, each.value, spot) for each in loaders if each.argument("generator") is generator)
    attributes = (Reference(f"{owner.code}.generator") for owner in owners if owner and owner.is_sole)
    return guarded_reference(run, generator, spot) or next(attributes, None)


def _last_disturbance(run: Run, generator: Value) -> Event | None:
    """The last thing before the loop that seeds the generator or draws from it, as building a model does."""
    events = run.timeline.about(generator, Kind.SEED, Kind.DRAW)
    if generator is run.timeline.rng("torch"):
        drawing = [*run.with_role("model"), *(each for each in run.with_role("loader") if each.has("stateful"))]
        events += filter(None, (readiness(run, state.value) for state in drawing))
        events += run.timeline.events(Kind.INITIALISE)
    events += filter(None, [readiness(run, generator)])
    on_resume = [event for event in events if run.before(event) and run.timeline.possible(event.guard, run.resuming)]
    return max(on_resume, key=lambda event: event.time, default=None)


def _keep_cuda(run: Run, editor: Editor, store: Store, state: State) -> None:
    """On a GPU, dropout and the like draw from the device's generator."""
    if run.timeline.about(run.timeline.rng("cuda"), Kind.CAPTURE):
        return
    restore = _restore(editor, store, state, _CUDA, (store.free_key(editor, "cuda_rng"),))
    add_to_saves(editor, store, restore.keys, None, lambda it, site: _code(editor, _CUDA.take, _CUDA, it, site.node))
    add_restore(editor, store, replace(restore, absence=Absence.NONE))


def _keep_in_hooks(run: Run, editor: Editor, kind: _Kind, key: str) -> None:
    module, cls = module_class(run, editor)
    item = f"$[{key_code(key)}]"
    take = _code(editor, kind.take, kind, "", cls)
    put = _code(editor, kind.put, kind, "", cls, item + (".cpu()" if kind.is_tensor else ""))
    add_to_hook(editor, module, cls, "on_save_checkpoint", f"{item} = {take}")
    add_to_hook(editor, module, cls, "on_load_checkpoint", guarded(put, f"{key_code(key)} in $"))
