"""What a saver writes, as one walk shows it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from resumelint.project.key_roles import role_of_number, role_of_state
from resumelint.run.checkpoints import is_text
from resumelint.trace.events import Entry, Event, Frame, Kind, Place
from resumelint.trace.trace import Trace
from resumelint.trace.values import (
    Carried,
    Choice,
    Const,
    GlobalRng,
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
"""A `*` stands for a part of a key that is computed."""
_SAME_NUMBER = ("item", "clone", "tolist")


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
    getter: str = ""
    """The method that gave the state, if it is of a protocol of the project's own."""

    @property
    def way(self) -> str:
        """All the attributes that lead to it, which tell `self.critic.optimizer` from `self.optimizer`."""
        return way_to(self.value.owner if isinstance(self.value, Snapshot) else self.value)

    def is_put_back_by(self, use: Event) -> bool:
        """The use is a restore, or hands the entry to a method of the very object that gave it."""
        is_own = use.kind is Kind.CALL and bool(self.getter) and way_to(use.subject or Value()) == self.way != ""
        return self.is_state and (use.kind is Kind.RESTORE or is_own)


@dataclass(frozen=True, eq=False)
class Writing:
    save: Event
    entries: list[Written]
    is_numbered: bool
    """A counter is part of the file's name, and so can come back from there."""


def writings(trace: Trace, advanced: Collection[str]) -> Iterator[Writing]:
    """`advanced` are the attributes that something adds to."""
    yield from _in_own_files([event for event in trace.events if event.kind is Kind.SAVE])
    for save in trace.events:
        if save.kind is Kind.SAVE and not is_text(save) and not save.traits & {"managed", "registry"}:
            keyed = [each for each in save.entries if each.keys and not isinstance(each.value, Const)]
            getters = _getters(keyed)
            entries = [_written(each, advanced, getters) for each in keyed]
            counts = [each.value for each in entries if each.role == "counter"]
            numbered = not set(descendants(save.path or Value())).isdisjoint(counts)
            yield Writing(save, entries, numbered)


def _in_own_files(saves: list[Event]) -> Iterator[Writing]:
    """Objects that are each saved to a file of their own are one checkpoint, with their attributes for keys."""
    bare = [
        (save, each) for save in saves for each in save.entries if not each.keys and isinstance(each.value, Snapshot)
    ]
    found = [(save, _written(each, ())) for save, each in bare if save.path]
    if entries := [replace(each, keys=(f".{each.attribute}",)) for _, each in found if each.attribute]:
        yield Writing(found[0][0], entries, is_numbered=False)


def _getter(value: Value) -> str:
    """The unseen method, without arguments, that it is the result of."""
    is_result = isinstance(value, Object) and value.opaque and value.maker and not list(value.args)
    return value.built.name if is_result and isinstance(value, Object) else ""


def _getters(entries: list[Entry]) -> set[str]:
    """The methods that stand in for `state_dict`: several objects are asked alike, or asked as the saver itself is."""
    asked = {(name, each.keys) for each in entries if (name := _getter(each.value))}
    names = Counter(name for name, _ in asked)
    savers = {each.place.frame.function.name for each in entries if each.place.frame.function}
    return {name for name, count in names.items() if count > 1 or name in savers}


def _written(entry: Entry, advanced: Collection[str], getters: Collection[str] = ()) -> Written:
    keys, value = _keys_of(entry), entry.value
    is_number = bool(role_of_number("".join(keys[-1:]), advances=True)) and not role_of_state(" ".join(keys))
    getter = _getter(value) if _getter(value) in getters and not is_number else ""
    if getter and isinstance(value, Object) and value.maker:
        value = Snapshot(value.maker, value.built)
    if keys and not is_number:  # state may be copied or converted on its way
        parts = descendants(value, lambda each: isinstance(each, Turn | Carried))
        value = next((each for each in parts if isinstance(each, Snapshot)), value)
    if not isinstance(value, Snapshot):
        value = _without_offset(value)
        attribute = attribute_of(value)
        advances = attribute in advanced or any(isinstance(each, Turn | Carried) for each in descendants(value))
        role = role_of_number(keys[-1], advances) if keys and keys == entry.keys else ""
        return Written(keys, attribute or "".join(keys[-1:]), role, attribute, entry.place, value, is_state=False)
    receiver = value.event.place.callee.removesuffix(f".{getter or 'state_dict'}")
    is_named = receiver != value.event.place.callee and len(keys) == len(entry.keys)
    name = receiver if is_named else "".join(keys[-1:]) or receiver
    model = getattr(value.owner, "model", None)
    role = "rng" if isinstance(value.owner, GlobalRng) else role_of_state(" ".join(keys))
    role = role or role_of_state(way_to(value.owner))
    if model and model.role != "model":
        role = model.role
    attribute = attribute_of(value.owner)
    return Written(keys, name, role or "model", attribute, entry.place, value, True, model is not None, getter)


def _keys_of(entry: Entry) -> Keys:
    known = tuple(map(str, takewhile(lambda key: isinstance(key, str), entry.keys)))
    if len(known) != len(entry.keys) - 1 or entry.container is None:
        return known
    stored = (each.args for each in entry.container.absorbed if isinstance(each, Term) and each.op == "keyed")
    patterns = {spelling(key) for value, key in stored if entry.value in options_of(value)}
    return (*known, *filter(None, patterns)) if len(patterns) == 1 else known


def spelling(key: Value) -> str:
    """The key, with a `*` for each part that is computed. Nothing if no letter of it is known."""
    if isinstance(text := constant(key), str):
        return text
    parts = (constant(each) for each in key.parts()) if is_term(key, "concat") else ()
    pattern = "".join(each if isinstance(each, str) else "*" for each in parts)
    return pattern if any(map(str.isalpha, pattern)) else ""


def options_of(value: Value) -> Iterator[Value]:
    return descendants(value, lambda each: not isinstance(each, Choice))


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


def way_to(value: Value) -> str:
    """The attributes that lead to it, the last one first, each with a dot."""
    return "".join(f"{name}." for each in owners(value) if (name := attribute_of(each)))
