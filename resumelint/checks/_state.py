"""What the rules about state that is missing from a checkpoint have in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from resumelint.analysis.facts.checkpoints import Origin, is_text
from resumelint.analysis.facts.paths import Match
from resumelint.analysis.facts.skips import within_method
from resumelint.analysis.facts.things import Thing, contents, sources
from resumelint.analysis.logic import ALWAYS, Guard
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Entry, Event, Kind, Place
from resumelint.analysis.values import Const, Object, State, Value, is_term
from resumelint.rule import Hazard

Related = list[tuple[Place | None, str]]


def checkpoint_place(run: Run, save: Event | None = None) -> Place:
    """Where an entry would be added: the dict that holds the checkpoint's other state, else the call that saves."""
    save = save or run.checkpoint
    assert save is not None
    held = [entry for entry in save.entries if entry.container and isinstance(entry.value, State)]
    if not held or save.traits & {"registry", "managed"} or held[0].container is None:
        return save.place
    return held[0].container.place


def load_place(run: Run) -> Place:
    """Where a resume reads its checkpoint."""
    assert run.restore is not None
    loads = [origin.load for origin in run.checkpoints.origins(run.restore.value) if origin.load]
    loads.sort(key=is_text)
    return (loads[0] if loads else run.restore).place


def story(run: Run, thing: Thing) -> Related:
    """Where the state is built, saved and restored; failing that, where the checkpoint is."""
    saved = (thing.saves[0][1].place, f"`{thing.name}` is saved here") if thing.saves else None
    restored = (thing.restores[0].place, f"`{thing.name}` is restored here") if thing.restores else None
    return [
        (thing.built, f"`{thing.name}` is built here"),
        saved or (run.checkpoint.place if run.checkpoint else None, "the checkpoint is written here"),
        restored or (load_place(run) if run.restore else None, "the checkpoint is read here"),
    ]


def in_use(run: Run, thing: Thing) -> Guard:
    """The condition under which a resumed run uses the state."""
    used = run.logic.any(event.guard for event in thing.active)
    built = thing.built_guard
    return run.scene.all(used, built, run.resuming)


def outlives_loop(run: Run, thing: Thing) -> bool:
    return not isinstance(thing.value, Object) or not run.inside(thing.value.built)


def is_missing(run: Run, thing: Thing) -> bool:
    """It lasts from turn to turn, and is proved not to be in the checkpoint."""
    return outlives_loop(run, thing) and is_absent(run, thing)


def is_absent(run: Run, thing: Thing) -> bool:
    """It is proved that the checkpoint lacks it."""
    if run.checkpoint is None or thing.saved or thing.hidden:
        return False
    if any(run.checkpoints.partner(save) and save.subject in set(sources(thing.value)) for save in run.saves):
        return False
    if _saves_itself(run, thing):
        return False
    if thing.role == "optimizer" and any(each.saves and _is_part_of(thing, each) for each in run.things.values()):
        return False
    if thing.model is None and any(_may_be_same(run, thing, each) for each in run.things.values()):
        return False
    # Something that we cannot identify is written under the key that it is restored from.
    for event in thing.restores:
        origins = _read_from(run, event)
        written = [entry for origin in origins for entry in _written_as(run, thing, origin)]
        if not origins or any(run.scene.possible(entry.guard, event.guard) for entry in written):
            return False
    return bool(thing.restores) or not thing.restored


def _saves_itself(run: Run, thing: Thing) -> bool:
    """One of its own methods writes a file, and it is not the trainer."""
    writers = {place.frame.receiver for save in run.saves for place in save.place.callers()}
    return thing.value in writers and all(place.frame.receiver is not thing.value for place in run.loop.place.callers())


def _read_from(run: Run, restore: Event) -> list[Origin]:
    """What a restore reads; where it takes the state of another object, what that was loaded from."""
    before = [event for state in run.states_in(restore.value) for event in run.scene.about(state.owner, Kind.RESTORE)]
    events = [restore, *(event for event in before if event.time < restore.time)]
    return next(filter(None, (run.checkpoints.origins(event.value, event.guard) for event in events)), [])


def _is_part_of(optimizer: Thing, other: Thing) -> bool:
    """An optimizer that wraps others may be saved through them."""
    is_attribute = is_term(other.value, "attr") and optimizer.value in sources(other.value)
    return is_attribute or (other.role != "model" and other.value in contents(optimizer.value))


def _may_be_same(run: Run, thing: Thing, other: Thing) -> bool:
    """The other is saved, but is only some item of an unseen collection, which may hold the thing."""
    if not other.saves or other.active or not is_term(other.value, "element", "item", "any"):
        return False
    return any(run.scene.possible(entry.guard, in_use(run, thing) or ALWAYS) for _, entry in other.saves)


def _written_as(run: Run, thing: Thing, origin: Origin) -> list[Entry]:
    if origin.keys:
        written = [entry for _, entry in run.checkpoints.written(origin)]
        return [entry for entry in written if not (thing.role == "ema" and _is_raw_weights(run, entry))]
    # A whole file, or all of a checkpoint, is handed to it. A library's object takes a file that holds nothing else.
    saves = run.checkpoints.sources(origin.root)
    exact = [save for save in saves if save in run.saves and run.checkpoints.match(origin.root, save) is Match.YES]
    if alone := [entry for save in exact for entry in save.entries if not entry.keys and "registry" not in save.traits]:
        return alone
    if thing.role != "custom" and not thing.defines("load_state_dict"):
        saves = [
            save for save in saves if not is_text(save) and not any(_is_known_state(run, each) for each in save.entries)
        ]
    entries = [entry for save in saves for entry in save.entries if not isinstance(entry.value, Const)]
    return [entry for entry in entries if not _is_known_state(run, entry)]


def _is_known_state(run: Run, entry: Entry) -> bool:
    return any(state.owner in run.things for state in run.states_in(entry.value))


def _is_raw_weights(run: Run, entry: Entry) -> bool:
    """It is the state of a network into which the loop never swaps other weights."""
    owner = entry.value.owner if isinstance(entry.value, State) else None
    if owner is None or run.roles.of.get(owner) != "model":
        return False
    return not any(owner in sources(event.subject or Value()) for event in run.events(Kind.RESTORE, Kind.MUTATE))


def missing(run: Run, thing: Thing, guard: Guard, variant: str = "default") -> Hazard:
    words = run.scene.setting(guard, run.resuming)
    return Hazard(checkpoint_place(run), {"name": thing.name}, variant, story(run, thing), subject=thing, setting=words)


def missing_state(run: Run, role: str, needed: Callable[[Run, Thing], Guard]) -> Iterator[Hazard]:
    """The hazard for each object of this role that is in use, that `needed` says has state, and that is not saved."""
    for thing in run.with_role(role):
        if thing.active and is_missing(run, thing):
            guard = run.scene.all(in_use(run, thing), needed(run, thing))
            if guard:
                yield missing(run, thing, guard)


def custom_changes(run: Run, thing: Thing) -> list[Event]:
    """Where training changes an attribute of the user's own object that its `state_dict` mentions."""
    if not thing.defines("state_dict") or not thing.defines("load_state_dict"):
        return []
    assert isinstance(thing.value, Object)
    text = run.method_text(thing.value, "state_dict")
    whole = "__dict__" in text or "vars(" in text
    return [
        event
        for event in run.scene.about(thing.value, Kind.STORE)
        if run.inside(event)
        and (whole or re.search(rf"\b{re.escape(event.name)}\b", text))
        and not within_method(event, "set_epoch")
    ]
