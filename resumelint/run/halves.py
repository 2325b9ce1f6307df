"""The two halves of a checkpoint, each as one walk shows it: what is written, and what is read and put to use."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from resumelint.project.key_roles import role_of_number, role_of_state
from resumelint.run.callbacks import words_in
from resumelint.run.checkpoints import is_text
from resumelint.run.progress import name_parts
from resumelint.trace.events import Entry, Event, Frame, Kind, Place
from resumelint.trace.trace import Trace
from resumelint.trace.values import (
    Carried,
    Choice,
    Const,
    DictValue,
    Function,
    GlobalRng,
    Loaded,
    Object,
    Snapshot,
    Term,
    Turn,
    Value,
    constant,
    descendants,
    is_term,
    owners,
)

Keys = tuple[str, ...]
_Item = tuple[Value, tuple[Value, ...]]
_USES = (Kind.RESTORE, Kind.STORE, Kind.CALL, Kind.MUTATE, Kind.BUILD, Kind.SAVE, Kind.STEP, Kind.SEED, Kind.FIT)
_CUTS_TEXT = {"split", "rsplit", "partition", "rpartition", "stem", "name", "group", "replace", "read", "read_text"}
_SAME_NUMBER = ("item", "clone", "tolist")
_ONLY_LOOKS = ("in", "concat", "format", "len", "has")


@dataclass(frozen=True, eq=False)
class Written:
    """One entry of a checkpoint."""

    keys: Keys
    """As far as they are known."""
    name: str
    role: str
    """That of a `State` or a `Counter`; `model` for any other object's state, and nothing for any other value."""
    attribute: str
    """The attribute that it is taken from, if any."""
    place: Place
    value: Value
    """The state, or the number without its offset."""
    is_state: bool
    is_modelled: bool = False
    """Its object is in sight, and of a class that a library model knows."""

    @property
    def way(self) -> str:
        """All the attributes that lead to it, which tell `self.critic.optimizer` from `self.optimizer`."""
        return _attributes(self.value.owner if isinstance(self.value, Snapshot) else self.value)


@dataclass(frozen=True, eq=False)
class Writing:
    save: Event
    entries: list[Written]
    is_numbered: bool
    """A counter is part of the file's name, and so can come back from there."""


@dataclass(eq=False)
class Reading:
    """What becomes of one dict that may be a checkpoint."""

    root: Value
    used: dict[Keys, Event] = field(default_factory=dict)
    """The items that go into an object, or out of sight."""
    named: dict[Keys, Event] = field(default_factory=dict)
    """Those that are assigned to a variable, which is use enough for a number."""
    prefixes: set[str] = field(default_factory=set)
    """How the keys begin that are computed."""
    escapes: bool = False
    """All of it goes out of sight."""
    is_returned: bool = False
    """All of it goes back to the caller of the function that the walk began in."""
    is_kept: bool = False
    """All of it is put where other code of the project can get at it, as in an attribute."""
    changed: set[str] = field(default_factory=set)
    """The attributes that the same walk restores, also by their whole way; or sets from something that it has read."""
    deferred: set[str] = field(default_factory=set)
    """The words in the inner functions that the same walk hands on, to be called later."""
    has_other_progress: bool = False
    """The same walk parses a number, or reads a side file."""

    @property
    def goes_out(self) -> bool:
        return self.escapes or self.is_returned or self.is_kept

    def use_of(self, entry: Written) -> Event | None:
        found = self.used if entry.is_state else self.named | self.used
        if not entry.keys:
            return next(iter(found.values())) if self.prefixes else None
        uses = (event for keys, event in found.items() if keys[: len(entry.keys)] == entry.keys[: len(keys)])
        computed = any(entry.keys[0].startswith(prefix) for prefix in self.prefixes)
        return next(uses, next(iter(found.values()), None) if computed else None)


def writings(trace: Trace, advanced: Collection[str]) -> Iterator[Writing]:
    """`advanced` are the attributes that something adds to."""
    yield from _in_own_files([event for event in trace.events if event.kind is Kind.SAVE])
    for save in trace.events:
        if save.kind is Kind.SAVE and not is_text(save) and not save.traits & {"managed", "registry"}:
            entries = {
                each: _written(each, advanced)
                for each in save.entries
                if each.keys and not isinstance(each.value, Const)
            }
            counts = [each.value for each in entries.values() if each.role == "counter"]
            numbered = not set(descendants(save.path or Value())).isdisjoint(counts)
            yield Writing(save, list(entries.values()), numbered)


def _in_own_files(saves: list[Event]) -> Iterator[Writing]:
    """Objects that are each saved to a file of their own are one checkpoint, with their attributes for keys."""
    bare = [
        (save, each) for save in saves for each in save.entries if not each.keys and isinstance(each.value, Snapshot)
    ]
    found = [(save, _written(each, ())) for save, each in bare if save.path]
    if entries := [replace(each, keys=(f".{each.attribute}",)) for _, each in found if each.attribute]:
        yield Writing(found[0][0], entries, is_numbered=False)


def _written(entry: Entry, advanced: Collection[str]) -> Written:
    keys, value = _leading_text(entry.keys), entry.value
    if role_of_state(" ".join(keys)):  # it may be copied or converted on its way
        parts = descendants(value, lambda each: isinstance(each, Turn | Carried))
        value = next((each for each in parts if isinstance(each, Snapshot)), value)
    if not isinstance(value, Snapshot):
        value = _without_offset(value)
        attribute = attribute_of(value)
        advances = attribute in advanced or any(isinstance(each, Turn | Carried) for each in descendants(value))
        role = role_of_number(keys[-1], advances) if keys and keys == entry.keys else ""
        return Written(keys, attribute or "".join(keys[-1:]), role, attribute, entry.place, value, is_state=False)
    receiver = value.event.place.callee.removesuffix(".state_dict")
    name = receiver if receiver != value.event.place.callee and keys == entry.keys else "".join(keys[-1:]) or receiver
    model = getattr(value.owner, "model", None)
    role = "rng" if isinstance(value.owner, GlobalRng) else role_of_state(" ".join(keys))
    role = role or role_of_state(_attributes(value.owner))
    if model and model.role != "model":
        role = model.role
    return Written(keys, name, role or "model", attribute_of(value.owner), entry.place, value, True, model is not None)


def _leading_text(keys: tuple[object, ...]) -> Keys:
    end = next((index for index, key in enumerate(keys) if not isinstance(key, str)), len(keys))
    return tuple(map(str, keys[:end]))


def _without_offset(value: Value) -> Value:
    """Also without the call that takes a number out of a tensor."""
    if isinstance(value, Term) and value.op in ("+", "-", "int") and all(isinstance(a, Const) for a in value.args[1:]):
        return _without_offset(value.args[0])
    if isinstance(value, Term) and value.op == "method" and constant(value.args[1]) in _SAME_NUMBER:
        return _without_offset(value.args[0])
    return value


def attribute_of(value: Value) -> str:
    if isinstance(value, Carried) and not isinstance(value.cell.owner, Frame):
        return value.cell.name
    return str(constant(value.args[1])) if isinstance(value, Term) and value.op == "attr" else ""


def _attributes(value: Value) -> str:
    return " ".join(map(attribute_of, owners(value)))


def readings(trace: Trace, parameters: Iterable[Value] = ()) -> list[Reading]:
    """One for each file that is loaded, and for each other dict from whose items something is restored.

    `parameters` are known to be such dicts.
    """
    restores = [event for event in trace.events if event.kind is Kind.RESTORE]
    roots = [event.value for event in trace.events if event.kind is Kind.LOAD and event.value]
    side_files = {root for root in roots if isinstance(root, Loaded) and is_text(root.event)}
    given = (each for event in restores if event.value for each in _options(event.value))
    roots += filter(None, map(_given_root, given))
    found = {root: Reading(root) for root in (*roots, *parameters)}
    changed = {name(event.subject or Value()) for event in restores for name in (attribute_of, _attributes)}
    items_in = _Items(found)
    for event in trace.events if found else ():
        is_local = event.cell is not None and isinstance(event.cell.owner, Frame) and bool(event.cell.owner.function)
        if event.kind in _USES or event.kind is Kind.ASSIGN:
            values = filter(None, (event.value, *(event.args or ())))
            for root, keys in (item for value in values for item in items_in(value)):
                _note(found[root], keys, event, event.kind is Kind.ASSIGN and (is_local or not keys), restores)
                if event.kind in (Kind.STORE, Kind.STEP, Kind.CALL):
                    changed |= {event.name, attribute_of(event.subject or Value())}
    names = {part for root in roots if isinstance(root, Loaded) for part in name_parts(root.event.path)}
    parses = any(not items_in(term) for term in trace.terms.get("int", ()) if _is_parsed(term, names))
    deferred = _words_handed_on(trace) if found else set()
    for reading in found.values():
        handed = _handed_with_path(trace, reading.root)
        reading.changed, reading.deferred = changed.union(map(attribute_of, handed)) - {""}, deferred
        reading.escapes |= isinstance(reading.root, Loaded) and reading.root.event.place.frame.receiver in handed
        reading.escapes |= isinstance(reading.root, Loaded) and _fills_in_place(reading.root.event)
        others = (found[each] for each in side_files if each is not reading.root)
        reading.has_other_progress = parses or any(each.used or each.named or each.goes_out for each in others)
    return [*found.values(), *_from_own_files(found, restores)]


def _handed_with_path(trace: Trace, root: Value) -> list[Value]:
    """What unseen code gets along with the name of this file, and so may restore from it."""
    path = root.event.path if isinstance(root, Loaded) else None
    calls = (each for each in trace.events if each.kind is Kind.CALL and path and path in (each.args or ()))
    return [value for call in calls for value in (call.subject, *(call.args or ())) if value and value is not path]


def _words_handed_on(trace: Trace) -> set[str]:
    handed = (value for each in trace.events if each.kind in _USES for value in (each.value, *(each.args or ())))
    inner = {each for each in handed if isinstance(each, Function) and each.closure.function}
    return {text for each in inner for text in words_in(each)}


def _from_own_files(found: dict[Value, Reading], restores: list[Event]) -> Iterator[Reading]:
    """The other half of `_in_own_files`. A file that goes anywhere else may be that of any object."""
    whole: dict[Value, Reading] = {
        root: each for root, each in found.items() if isinstance(root, Loaded) and not is_text(root.event)
    }
    direct = {event: attribute_of(event.subject or Value()) for event in restores if event.value in whole}
    taken = [event.value for event, attribute in direct.items() if attribute and event.value]
    if taken:
        used: dict[Keys, Event] = {(f".{attribute}",): event for event, attribute in direct.items()}
        escapes = any(each.goes_out for root, each in whole.items() if root not in taken)
        yield Reading(taken[0], used, escapes=escapes, changed=whole[taken[0]].changed)


def _fills_in_place(load: Event) -> bool:
    """A library is given a dict or an object to load into."""
    given = load.args or () if "delegated" in load.traits else ()
    return bool(load.entries) or any(isinstance(each, DictValue) or each.has_role for each in given)


def _is_parsed(number: Term, names: set[Value]) -> bool:
    """It is cut out of a text, as a step is out of a file's name. A slice may be of anything but of those `names`."""
    parts = [each for each in descendants(number) if isinstance(each, Term | Object)]
    calls = {each.built.name for each in parts if isinstance(each, Object)}
    words = {constant(arg) for each in parts if is_term(each, "method", "attr") for arg in each.parts()}
    is_sliced = any(is_term(each, "slice") for each in parts) and (not names or bool(names & name_parts(number)))
    return is_sliced or any(is_term(each, "listing") for each in parts) or bool(_CUTS_TEXT & (calls | words))


def _options(value: Value) -> Iterator[Value]:
    return descendants(value, lambda each: not isinstance(each, Choice))


def _given_root(value: Value) -> Value | None:
    """The parameter, attribute or result of unseen code that the value is an item of."""
    *_, origin = owners(value)
    if isinstance(origin, Loaded | Snapshot | Const | DictValue) or is_term(origin, "delegated"):
        return None
    items = [each.args for each in owners(value) if isinstance(each, Term) and each.op == "item"]
    return next((base for base, key in reversed(items) if isinstance(constant(key), str)), None)


class _Items:
    """The items of some roots that a value is computed from, each with its keys. Values share most of their parts."""

    def __init__(self, roots: Collection[Value]) -> None:
        self._roots = roots
        self._known: dict[Value, dict[_Item, None]] = {}

    def __call__(self, value: Value) -> dict[_Item, None]:
        if value not in self._known:
            found: dict[_Item, None] = {}
            for part in descendants(value, self._is_end):
                found |= self._known.get(part) or ({item: None} if (item := self._item(part)) else {})
            self._known[value] = found
        return self._known[value]

    def _is_end(self, value: Value) -> bool:
        return value in self._known or is_term(value, *_ONLY_LOOKS) or self._item(value) is not None

    def _item(self, value: Value) -> _Item | None:
        keys: tuple[Value, ...] = ()
        while value not in self._roots:
            if not isinstance(value, Term) or value.op not in ("item", "delegated"):
                return None
            keys = (*value.args[1:], *keys)
            value = value.args[0]
        return value, keys


def _note(reading: Reading, keys: tuple[Value, ...], event: Event, is_named: bool, restores: list[Event]) -> None:
    known = _leading_text(tuple(map(constant, keys)))
    if known:
        (reading.named if is_named else reading.used).setdefault(known, event)
    elif is_named and not _is_kept(event):
        return
    elif keys and isinstance(keys[0], Term) and keys[0].op == "concat" and constant(keys[0].args[0]):
        reading.prefixes.add(str(constant(keys[0].args[0])))
        reading.used.setdefault((str(constant(keys[0].args[0])),), event)
    elif not keys and event.kind is Kind.SAVE and event.place.frame.function is None and event.path is None:
        reading.is_returned = True
    elif not keys and event.kind in (Kind.ASSIGN, Kind.STORE):
        reading.is_kept = True
    elif keys or not _is_followed_anyway(reading, event, restores):
        reading.escapes = True


def _is_kept(assignment: Event) -> bool:
    """A module's variable outlives the function that sets it."""
    owner = assignment.cell.owner if assignment.cell else None
    return isinstance(owner, Frame) and owner.function is None and owner is not assignment.place.frame


def _is_followed_anyway(reading: Reading, event: Event, restores: list[Event]) -> bool:
    """The whole goes to the project's own code; or to a network, for the case that the file holds bare weights."""
    subject = event.subject
    if event.kind is Kind.BUILD:
        return isinstance(subject, Object) and subject.cls is not None
    if event.kind is Kind.CALL:
        return subject is reading.root and not list(event.args or ())  # `.items()`: what counts is where they go
    if event.kind is not Kind.RESTORE:
        return False
    if isinstance(subject, Object) and subject.cls and subject.cls.member("load_state_dict"):
        return True
    values = [each.value for each in restores if each.subject is subject and each.value]
    return any(keys for items in map(_Items([reading.root]), values) for _, keys in items)
