"""Which saves and loads are checkpoints, which load reads which save, and where a loaded value comes from."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from resumelint.run.options import offered
from resumelint.run.paths import Match, Paths
from resumelint.run.states import Roles
from resumelint.run.timeline import Timeline
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import (
    UNKNOWN_KEY,
    Carried,
    Choice,
    Const,
    Loaded,
    Object,
    Reach,
    Snapshot,
    Term,
    Value,
    constant,
    descendants,
    is_term,
)


@dataclass(frozen=True)
class Origin:
    """An item of a loaded checkpoint: `root[keys[0]][keys[1]]...`. A key that is no constant stays a `Value`."""

    root: Value
    keys: tuple[object, ...]

    @property
    def load(self) -> Event | None:
        return self.root.event if isinstance(self.root, Loaded) else None


class Checkpoints:
    def __init__(self, timeline: Timeline, roles: Roles) -> None:
        self._timeline, self._roles = timeline, roles
        self.paths = Paths(timeline)
        self.unseen_roots = self._find_unseen_roots() | self._read_like_checkpoints()
        self._origins: dict[Value, list[Origin]] = {}
        self.is_loaded = Reach(self.is_read_in)
        """Whether a value is computed from a checkpoint."""
        self.sources = cache(self._sources)
        self._entries = cache(self._entries_under)
        self.is_own = cache(self._is_own)
        self.saves = self.find_saves()

    def find_saves(self) -> list[Event]:
        saves = [save for save in self._timeline.events(Kind.SAVE) if self._is_checkpoint(save)]
        regular = [save for save in saves if save.loops and not self.awaits_record(save)]
        return [save for save in saves if save in regular or not self._is_copy_of_best(save, regular)]

    def awaits_record(self, save: Event) -> bool:
        """It is taken only when a score beats the best so far."""
        tests = [atom.term for atom in self._timeline.tests(save.guard) if atom.term.op == "<"]
        records = [arg for test in tests for arg in test.args if isinstance(arg, Carried) and arg.updates]
        return any(not any(is_term(write.value, "+", "-") for write in record.updates) for record in records)

    def _is_copy_of_best(self, save: Event, regular: list[Event]) -> bool:
        """It is kept for the best model's sake, beside the checkpoint that an interrupted job goes on from."""
        if not save.loops or not any(len(save.keys & other.keys) > 1 for other in regular):
            return False
        loads = [load.value for load in self._timeline.events(Kind.LOAD) if load.value and load.time < save.time]
        return all(self.match(root, save) is not Match.YES for root in loads)

    def _is_checkpoint(self, save: Event) -> bool:
        return save.has_snapshot or (
            bool(self.partner(save)) if "delegated" in save.traits else not self._is_data_cache(save)
        )

    def _is_data_cache(self, save: Event) -> bool:
        """A dataset writes it while it is being built."""
        frames = (place.frame for place in save.place.callers())
        return any(
            frame.function.name == "__init__" and self._roles.of.get(frame.receiver) == "dataset"
            for frame in frames
            if frame.function and frame.receiver
        )

    def partner(self, event: Event) -> Event | None:
        """For `save` on an unseen object, its `load`; and the other way round."""
        other = Kind.LOAD if event.kind is Kind.SAVE else Kind.SAVE
        if "delegated" not in event.traits or event.subject is None:
            return None
        return next(iter(self._timeline.about(event.subject, other)), None)

    def _find_unseen_roots(self) -> set[Value]:
        """What an optimizer or a loader is restored from is a checkpoint, wherever it came from."""
        roots: set[Value] = set()
        for event in self._timeline.events(Kind.RESTORE):
            if self._roles.of.get(event.subject or Value(), "model") in ("model", "custom", "ema") or not event.value:
                continue
            if any(isinstance(part, Loaded | Snapshot) for part in descendants(event.value)):
                continue
            is_rng = self._roles.of.get(event.subject or Value()) == "rng"
            for value in self._alternatives(event.value):
                if is_rng and is_term(value, "method"):
                    continue  # the state of another generator, as that which `manual_seed` gives
                base = value.args[0] if isinstance(value, Term) and value.op == "item" else value
                is_parameter_list = type(base) is Value and base not in self._timeline.trace.names
                if not isinstance(value, Const):
                    roots.add(value if is_parameter_list else base)
        return roots

    def _alternatives(self, value: Value) -> Iterator[Value]:
        """What it may be, also where it is forgotten which holds when."""
        for option in self._timeline.values(value):
            if is_term(option, "any"):
                yield from (each for part in option.parts() for each in self._alternatives(part))
            else:
                yield option

    def _read_like_checkpoints(self) -> set[Value]:
        """What unseen code returns is a checkpoint if the keys of the loop's state and progress are read from it."""
        timeline = self._timeline
        saves = [save for save in timeline.events(Kind.SAVE) if save.loops and not is_text(save)]
        entries = [entry for save in saves for entry in save.entries if entry.keys]
        states = {entry.keys[0] for entry in entries if isinstance(entry.value, Snapshot)}
        counts = {entry.keys[0] for entry in entries if timeline.varies(entry.value)} - states
        read: dict[Value, set[object]] = {}
        for event in timeline.events(Kind.READ):
            root, item = event.subject, event.value
            if isinstance(root, Object) and isinstance(item, Term) and not timeline.varies(root):
                read.setdefault(root, set()).add(constant(item.args[1]))
        return {root for root, keys in read.items() if keys & states and keys & counts}

    def is_read_in(self, value: Value) -> bool:
        """It is a checkpoint, or the state of an object that was pickled whole in one."""
        if isinstance(value, Snapshot):
            return isinstance(value.owner, Term) and self.is_loaded(value.owner)
        return isinstance(value, Loaded) or value in self.unseen_roots

    def origin(self, value: Value) -> Origin | None:
        """The checkpoint item that this very value is."""
        keys: list[object] = []
        while not (isinstance(value, Loaded) or value in self.unseen_roots):
            if not isinstance(value, Term) or value.op not in ("item", "delegated"):
                return None
            if value.op == "item":
                keys.insert(0, constant(value.args[1], value.args[1]))
            value = value.args[0]
        return Origin(value, tuple(keys))

    def origins(self, value: Value | None, guard: Guard = ALWAYS) -> list[Origin]:
        """The checkpoint items that a value is computed from."""
        options = self._timeline.values(value, guard) if self.is_loaded(value) else []
        return list(dict.fromkeys(origin for option in options for origin in self._origins_of(option)))

    def _origins_of(self, value: Value) -> list[Origin]:
        if value not in self._origins:
            found = self._origins[value] = []
            for part in filter(self.is_loaded, descendants(value, self.ends_search)):
                if origin := self.origin(part):
                    found += [origin, *(each for extra in part.absorbed for each in self._absorbed(extra))]
                elif isinstance(part, Snapshot) and self.is_read_in(part):
                    found += self._origins_of(part.owner)
        return self._origins[value]

    def ends_search(self, value: Value) -> bool:
        """No further item of a checkpoint is to be found within the value."""
        return not self.is_loaded(value) or self.origin(value) is not None

    def _absorbed(self, extra: Value) -> list[Origin]:
        return [Origin(part, ()) for part in descendants(extra) if isinstance(part, Loaded)]

    def match(self, root: Value, save: Event) -> Match:
        load = root.event if isinstance(root, Loaded) else None
        if load is None:
            return Match.MAYBE
        if "delegated" in load.traits | save.traits:
            return Match.YES if load.subject is save.subject else Match.MAYBE
        if "managed" in load.traits:
            return Match.YES if save in self._resumed_by_trainer(load) else Match.NO
        if "registry" in load.traits:
            return Match.YES if "registry" in save.traits and save.subject is load.subject else Match.NO
        if "registry" in save.traits and "weights" not in load.traits:
            return Match.NO
        if _format(load) != _format(save) and _format(load) and _format(save):
            return Match.NO
        return self.paths.match(load.path, save)

    def _resumed_by_trainer(self, load: Event) -> list[Event]:
        """Of a trainer's own saves, those whose path fits best; and of these the full ones, if there are any."""
        own = [save for save in self._timeline.events(Kind.SAVE) if "managed" in save.traits]
        fits = {save: self.paths.match(load.path, save) for save in own if save.subject is load.subject}
        best = [save for save, fit in fits.items() if fit == max(fits.values())]
        return [save for save in best if "weights-alone" not in save.traits] or best

    def _sources(self, root: Value) -> list[Event]:
        """The saves whose files this load may read.

        Where the keys show which checkpoint is read, a file that only might be it, and has none of them, is not.
        """
        saves, read = [save for save in self.saves if self.match(root, save)], self.keys_read(root)
        if not read and self._has_own_file(root, saves):
            named = [save for save in saves if self.is_named(root, save) and self.paths.is_fixed(save.path)]
            return [save for save in saves if not save.keys or save in named]
        if not any(len(save.keys & read) > 1 or (read and read <= save.keys) for save in saves):
            return saves
        others = [save for save in saves if not save.keys & read and not self.is_named(root, save)]
        return [save for save in saves if not (save in others and (_is_closed(save) or is_text(save)))]

    def _has_own_file(self, root: Value, saves: list[Event]) -> bool:
        """All of it is given to an object whose bare state one of the saves writes."""
        takers = {event.subject for event in self._timeline.events(Kind.RESTORE) if event.value is root}
        states = (entry.value for save in saves if not save.keys for entry in save.entries)
        return any(isinstance(state, Snapshot) and state.owner in takers for state in states)

    def is_named(self, root: Value, save: Event) -> bool:
        """The paths agree, and not only in that all of a folder is listed, which the script may go on to filter."""
        patterns = self.paths.patterns(root.event.path) if isinstance(root, Loaded) else []
        return self.match(root, save) is Match.YES and not all(each.endswith("/*") for each in patterns)

    def written(self, origin: Origin) -> list[tuple[Event, Entry]]:
        """The entries that hold the item, or that the item lies within."""
        return [
            (save, entry)
            for save, entry in self._entries(origin.root, origin.keys[:1])
            if all(map(_same_key, entry.keys, origin.keys)) and self._timeline.possible(entry.guard)
        ]

    def _entries_under(self, root: Value, keys: tuple[object, ...]) -> list[tuple[Event, Entry]]:
        entries = ((save, entry) for save in self.sources(root) for entry in save.entries if entry.keys)
        return [(save, entry) for save, entry in entries if all(map(_same_key, entry.keys, keys))]

    def lacks(self, origin: Origin, but: Collection[Event] = ()) -> bool:
        """It is certain that no save which this load may read writes the key, leaving some out of account."""
        if not (
            origin.keys and all(isinstance(key, str | int) for key in origin.keys) and isinstance(origin.keys[-1], str)
        ):
            return False
        sources = [save for save in self.sources(origin.root) if save not in but]
        saves = [save for save in sources if save.keys]
        if not saves:
            return False
        for save in sources:
            unrelated = not save.keys and self.match(origin.root, save) is not Match.YES
            if unrelated and any(other.keys & self.keys_read(origin.root) for other in saves):
                continue
            if "managed" in save.traits or ("delegated" in save.traits and not _is_within_own_dict(origin, save)):
                return False
            for entry in save.entries:
                if self._may_hold(entry, origin.keys, save):
                    return False
        return True

    def _may_hold(self, entry: Entry, keys: tuple[object, ...], save: Event) -> bool:
        if not all(key is UNKNOWN_KEY or key == wanted for key, wanted in zip(entry.keys, keys, strict=False)):
            return False
        if entry.keys[:1] == (UNKNOWN_KEY,) and self._is_read_by_computed_key(entry):
            return False
        if len(entry.keys) >= len(keys):
            return True
        # A leaf above the key: a dict of unknown content, unless it is a bare model's weights or a dict that we saw.
        if isinstance(entry.value, Snapshot):
            seen = any(other.keys[: len(entry.keys)] == entry.keys != other.keys for other in save.entries)
            return not seen and (bool(entry.keys) or self._roles.of.get(entry.value.owner) != "model")
        return not isinstance(entry.value, Const)

    def _is_read_by_computed_key(self, entry: Entry) -> bool:
        """As in `saved[scaler.key]`: whatever that key is, it is not one that the script spells out for other state."""
        restores = self._timeline.about(entry.value.owner, Kind.RESTORE) if isinstance(entry.value, Snapshot) else []
        origins = [origin for event in restores for origin in self.origins(event.value)]
        return bool(origins) and all(origin.keys and isinstance(origin.keys[0], Value) for origin in origins)

    @cached_property
    def _keys_used(self) -> dict[Value, set[object]]:
        used: dict[Value, set[object]] = {}
        # Working out which options are possible is dear, so it is done only where one of them is an item.
        has_item = Reach(lambda value: bool(self._item(value)), lambda value: not isinstance(value, Choice | Carried))
        events = self._timeline.events(Kind.READ, Kind.RESTORE, Kind.ASSIGN)
        for read in {event.value for event in events if "target" not in event.modes}:  # a target asks for every key
            options = self._timeline.values(read) if isinstance(read, Term | Choice) and has_item(read) else []
            for origin in filter(None, map(self._item, options)):
                used.setdefault(origin.root, set()).add(origin.keys[0])
        starts = (loop.turn.first for loop in self._timeline.trace.loops if loop.turn)
        for origin in (each for start in starts for each in self.origins(start) if each.keys):
            used.setdefault(origin.root, set()).add(origin.keys[0])
        return used

    def _item(self, value: Value) -> Origin | None:
        """The item that the value is, as it stands or as a number."""
        origin = self.origin(value.args[0] if isinstance(value, Term) and value.op in ("int", "+") else value)
        return origin if origin and origin.keys else None

    def keys_read(self, root: Value) -> set[object]:
        return self._keys_used.get(root, set())

    def keys_taken(self, root: Value) -> set[object]:
        """Less those that are only printed, as fine-tuning does with the epoch, unless a resume was asked for."""
        shown = {origin.keys[0] for origin in self._only_shown if origin.root is root}
        if shown and isinstance(root, Loaded) and not self._timeline.asks_to_resume(root.event):
            return self.keys_read(root) - shown
        return self.keys_read(root)

    @cached_property
    def _only_shown(self) -> list[Origin]:
        timeline = self._timeline
        items = {
            each.value: origin for each in timeline.events(Kind.READ) if (origin := self._item(each.value or Value()))
        }
        has_item = Reach(items.__contains__)

        def within(values: Iterable[Value | None]) -> set[Value]:
            holders = (value for value in values if value and has_item(value))
            return set(descendants(Term("any", tuple(holders)))) & items.keys()  # in one go, as they share most parts

        shown = within(arg for event in timeline.events(Kind.SHOW) for arg in event.args or ())
        if not shown:
            return []
        others = (event for event in timeline.trace.events if event.kind not in (Kind.READ, Kind.SHOW))
        used = within(value for event in others for value in (event.value, event.path, *(event.args or ())))
        used |= within(loop.turn.first for loop in timeline.trace.loops if loop.turn)
        return [origin for value, origin in items.items() if value in shown and value not in used]

    def _is_own(self, root: Value) -> bool:
        """The file that it reads is, by its path or by its keys, one that this script writes."""
        for save in self.sources(root):
            if self.match(root, save) is Match.YES or self._goes_on_from(root, save):
                return True
            changing = {entry.keys[0] for entry in save.entries if entry.keys and self.is_training_state(entry)}
            if changing & self.keys_taken(root):
                return True
        return False

    def _goes_on_from(self, root: Value, save: Event) -> bool:
        """The loop keeps the file up to date, and it is an option's default or is put back along with its average."""
        if not isinstance(root, Loaded) or not save.loops or not save.has_snapshot or self.awaits_record(save):
            return False
        paths = offered(self._timeline, root.event.path)
        return any(self.paths.match(path, save) is Match.YES for path in paths) or self._keeps_averaging(root, save)

    def _keeps_averaging(self, root: Value, save: Event) -> bool:
        """The script saves only weights and their average, and gives each its own back. Fine-tuning takes one."""
        held = {(entry.value.owner, entry.keys) for entry in save.entries if isinstance(entry.value, Snapshot)}
        if {self._roles.of.get(owner) for owner, _ in held} != {"model", "ema"}:
            return False
        if any(self.is_training_state(entry) for each in self.saves if each.has_snapshot for entry in each.entries):
            return False
        return all(
            any(Origin(root, keys) in self.origins(each.value) for each in self._timeline.about(owner, Kind.RESTORE))
            for owner, keys in held
        )

    def is_training_state(self, entry: Entry) -> bool:
        if isinstance(entry.value, Snapshot):
            return self._roles.of.get(entry.value.owner, "model") not in ("model", "ema", "custom")
        return self._timeline.varies(entry.value)


def _is_closed(save: Event) -> bool:
    """All its keys are known."""
    keys = save.keys
    return bool(keys) and all(isinstance(key, str) for key in keys) and not save.traits & {"delegated", "managed"}


def _is_within_own_dict(origin: Origin, save: Event) -> bool:
    """Unseen code may add keys of its own to a checkpoint, but not to a dict within it."""
    return len(origin.keys) > 1 and origin.keys[0] in save.keys


def _same_key(written: object, read: object) -> bool:
    return written == read or (isinstance(read, Value) and not isinstance(written, str))


def is_text(event: Event) -> bool:
    return _format(event) in ("json", "yaml")


def _format(event: Event) -> str:
    """Text formats and binary ones do not read each other's files."""
    library = event.name.partition(".")[0]
    return library if library in ("json", "yaml") else "binary" if library in ("torch", "pickle") else ""
