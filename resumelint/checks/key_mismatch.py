"""RSM306: a key is read that is never written, or that holds another object's state."""

from __future__ import annotations

import re
from collections.abc import Iterator

from resumelint.checks._state import checkpoint_place, is_missing
from resumelint.checks.hazard import Hazard
from resumelint.run.checkpoints import Origin
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.run.states import State, contents
from resumelint.trace.events import Entry, Event, Kind, Place
from resumelint.trace.values import Object, Reach, Snapshot, Value, descendants, is_term

YIELDS_TO = ("RSM102", "RSM203", "RSM301", "RSM302", "RSM303", "RSM304", "RSM310", "RSM207")
NEEDS_RESUME = False
_BY_A_LIBRARY = ("optimizer", "scheduler", "scaler")


def check(run: Run) -> Iterator[Hazard]:
    if run.saves:
        absent = list(_absent_keys(run))
        yield from absent
        yield from (each for each in _never_saved(run) if all(each.subject is not other.subject for other in absent))
        yield from _never_told(run)
        yield from _absent_in_one_save(run)
        yield from _guarded_misses(run)
        yield from _wrong_owners(run)
        yield from _taken_by_the_load(run)


def _key(origin: Origin) -> str:
    return "".join(f"[{key!r}]" for key in origin.keys) if len(origin.keys) > 1 else repr(origin.keys[0])


def _related(run: Run, origin: Origin) -> list[tuple[Place | None, str]]:
    saves = [save for save in run.checkpoints.sources(origin.root) if any(entry.keys for entry in save.entries)]
    return [(checkpoint_place(run, save), "the checkpoint is built here") for save in saves[:1]]


def _is_absent(run: Run, origin: Origin | None) -> bool:
    checkpoints = run.checkpoints
    if origin is None or not any(save in run.saves for save in checkpoints.sources(origin.root)):
        return False
    return checkpoints.is_own(origin.root) and checkpoints.lacks(origin) and not origin.root.absorbed


def _absent_keys(run: Run) -> Iterator[Hazard]:
    """`checkpoint[key]`, which raises."""
    seen: set[tuple[Value, object]] = set()
    for read in filter(run.before, run.timeline.events(Kind.READ)):
        origin = run.checkpoints.origin(read.value or Value())
        if (
            origin is None
            or not origin.keys
            or "attempt" in read.modes
            or (origin.root, origin.keys[0]) in seen
            or not _is_absent(run, origin)
        ):
            continue
        if not run.timeline.possible(read.guard, run.resuming) or _is_asked_for(run, read):
            continue
        if _is_for_another_script(run, read, origin):
            continue
        seen.add((origin.root, origin.keys[0]))
        restored = (
            state
            for state in run.states.values()
            for event in state.restores
            if origin in run.checkpoints.origins(event.value)
        )
        subject = next(restored, None) or next((each for each in run.counters if origin in each.origins), None)
        yield Hazard(read.place, {"key": _key(origin)}, related=_related(run, origin), subject=subject)


def _taken_by_the_load(run: Run) -> Iterator[Hazard]:
    """What `Fabric.load` returns lacks the keys of the dict that it has filled."""
    reads = [read for read in run.timeline.notes("withheld-key") if run.before(read) and "attempt" not in read.modes]
    for read in reads[:1]:
        related = [(getattr(read.subject, "place", None), "this load takes the key out")]
        yield Hazard(read.place, {"key": run.timeline.name(read.value)}, "taken", related)


def _is_asked_for(run: Run, read: Event) -> bool:
    """It stands under a test for its key, which may have grown too intricate to be known for one."""
    container, key = read.value.parts() if read.value else (None, None)
    tests = [atom.term for atom in run.timeline.tests(read.guard) if atom.term.op != "in"]
    asks = Reach(lambda term: is_term(term, "in") and tuple(term.parts()) == (key, container))
    return any(asks(test) or run.timeline.chosen_by(test, asks) for test in tests)


def _is_for_another_script(run: Run, read: Event, origin: Origin) -> bool:
    """A shared helper reads the key only under a setting, and writes it only if its caller has such a thing."""
    if run.timeline.follows(run.resuming, read.guard):
        return False
    writers = {place.frame.function for save in run.checkpoints.sources(origin.root) for place in save.place.callers()}
    stored = re.compile(rf"""\[["']{re.escape(str(origin.keys[0]))}["']\] *=(?!=)""")
    return any(function and stored.search(function.text) for function in writers)


def _absent_in_one_save(run: Run) -> Iterator[Hazard]:
    """Several places write the file that a resume reads, and one of them leaves out a key that it needs."""
    checkpoints, seen = run.checkpoints, set()
    for read in filter(run.before, run.timeline.events(Kind.READ)):
        origin = checkpoints.origin(read.value or Value())
        if origin is None or len(origin.keys) != 1 or "attempt" in read.modes or origin in seen:
            continue
        asks_first = any(checkpoints.origins(atom.term) for atom in run.timeline.tests(read.guard))
        holding = [save for save, _ in checkpoints.written(origin)]
        for save in checkpoints.sources(origin.root) if holding and not asks_first else ():
            keys = [entry.keys[:1] for entry in save.entries]
            closed = len(set(keys)) > 1 and all(key and isinstance(key[0], str) for key in keys)
            same_file = checkpoints.match(origin.root, save) is Match.YES and checkpoints.paths.is_fixed(save.path)
            if (
                save not in holding
                and closed
                and same_file
                and run.inside(save)
                and run.timeline.possible(save.guard, read.guard)
            ):
                seen.add(origin)
                related = [(read.place, "a resume reads the key here"), (holding[0].place, "this save has it")]
                yield Hazard(checkpoint_place(run, save), {"key": _key(origin)}, "one-save", related)
                break


def _never_saved(run: Run) -> Iterator[Hazard]:
    """Unseen code writes the checkpoint, but it is never given the state that is read back from it."""
    for state in run.states.values() if run.checkpoint and "delegated" in run.checkpoint.traits else ():
        if state.restores and state.role not in ("model", "rng") and state.holder is None and is_missing(run, state):
            event = state.restores[0]
            origin = next(iter(run.checkpoints.origins(event.value, event.guard)), None)
            if origin and origin.keys and (state.role != "custom" or state.defines("state_dict")):
                yield Hazard(event.place, {"key": _key(origin)}, related=_related(run, origin), subject=state)


def _never_told(run: Run) -> Iterator[Hazard]:
    """Unseen code hands back the script's own dict, from which a counter is read that was never put into it."""
    for counter in run.counters:
        for origin in (each for each in counter.origins if len(each.keys) == 1 and not run.checkpoints.written(each)):
            saves = [save for save in run.saves if run.checkpoints.match(origin.root, save) is Match.YES]
            strict = any(
                run.checkpoints.origin(read.value or Value()) == origin for read in run.timeline.events(Kind.READ)
            )
            if saves and strict and counter.cell and all(_is_whole_record(run, save, origin) for save in saves):
                yield Hazard(
                    counter.restored_at or counter.built,
                    {"key": _key(origin)},
                    related=_related(run, origin),
                    subject=counter,
                )


def _is_whole_record(run: Run, save: Event, origin: Origin) -> bool:
    """The script keeps its own numbers in the dict and reads them back, and passes none under the key's name."""
    if "delegated" not in save.traits or save.args is None or run.checkpoints.partner(save) is None:
        return False
    plain = {entry.keys[0] for entry in save.entries if entry.keys and not run.states_in(entry.value)}
    unnamed = any(run.timeline.varies(arg) for arg in save.args.positional if arg is not save.value)
    known = all(isinstance(entry.keys[0], str) for entry in save.entries if entry.keys)
    return (
        known
        and len(plain & run.checkpoints.keys_read(origin.root)) > 1
        and not unnamed
        and origin.keys[0] not in save.args.keywords
    )


def _guarded_misses(run: Run) -> Iterator[Hazard]:
    """`if key in checkpoint` or `.get(key)`, where the state is there under another key and is not read from it."""
    checkpoints = run.checkpoints
    for state in run.states.values():
        if state.saves and not state.restored and (state.active or state.role in ("model", "loader")):
            tried = [
                event
                for event in run.timeline.trace.events
                if event.kind is Kind.RESTORE and event.subject in state.members
            ]
            for event in tried[:1]:
                origins = [checkpoints.origin(part) for part in descendants(event.value or Value())]
                origin = next((each for each in origins if each and each.keys and _is_absent(run, each)), None)
                if origin and _has_other_key(state.saves, origin):
                    yield _miss(run, event.place, origin, state.name, state.saves[0][1], state)
    for counter in run.counters:
        if counter.saves and not counter.restored:
            for part in descendants(counter.initial):
                origin = checkpoints.origin(part)
                if origin and origin.keys and _is_absent(run, origin) and _has_other_key(counter.saves, origin):
                    place = run.timeline.trace.places.get(part, counter.built)
                    yield _miss(run, place, origin, counter.name, counter.saves[0][1], counter)
                    break


def _has_other_key(saves: list[tuple[Event, Entry]], origin: Origin) -> bool:
    """Under the same key in another file, it is left out of this one on purpose."""
    return bool(saves[0][1].keys) and all(entry.keys[: len(origin.keys)] != origin.keys for _, entry in saves)


def _miss(run: Run, place: Place, origin: Origin, name: str, entry: Entry, subject: object) -> Hazard:
    fields = {
        "key": _key(origin),
        "name": name,
        "written": repr(entry.keys[: len(origin.keys)][-1]),
    }
    return Hazard(place, fields, "guarded", [(entry.place, f"`{name}` is saved here")], subject=subject)


def _wrong_owners(run: Run) -> Iterator[Hazard]:
    for state in run.states.values():
        for event in (
            state.restores if (state.saves or state.role in _BY_A_LIBRARY) and len(state.restores) == 1 else ()
        ):
            origin = run.checkpoints.origin(event.value or Value())
            written = [entry for _, entry in run.checkpoints.written(origin)] if origin and origin.keys else []
            if origin is None or not written or not run.checkpoints.is_own(origin.root):
                continue
            owners = [
                run.states.get(entry.value.owner) if isinstance(entry.value, Snapshot) else None for entry in written
            ]
            if all(owner and owner is not state and _are_distinct(run, owner, state) for owner in owners) and owners[0]:
                fields = {"key": _key(origin), "name": state.name, "other": owners[0].name}
                related = [(written[0].place, f"`{owners[0].name}` is saved here")]
                yield Hazard(event.place, fields, "other", related, subject=state)


def _are_distinct(run: Run, owner: State, reader: State) -> bool:
    """Two objects of one run, not alternatives or an object and its wrapper."""
    guards = [each.value.built.guard for each in (owner, reader) if isinstance(each.value, Object)]
    nested = owner.value in contents(reader.value) or reader.value in contents(owner.value)
    same_entry = {entry.keys for _, entry in owner.saves} & {entry.keys for _, entry in reader.saves}
    if not reader.saves and (owner.role not in _BY_A_LIBRARY or owner.role == reader.role):
        return False  # it may be the same object under another name
    return run.timeline.possible(*guards) and not nested and not same_entry and owner.role != "ema"
