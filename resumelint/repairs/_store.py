"""The dict that a resume reads and the saves write, where a fix can keep one more entry."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._naming import Reference
from resumelint.repairs._other_uses import is_read_whole
from resumelint.repairs._syntax import Keys, guarded, item_code, key_code, plus, unused_key
from resumelint.run.checkpoints import Origin
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Loaded, Value, constant, is_term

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
        return Origin(self.root, ()).load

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
    def holds_tensors(self) -> bool:
        return all(save.name.partition(".")[0] in _ANY_OBJECT or "delegated" in save.traits for save in self.saves)

    @property
    def moves_tensors(self) -> bool:
        """The load may put tensors on another device than the CPU."""
        if self.is_beside or self.gives_rest:
            return False
        given = self.load.given if self.load else None
        return given is None or not all(map(_is_cpu, self.run.timeline.values(given.get("map_location"))))

    @property
    def is_per_process(self) -> bool:
        """Each process writes a file of its own, and reads that."""
        ranked = self.run.timeline.ranked
        return self.load is not None and all(ranked(event.path) for event in (self.load, *self.saves))

    def free_key(self, editor: Editor, wanted: str) -> str:
        """A new key in the manner of those that are there."""
        if self.is_beside:
            return wanted
        if is_read_whole(self.run, editor, self.root):
            raise NoFixError("the resume spreads or loops over the whole checkpoint, and would not expect another key")
        written = {key for save in self.saves for key in _keys_of(save)}
        return unused_key(wanted.upper() if all(key.isupper() for key in written) else wanted, written)

    def doubt_if_delegated(self, editor: Editor) -> None:
        if any("delegated" in save.traits for save in self.saves):
            editor.doubt("code that is not in sight writes the checkpoint, and may keep only the keys that it knows")

    def absence_of(self, keys: Keys) -> Absence:
        """For an entry that is saved already. Some saves may leave it out, or write `None` for it."""
        timeline = self.run.timeline
        for save in self.saves:
            entries = [each for each in save.entries if each.keys == keys and each.value is not timeline.none]
            if not timeline.follows(save.guard, timeline.logic.any(entry.guard for entry in entries)):
                return Absence.NONE
        return Absence.NEVER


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


def serves_all_ranks(run: Run, store: Store | None) -> bool:
    """Several processes read one and the same checkpoint."""
    return run.several_processes and not (store and store.is_per_process)


def _keys_of(save: Event) -> set[str]:
    return {entry.keys[0] for entry in save.entries if entry.keys and isinstance(entry.keys[0], str)}


def _is_cpu(target: Value) -> bool:
    """`"cpu"`, `torch.device("cpu")`, or no target."""
    given = list(target.parts())[1:] if is_term(target, "call") else [target]
    return [constant(each, "") for each in given] in (["cpu"], [None])


class Absence(Enum):
    """How a checkpoint shows that it has nothing for an entry. The value is the test that there is something."""

    NEVER = ""
    NO_KEY = "{key} in {mapping}"
    NONE = "{mapping}.get({key}) is not None"
    EMPTY = "{mapping}.get({key})"

    @classmethod
    def after_saving(cls, references: list[Reference]) -> Absence:
        """For a new entry, which older checkpoints lack."""
        return cls.NONE if any(each.test for each in references) else cls.NO_KEY

    def test(self, checkpoint: str, keys: Keys) -> str:
        return self.value.format(mapping=item_code(checkpoint, keys[:-1]), key=key_code(keys[-1]))


@dataclass
class Stored:
    """Where a checkpoint holds a number, or other state."""

    store: Store
    keys: Keys
    shift: int = 0
    """What has to be added to it."""
    absence: Absence = Absence.NO_KEY
    is_awaited: bool = False
    """The resume reads it already."""
    annotation: str = "int"

    def value(self, checkpoint: str) -> str:
        return plus(item_code(checkpoint, self.keys), self.shift)

    def value_or(self, checkpoint: str, default: str) -> str:
        """An expression that gives `default` where the checkpoint lacks the entry."""
        if self.absence is Absence.NEVER:
            return self.value(checkpoint)
        if self._needs_test:
            return f"{self.value(checkpoint)} if {self.absence.test(checkpoint, self.keys)} else {default}"
        return f"{item_code(checkpoint, self.keys[:-1])}.get({key_code(self.keys[-1])}, {default})"

    def assignment(self, target: str, checkpoint: str) -> str:
        if self._needs_test:
            return guarded(f"{target} = {self.value(checkpoint)}", self.absence.test(checkpoint, self.keys))
        return f"{target} = {self.value_or(checkpoint, target)}"

    @property
    def _needs_test(self) -> bool:
        return bool(self.shift) or self.absence is Absence.NONE

    def __post_init__(self) -> None:
        if self.store.is_beside and self.absence is Absence.NO_KEY:
            self.absence = Absence.NEVER  # an older checkpoint lacks the whole file
