"""What a loader reads and puts to use, as one walk shows it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from resumelint.project.key_roles import may_be_same
from resumelint.project.key_uses import Handover
from resumelint.run.callbacks import words_in
from resumelint.run.checkpoints import is_text
from resumelint.run.halves import Keys, Writing, Written, attribute_of, options_of, spelling, way_to
from resumelint.run.progress import name_parts
from resumelint.trace.algebra import Algebra
from resumelint.trace.events import Event, Frame, Kind
from resumelint.trace.trace import Trace
from resumelint.trace.truth import truth
from resumelint.trace.values import (
    Choice,
    Const,
    DictValue,
    External,
    Function,
    Loaded,
    Object,
    Snapshot,
    Term,
    Value,
    constant,
    descendants,
    is_term,
    owners,
)

_Item = tuple[Value, tuple[Value, ...]]
_USES = (Kind.RESTORE, Kind.STORE, Kind.CALL, Kind.MUTATE, Kind.BUILD, Kind.SAVE, Kind.STEP, Kind.SEED, Kind.FIT)
_CUTS_TEXT = {"split", "rsplit", "partition", "rpartition", "stem", "name", "group", "replace", "read", "read_text"}
_ONLY_LOOKS = ("in", "concat", "format", "len", "has")


class AnyKey(NamedTuple):
    """The use of an item whose key is computed."""

    event: Event
    but: frozenset[str]
    """The keys that a test on the way rules out."""

    def may_use(self, entry: Written, writing: Writing) -> bool:
        """What goes into one of the saved objects is no use of the entry of another."""
        way = way_to(self.event.subject or Value()) if self.event.kind is Kind.RESTORE else ""
        is_for_other = way not in ("", entry.way) and any(each.is_state and each.way == way for each in writing.entries)
        return self.but.isdisjoint(entry.keys[:1]) and not (is_for_other and entry.way)


@dataclass(eq=False)
class Reading:
    """What becomes of one dict that may be a checkpoint."""

    root: Value
    used: dict[Keys, Event] = field(default_factory=dict)
    """The items that go into an object, or out of sight."""
    named: dict[Keys, Event] = field(default_factory=dict)
    """Those that are assigned to a variable, which is use enough for a number."""
    asked: set[str] = field(default_factory=set)
    """The keys that it is tested for."""
    any_key: list[AnyKey] = field(default_factory=list)
    unwrapped: dict[Event, set[str]] = field(default_factory=dict)
    """The uses that get one of these items, or else all of it, for the case that a file holds nothing but that."""
    handed: set[Handover] = field(default_factory=set)
    """The calls that get all of it and are not followed, but may be of the project's own code."""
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
        return self.escapes or self.is_returned or self.is_kept or bool(self.handed or self.any_key)

    @property
    def maker(self) -> str:
        """The function out of sight that gave it, if that was handed no more than a path."""
        root = self.root
        if not isinstance(root, Object) or not root.opaque or len(list(root.args)) > 1:
            return ""
        return "" if any(each.has_role or isinstance(each, DictValue) for each in root.args) else root.built.name

    @property
    def is_from_file(self) -> bool:
        return isinstance(self.root, Loaded) or bool(self.maker)

    @property
    def is_shared(self) -> bool:
        """It is an attribute, or comes from unseen code, so that others may read it too."""
        return not self.is_from_file and type(self.root) is not Value

    def use_of(self, entry: Written) -> Event | None:
        found = self.used if entry.is_state else self.named | self.used
        if not entry.keys:
            return next((event for keys, event in found.items() if "*" in keys[0]), None)
        return next((event for keys, event in found.items() if all(map(may_be_same, keys, entry.keys))), None)

    def may_use(self, entry: Written, writing: Writing) -> bool:
        """It may come back in a way that shows no key."""
        written = {key for each in writing.entries for key in each.keys[:1]}
        is_whole = self.escapes or any(map(written.isdisjoint, self.unwrapped.values()))
        is_deferred = not self.deferred.isdisjoint(entry.keys)
        return is_whole or is_deferred or any(each.may_use(entry, writing) for each in self.any_key)


def readings(trace: Trace, parameters: Iterable[Value] = ()) -> list[Reading]:
    """One for each file that is loaded, and for each other dict from whose items something is restored.

    `parameters` are known to be such dicts.
    """
    restores = [event for event in trace.events if event.kind is Kind.RESTORE]
    roots = [event.value for event in trace.events if event.kind is Kind.LOAD and event.value]
    side_files = {root for root in roots if isinstance(root, Loaded) and is_text(root.event)}
    given = (each for event in restores if event.value for each in options_of(event.value))
    roots += filter(None, map(_given_root, given))
    found = {root: Reading(root) for root in (*roots, *parameters)}
    changed = {name(event.subject or Value()) for event in restores for name in (attribute_of, way_to)}
    items_in, algebra = _Items(found), trace.algebra()
    alone = {root: _Items([root]) for root in found}
    for event in trace.events if found else ():
        is_local = event.cell is not None and isinstance(event.cell.owner, Frame) and bool(event.cell.owner.function)
        if event.kind in _USES or event.kind is Kind.ASSIGN:
            values = filter(None, (event.value if event.kind is not Kind.CALL else event.subject, *(event.args or ())))
            for root, keys in (item for value in values for item in items_in(value)):
                is_named = event.kind is Kind.ASSIGN and (is_local or not keys)
                if keys:
                    _note_item(found[root], keys, event, is_named, algebra)
                elif not is_named or _is_kept(event):
                    _note_whole(found[root], event, restores, alone[root])
                if event.kind in (Kind.STORE, Kind.STEP, Kind.CALL):
                    changed |= {event.name, attribute_of(event.subject or Value())}
    for key, mapping in (term.args for term in trace.terms.get("in", ())):
        for root in (root for root, keys in items_in.direct(mapping) if not keys and spelling(key)):
            found[root].asked.add(spelling(key))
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


def _given_root(value: Value) -> Value | None:
    """The parameter, attribute or result of unseen code that the value is an item of."""
    *_, origin = owners(value)
    if isinstance(origin, Loaded | Snapshot | Const | DictValue) or is_term(origin, "delegated"):
        return None
    if _is_either(origin) and Loaded in map(type, descendants(origin, lambda each: not _is_either(each))):
        return None  # it is seen as that file
    items = [each.args for each in owners(value) if isinstance(each, Term) and each.op == "item"]
    return next((base for base, key in reversed(items) if isinstance(constant(key), str)), None)


class _Items:
    """The items of some roots that a value is computed from, each with its keys. Values share most of their parts."""

    def __init__(self, roots: Collection[Value]) -> None:
        self._roots = roots
        self._known: dict[Value, dict[_Item, None]] = {}

    def __call__(self, value: Value) -> dict[_Item, None]:
        if value not in self._known:
            self._known[value] = {}  # a container may hold itself
            found: dict[_Item, None] = {}
            for part in descendants(value, lambda each: self._is_end(each, value)):
                found |= self._known.get(part) or self._at_end(part)
            self._known[value] = found
        return self._known[value]

    def direct(self, value: Value) -> list[_Item]:
        """Those that it may itself be."""
        base, keys = self._split(value)
        if base in self._roots:
            return [(base, keys)]
        inner = (item for each in base.parts() for item in self.direct(each)) if _is_either(base) else ()
        return list(dict.fromkeys((root, (*first, *keys)) for root, first in inner))

    def _split(self, value: Value) -> _Item:
        keys: tuple[Value, ...] = ()
        while value not in self._roots and is_term(value, "item", "delegated"):
            value, *key = value.parts()
            keys = (*key, *keys)
        return value, keys

    def _is_end(self, value: Value, start: Value) -> bool:
        base, _ = self._split(value)
        is_known = value in self._known and value is not start
        return is_known or is_term(value, *_ONLY_LOOKS) or base in self._roots or _is_either(base)

    def _at_end(self, value: Value) -> dict[_Item, None]:
        base, keys = self._split(value)
        if not _is_either(base) or base in self._roots:
            return {(base, keys): None} if base in self._roots else {}
        options = [
            [(root, (*first, *keys)) for root, first in self.direct(each)] or list(self(each)) for each in base.parts()
        ]
        found: dict[_Item, None] = {}
        for option in options:
            others = [item for other in options if other is not option for item in other if item[1]]
            for root, path in option:
                # `saved.get("model", saved)`, or the same item of both
                outer = [its[0] for other, its in others if other is root and its[1:] == path and spelling(its[0])]
                paths: list[tuple[Value, ...]] = [(_Unless(key),) for key in outer] or [path]
                found |= {(root, each): None for each in paths}
        self._known[value] = found
        return found


@dataclass(frozen=True)
class _Unless(Value):
    """In the place of a key: all of a dict, unless it has this item."""

    key: Value


def _is_either(value: Value) -> bool:
    return isinstance(value, Choice) or is_term(value, "any")


def _note_item(reading: Reading, keys: tuple[Value, ...], event: Event, is_named: bool, algebra: Algebra) -> None:
    known, logic = tuple(takewhile(bool, map(spelling, keys))), algebra.logic
    texts = [text for key in options_of(keys[0]) for text in algebra.equalities.get(key, ()) if spelling(text)]
    tests = {spelling(text): truth(algebra, algebra.term("==", keys[0], text)) for text in texts}
    reading.asked.update(tests)
    known = known or tuple(text for text, guard in tests.items() if logic.implies(event.guard, guard))[:1]
    if known:
        (reading.named if is_named else reading.used).setdefault(known, event)
    elif is_named and not _is_kept(event):
        return
    elif isinstance(keys[0], _Unless):
        reading.unwrapped.setdefault(event, set()).add(spelling(keys[0].key))
    else:
        but = frozenset(text for text, guard in tests.items() if not logic.meet(event.guard, guard))
        reading.any_key.append(AnyKey(event, but))


def _note_whole(reading: Reading, event: Event, restores: list[Event], items: _Items) -> None:
    if event.kind is Kind.SAVE and event.place.frame.function is None and event.path is None:
        reading.is_returned = True
    elif event.kind in (Kind.ASSIGN, Kind.STORE):
        reading.is_kept = True
    elif _is_followed_anyway(reading, event, restores, items):
        return
    elif handed := _handovers(reading.root, event, items):
        reading.handed |= handed
    else:
        reading.escapes = True


def _handovers(root: Value, call: Event, items: _Items) -> set[Handover]:
    """The arguments that are the dict itself, if the call may be of the project's code and gets it in no other way."""
    *_, origin = owners(call.subject or Value())
    if call.kind is not Kind.CALL or not call.name or not call.args or isinstance(origin, External):
        return set()
    given: dict[int | str, Value] = dict((*enumerate(call.args.positional), *call.args.keywords.items()))
    plain = {slot: each for slot, each in given.items() if (root, ()) in items.direct(each)}
    others = (each for each in (*call.args, call.subject) if each and each not in plain.values())
    return set() if any((root, ()) in items(each) for each in others) else {Handover(call.name, slot) for slot in plain}


def _is_kept(assignment: Event) -> bool:
    """A module's variable outlives the function that sets it."""
    owner = assignment.cell.owner if assignment.cell else None
    return isinstance(owner, Frame) and owner.function is None and owner is not assignment.place.frame


def _is_followed_anyway(reading: Reading, event: Event, restores: list[Event], items: _Items) -> bool:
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
    return any(keys for value in values for _, keys in items(value))
