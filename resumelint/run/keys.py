"""The keys that a resume reads, held against those that the saves write."""

from collections.abc import Iterator
from typing import NamedTuple

from resumelint.run.checkpoints import Origin
from resumelint.run.context import held_state
from resumelint.run.counters import Counter
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.run.stakes import LIBRARY_STATE, is_missing
from resumelint.run.states import State, contents
from resumelint.trace.events import Entry, Event, Kind, Place
from resumelint.trace.values import Reach, Value, descendants, is_term


class KeyRead(NamedTuple):
    place: Place
    origin: Origin
    reader: State | Counter | None
    """What is restored from it."""

    @property
    def key(self) -> str:
        """As a message spells it."""
        keys = self.origin.keys
        return "".join(f"[{key!r}]" for key in keys) if len(keys) > 1 else repr(keys[0])


def _demands(run: Run) -> Iterator[tuple[Event, Origin]]:
    """Each `checkpoint[key]` before training whose `KeyError` nothing would catch."""
    for read in filter(run.before, run.timeline.events(Kind.READ)):
        origin = run.checkpoints.origin(read.value or Value())
        if origin and origin.keys and "attempt" not in read.modes:
            yield read, origin


def _is_unwritten(run: Run, origin: Origin) -> bool:
    checkpoints = run.checkpoints
    sources = checkpoints.sources(origin.root)
    if not any(save in run.saves for save in sources) or not checkpoints.is_own(origin.root) or origin.root.absorbed:
        return False
    finished = list(filter(run.rewrites_finished_file, sources))  # an interrupted run has not come to these
    return checkpoints.lacks(origin, but=finished) and not _may_be_added(run, origin)


def _may_be_added(run: Run, origin: Origin) -> bool:
    """With no loop in sight, neither are a framework's hooks. One that is handed the dict may put a key into it."""
    saves = [] if run.has_loop else run.checkpoints.sources(origin.root)
    dicts = {origin.root, *(entry.container for save in saves for entry in save.entries)}
    given = (arg for call in run.timeline.events(Kind.CALL) for arg in call.args or ())
    return bool(saves) and any(not dicts.isdisjoint(run.timeline.values(arg)) for arg in given)


def unwritten_keys(run: Run) -> list[KeyRead]:
    """The reads that fail, since no save has the key. One for each key."""
    found: dict[object, KeyRead] = {}
    for read, origin in _demands(run):
        if _is_unwritten(run, origin) and not _is_optional(run, read, origin):
            found.setdefault((origin.root, origin.keys[0]), KeyRead(read.place, origin, _reader(run, origin)))
    readers = [each.reader for each in found.values()]
    return [*found.values(), *(each for each in _never_handed_over(run) if each.reader not in readers)]


def _reader(run: Run, origin: Origin) -> State | Counter | None:
    for state in run.states.values():
        if any(origin in run.checkpoints.origins(event.value) for event in state.restores):
            return state
    return next((counter for counter in run.counters if origin in counter.origins), None)


def _is_optional(run: Run, read: Event, origin: Origin) -> bool:
    timeline = run.timeline
    # It stands under a test for its key, which may have grown too intricate to be known for one.
    container, key = read.value.parts() if read.value else (None, None)
    asks = Reach(lambda term: is_term(term, "in") and tuple(term.parts()) == (key, container))
    tests = [atom.term for atom in timeline.tests(read.guard) if atom.term.op != "in"]
    if not timeline.possible(read.guard, run.resuming) or any(asks(t) or timeline.chosen_by(t, asks) for t in tests):
        return True
    if not run.has_loop and not timeline.follows(run.resuming, read.guard):
        reader = _reader(run, origin)
        return not (reader and reader.saves)  # the branch may be for the files of another saver
    # A shared helper reads the key only under a setting, and writes it only if its caller has such a thing.
    writers = {place.frame.function for save in run.checkpoints.sources(origin.root) for place in save.place.callers()}
    may_write = any(function and origin.keys[0] in function.summary.stored_keys for function in writers)
    return may_write and not timeline.follows(run.resuming, read.guard)


def _never_handed_over(run: Run) -> Iterator[KeyRead]:
    """Unseen code writes the checkpoint, but it is never given the state or the counter that is read back from it."""
    checkpoints = run.checkpoints
    for state in run.states.values() if run.checkpoint and "delegated" in run.checkpoint.traits else ():
        is_known = state.role not in ("model", "rng") and (state.role != "custom" or state.defines("state_dict"))
        if state.restores and is_known and state.holder is None and is_missing(run, state):
            event = state.restores[0]
            origins = checkpoints.origins(event.value, event.guard)[:1]
            yield from (KeyRead(event.place, origin, state) for origin in origins if origin.keys)
    demanded = {origin for _, origin in _demands(run) if len(origin.keys) == 1 and not checkpoints.written(origin)}
    for counter in (each for each in run.counters if each.cell):
        for origin in filter(demanded.__contains__, counter.origins):
            saves = [save for save in run.saves if checkpoints.match(origin.root, save) is Match.YES]
            if saves and all(_is_whole_record(run, save, origin) for save in saves):
                yield KeyRead(counter.restored_at or counter.built, origin, counter)


def _is_whole_record(run: Run, save: Event, origin: Origin) -> bool:
    """The script keeps its own numbers in the dict and reads them back, and passes none under the key's name."""
    if save.args is None or run.checkpoints.partner(save) is None or origin.keys[0] in save.args.keywords:
        return False
    plain = {entry.keys[0] for entry in save.entries if entry.keys and not run.states_in(entry.value)}
    unnamed = any(run.timeline.varies(arg) for arg in save.args.positional if arg is not save.value)
    known = all(isinstance(entry.keys[0], str) for entry in save.entries if entry.keys)
    return known and not unnamed and len(plain & run.checkpoints.keys_read(origin.root)) > 1


def keys_left_out(run: Run) -> list[tuple[KeyRead, Event]]:
    """Several places write the file that a resume reads, and this save leaves out a key that the others have."""
    checkpoints, found = run.checkpoints, dict[Origin, tuple[KeyRead, Event]]()
    for read, origin in _demands(run):
        holding = [save for save, _ in checkpoints.written(origin)] if len(origin.keys) == 1 else []
        if not holding or any(checkpoints.origins(atom.term) for atom in run.timeline.tests(read.guard)):
            continue
        for save in (each for each in checkpoints.sources(origin.root) if each not in holding and run.inside(each)):
            keys = {entry.keys[:1] for entry in save.entries}
            closed = len(keys) > 1 and all(key and isinstance(key[0], str) for key in keys)
            same_file = checkpoints.is_named(origin.root, save) and checkpoints.paths.is_fixed(save.path)
            if closed and same_file and run.timeline.possible(save.guard, read.guard):
                found.setdefault(origin, (KeyRead(read.place, origin, None), save))
    return list(found.values())


def misnamed_keys(run: Run) -> list[tuple[State | Counter, KeyRead]]:
    """`if key in checkpoint` or `.get(key)`, where the reader is saved under another key and so is never restored."""
    used = [state for state in run.states.values() if state.active or state.role in ("model", "loader")]
    readers: list[State | Counter] = [*used, *run.counters]
    return [(reader, read) for reader in readers if (read := _misnamed_key(run, reader))]


def _misnamed_key(run: Run, reader: State | Counter) -> KeyRead | None:
    if not reader.saves or not reader.saves[0][1].keys or reader.restored:
        return None
    if isinstance(reader, Counter):
        reads = [(run.timeline.trace.places.get(part, reader.built), part) for part in descendants(reader.initial)]
    else:
        # The restore is among the events that a resume cannot reach.
        restores = (event for event in run.timeline.trace.events if event.kind is Kind.RESTORE)
        tried = [event for event in restores if event.subject in reader.members]
        reads = [(event.place, part) for event in tried[:1] for part in descendants(event.value or Value())]
        tries = [origin for _, part in reads if (origin := run.checkpoints.origin(part)) and origin.keys]
        own = {entry.keys for _, entry in reader.saves}
        held = (held_state(run, entry) for origin in tries for _, entry in run.checkpoints.written(origin))
        if any(each.keys in own for each in tries) or (reader.role == "model" and any(held)):
            return None  # a key with its state, or with other weights, is tried too; the rest are for others' files
    for place, value in reads:
        origin = run.checkpoints.origin(value)
        # Under the same key in another file, it is left out of this one on purpose.
        is_other = origin and all(entry.keys[: len(origin.keys)] != origin.keys for _, entry in reader.saves)
        if origin and is_other and _is_unwritten(run, origin):
            return KeyRead(place, origin, reader)
    return None


def foreign_key(run: Run, reader: State) -> tuple[KeyRead, Entry, State] | None:
    """Its only restore reads an entry that holds another object's state: the read, the entry and that object."""
    if len(reader.restores) != 1 or not (reader.saves or reader.role in LIBRARY_STATE):
        return None
    origin = run.checkpoints.origin(reader.restores[0].value or Value())
    if origin is None or not origin.keys or not run.checkpoints.is_own(origin.root):
        return None
    written = [entry for _, entry in run.checkpoints.written(origin)]
    owners = [held_state(run, entry) for entry in written]
    if owners and owners[0] and all(owner and _are_distinct(run, owner, reader) for owner in owners):
        return KeyRead(reader.restores[0].place, origin, reader), written[0], owners[0]
    return None


def _are_distinct(run: Run, owner: State, reader: State) -> bool:
    """Two objects of one run, not alternatives or an object and its wrapper."""
    if owner.role == "ema" or (not reader.saves and (owner.role not in LIBRARY_STATE or owner.role == reader.role)):
        return False  # it may be the same object under another name
    nested = owner.value in contents(reader.value) or reader.value in contents(owner.value)
    same_entry = {entry.keys for _, entry in owner.saves} & {entry.keys for _, entry in reader.saves}
    return run.timeline.possible(owner.built_guard, reader.built_guard) and not nested and not same_entry


def template_entries(run: Run, load: Event) -> list[tuple[State, Event]]:
    """For a load that fills a dict in place: each object whose state is in that dict, and where it was taken."""
    parts = {part for entry in load.entries for part in descendants(entry.value)}
    taken = [event for event in run.timeline.events(Kind.CAPTURE) if event.value in parts]
    return [(run.states[event.subject], event) for event in taken if event.subject in run.states]
