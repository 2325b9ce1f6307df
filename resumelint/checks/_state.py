"""What the rules about state that is missing from a checkpoint have in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.checkpoints import Origin, is_text
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.run.skips import within_method
from resumelint.run.states import State, contents, sources
from resumelint.trace.events import Entry, Event, Kind, Place
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import Const, Object, Snapshot, Value, is_term

Related = list[tuple[Place | None, str]]


def checkpoint_place(run: Run, save: Event | None = None) -> Place:
    """Where an entry would be added: the dict that holds the checkpoint's other state, else the call that saves."""
    save = save or run.checkpoint
    assert save is not None
    held = [entry for entry in save.entries if entry.container and isinstance(entry.value, Snapshot)]
    if not held or save.traits & {"registry", "managed"} or held[0].container is None:
        return save.place
    return held[0].container.place


def load_place(run: Run) -> Place:
    """Where a resume reads its checkpoint."""
    assert run.restore is not None
    loads = [origin.load for origin in run.checkpoints.origins(run.restore.value) if origin.load]
    loads.sort(key=is_text)
    return (loads[0] if loads else run.restore).place


def story(run: Run, state: State) -> Related:
    """Where the state is built, saved and restored; failing that, where the checkpoint is."""
    saved = (state.saves[0][1].place, f"`{state.name}` is saved here") if state.saves else None
    restored = (state.restores[0].place, f"`{state.name}` is restored here") if state.restores else None
    return [
        (state.built, f"`{state.name}` is built here"),
        saved or (run.checkpoint.place if run.checkpoint else None, "the checkpoint is written here"),
        restored or (load_place(run) if run.restore else None, "the checkpoint is read here"),
    ]


def in_use(run: Run, state: State) -> Guard:
    """The condition under which a resumed run uses the state."""
    used = run.logic.any(event.guard for event in state.active)
    built = state.built_guard
    return run.timeline.all(used, built, run.resuming)


def outlives_loop(run: Run, state: State) -> bool:
    return not isinstance(state.value, Object) or not run.inside(state.value.built)


def is_missing(run: Run, state: State) -> bool:
    """It lasts from turn to turn, and is proved not to be in the checkpoint."""
    return outlives_loop(run, state) and is_absent(run, state)


def is_absent(run: Run, state: State) -> bool:
    """It is proved that the checkpoint lacks it."""
    if run.checkpoint is None or state.saved or state.hidden:
        return False
    if any(run.checkpoints.partner(save) and save.subject in set(sources(state.value)) for save in run.saves):
        return False
    if _saves_itself(run, state):
        return False
    if state.role == "optimizer" and any(each.saves and _is_part_of(state, each) for each in run.states.values()):
        return False
    if state.model is None and any(_may_be_same(run, state, each) for each in run.states.values()):
        return False
    # Something that we cannot identify is written under the key that it is restored from.
    for event in state.restores:
        origins = _read_from(run, event)
        written = [entry for origin in origins for entry in _written_as(run, state, origin)]
        if not origins or any(run.timeline.possible(entry.guard, event.guard) for entry in written):
            return False
    return bool(state.restores) or not state.restored


def _saves_itself(run: Run, state: State) -> bool:
    """One of its own methods writes a file, and it is not the trainer."""
    writers = {place.frame.receiver for save in run.saves for place in save.place.callers()}
    return state.value in writers and all(place.frame.receiver is not state.value for place in run.loop.place.callers())


def _read_from(run: Run, restore: Event) -> list[Origin]:
    """What a restore reads; where it takes the state of another object, what that was loaded from."""
    before = [
        event for state in run.states_in(restore.value) for event in run.timeline.about(state.owner, Kind.RESTORE)
    ]
    events = [restore, *(event for event in before if event.time < restore.time)]
    return next(filter(None, (run.checkpoints.origins(event.value, event.guard) for event in events)), [])


def _is_part_of(optimizer: State, other: State) -> bool:
    """An optimizer that wraps others may be saved through them."""
    is_attribute = is_term(other.value, "attr") and optimizer.value in sources(other.value)
    return is_attribute or (other.role != "model" and other.value in contents(optimizer.value))


def _may_be_same(run: Run, state: State, other: State) -> bool:
    """The other is saved, but is only some item of an unseen collection, which may hold the thing."""
    if not other.saves or other.active or not is_term(other.value, "element", "item", "any"):
        return False
    return any(run.timeline.possible(entry.guard, in_use(run, state) or ALWAYS) for _, entry in other.saves)


def _written_as(run: Run, state: State, origin: Origin) -> list[Entry]:
    if origin.keys:
        written = [entry for _, entry in run.checkpoints.written(origin)]
        return [entry for entry in written if not (state.role == "ema" and _is_raw_weights(run, entry))]
    # A whole file, or all of a checkpoint, is handed to it. A library's object takes a file that holds nothing else.
    saves = run.checkpoints.sources(origin.root)
    exact = [save for save in saves if save in run.saves and run.checkpoints.match(origin.root, save) is Match.YES]
    if alone := [entry for save in exact for entry in save.entries if not entry.keys and "registry" not in save.traits]:
        return alone
    if state.role != "custom" and not state.defines("load_state_dict"):
        saves = [
            save for save in saves if not is_text(save) and not any(_is_known_state(run, each) for each in save.entries)
        ]
    entries = [entry for save in saves for entry in save.entries if not isinstance(entry.value, Const)]
    return [entry for entry in entries if not _is_known_state(run, entry)]


def _is_known_state(run: Run, entry: Entry) -> bool:
    return any(state.owner in run.states for state in run.states_in(entry.value))


def _is_raw_weights(run: Run, entry: Entry) -> bool:
    """It is the state of a network into which the loop never swaps other weights."""
    owner = entry.value.owner if isinstance(entry.value, Snapshot) else None
    if owner is None or run.roles.of.get(owner) != "model":
        return False
    return not any(owner in sources(event.subject or Value()) for event in run.events(Kind.RESTORE, Kind.MUTATE))


def missing(run: Run, state: State, guard: Guard, variant: str = "default") -> Hazard:
    words = run.timeline.setting(guard, run.resuming)
    return Hazard(checkpoint_place(run), {"name": state.name}, variant, story(run, state), subject=state, setting=words)


def missing_state(run: Run, role: str, needed: Callable[[Run, State], Guard]) -> Iterator[Hazard]:
    """The hazard for each object of this role that is in use, that `needed` says has state, and that is not saved."""
    for state in run.with_role(role):
        if state.active and is_missing(run, state):
            guard = run.timeline.all(in_use(run, state), needed(run, state))
            if guard:
                yield missing(run, state, guard)


def custom_changes(run: Run, state: State) -> list[Event]:
    """Where training changes an attribute of the user's own object that its `state_dict` mentions."""
    if not state.defines("state_dict") or not state.defines("load_state_dict"):
        return []
    assert isinstance(state.value, Object)
    text = run.method_text(state.value, "state_dict")
    whole = "__dict__" in text or "vars(" in text
    return [
        event
        for event in run.timeline.about(state.value, Kind.STORE)
        if run.inside(event)
        and (whole or re.search(rf"\b{re.escape(event.name)}\b", text))
        and not within_method(event, "set_epoch")
    ]
