"""The dict that a resume reads and the saves write: where a fix can keep one more entry."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import count

from resumelint.edits.errors import NoFixError
from resumelint.edits.expressions import string
from resumelint.repairs._needs import moves_tensors
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Loaded, Object, Value

Keys = tuple[object, ...]

_BY_LIBRARY = frozenset({"registry", "managed"})
_ANY_OBJECT = ("torch", "pickle", "accelerate", "lightning", "save")


@dataclass
class Store:
    run: Run
    root: Value
    """The loaded checkpoint."""
    saves: list[Event]
    is_beside: bool = False
    """A new entry goes into a file of its own, beside what these saves write."""

    @property
    def load(self) -> Event | None:
        return self.root.event if isinstance(self.root, Loaded) else None

    @property
    def readers(self) -> list[Event]:
        """Every load that would meet a new entry: the resume's, and any other of the same files."""
        if self.is_beside:
            return []
        sources = self.run.checkpoints.sources
        loads = self.run.timeline.events(Kind.LOAD)
        return [load for load in loads if load is self.load or (load.value and {*sources(load.value)} & {*self.saves})]

    @property
    def is_live(self) -> bool:
        """A library fills a dict of the user's own objects, as Fabric's and dcp's `load` do."""
        return self.load is not None and bool(self.load.entries)

    @property
    def gives_rest(self) -> bool:
        """The load returns the entries that it was not given a place for, as Fabric's does."""
        return self.is_live and all("live" in save.traits and save.subject for save in self.saves)

    def fills(self, keys: Keys) -> bool:
        """The dict that the library fills has this entry."""
        return self.load is not None and any(entry.keys == keys for entry in self.load.entries)

    @property
    def takes_values(self) -> bool:
        """A number or a tensor can be added to it, and read back by hand."""
        return self.gives_rest or not self.is_live

    @property
    def is_delegated(self) -> bool:
        """Unseen code writes it, and may keep only the keys that it knows."""
        return any("delegated" in save.traits for save in self.saves)

    @property
    def holds_tensors(self) -> bool:
        return all(save.name.partition(".")[0] in _ANY_OBJECT or "delegated" in save.traits for save in self.saves)

    @property
    def moves_tensors(self) -> bool:
        """The load may put tensors on another device than the CPU."""
        return not (self.is_beside or self.gives_rest) and moves_tensors(self.run, self.load)

    @property
    def is_per_process(self) -> bool:
        """Each process writes a file of its own, and reads that."""
        ranked = self.run.timeline.ranked
        return self.load is not None and all(ranked(event.path) for event in (self.load, *self.saves))

    def free_key(self, wanted: str) -> str:
        """A new key in the manner of those that are there."""
        if self.is_beside:
            return wanted
        if self._is_read_whole():
            raise NoFixError("the resume spreads or loops over the whole checkpoint, and would not expect another key")
        written = {key for save in self.saves for key in _keys_of(save)}
        if all(key.isupper() for key in written):
            wanted = wanted.upper()
        names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
        return next(name for name in names if name not in written)

    def _is_read_whole(self) -> bool:
        """It is spread into a call or another dict, looped over, or given as it is to a library's `load_state_dict`."""
        timeline = self.run.timeline
        for event in timeline.events(Kind.ASSIGN):
            if event.value is self.root and self.run.before(event):
                frame, name = event.place.frame, re.escape(event.place.code)
                text = frame.function.text if frame.function else frame.file.source.text
                spread = rf"\*\*{name}\s*[,)]|\.update\({name}\)"
                if re.search(rf"{spread}|\bfor [\w, ]+ in {name}(:|\.items\(|\.keys\()", text):
                    return True
        restores = (event for event in timeline.events(Kind.RESTORE) if event.value is self.root)
        return any(not _is_own(event.subject) for event in restores)

    def always_holds(self, keys: Keys) -> bool:
        """Every save writes the entry, and never `None` for it."""
        timeline = self.run.timeline
        for save in self.saves:
            entries = [each for each in save.entries if each.keys == keys and each.value is not timeline.none]
            if not timeline.follows(save.guard, timeline.logic.any(entry.guard for entry in entries)):
                return False
        return True


def stores(run: Run) -> list[Store]:
    """The checkpoints of the script's own making, the one that a resume reads most from first."""
    found = []
    loads = [load.value for load in run.timeline.events(Kind.LOAD) if run.before(load) and load.value]
    for root in dict.fromkeys([*run.loaded, *filter(run.checkpoints.is_own, loads)]):
        if isinstance(root, Loaded) and root.event.traits & _BY_LIBRARY:
            continue
        sources = [save for save in run.checkpoints.sources(root) if save in run.saves and _keys_of(save)]
        sources = [save for save in sources if not save.traits & _BY_LIBRARY]
        sources = [save for save in sources if save in run.resume_saves] or sources
        read = run.checkpoints.keys_read(root)
        # A file with fewer of the keys that a resume reads, such as the best model's, is no checkpoint to resume from.
        most = max((len(_keys_of(save) & read) for save in sources if run.inside(save)), default=0)
        if saves := [save for save in sources if len(_keys_of(save) & read) >= most]:
            found.append(Store(run, root, saves))
    return sorted(found, key=lambda store: -len(run.checkpoints.keys_read(store.root)))


def store_for_state(run: Run) -> Store | None:
    return next((store for store in stores(run) if store.holds_tensors), None)


def store_of(run: Run, save: Event) -> Store:
    """The checkpoint that this save writes."""
    for store in stores(run):
        if save in store.saves:
            return store
    raise NoFixError(f"no load in sight reads what `{save.place.callee}` writes")


def item_code(mapping: str, keys: Keys) -> str:
    return mapping + "".join(f"[{key_code(key)}]" for key in keys)


def key_code(key: object) -> str:
    if not isinstance(key, str | int):
        raise NoFixError("the entry's key is only worked out when the script runs")
    return string(key) if isinstance(key, str) else str(key)


def _is_own(value: Value | None) -> bool:
    return isinstance(value, Object) and value.cls is not None and value.cls.member("load_state_dict") is not None


def _keys_of(save: Event) -> set[str]:
    return {entry.keys[0] for entry in save.entries if entry.keys and isinstance(entry.keys[0], str)}
