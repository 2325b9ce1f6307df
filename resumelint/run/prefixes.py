"""Whether the names of the saved weights are those that the network which loads them expects."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import product

from resumelint.libraries.models import CallModel
from resumelint.run.checkpoints import Origin
from resumelint.run.references import Found, Reference, References
from resumelint.run.renaming import Rename, Renaming
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Entry, Event, Kind, Place
from resumelint.trace.logic import NEVER, Guard, Variables
from resumelint.trace.values import External, Object, Snapshot, Value

MAX_PAIRS = 1000
_OWN_NAMING = ("state_dict", "load_state_dict", "_load_from_state_dict", "_save_to_state_dict")


@dataclass(frozen=True)
class Side:
    """One way in which the weights may be saved, or loaded."""

    event: Event
    place: Place
    reference: Reference
    guard: Guard
    rename: Rename | None = None


@dataclass(frozen=True)
class Mismatch:
    network: State
    saved: Side
    loaded: Side
    guard: Guard
    all_saved: list[Side]
    all_loaded: list[Side]

    @property
    def is_silent(self) -> bool:
        """The load is told to pass over names that do not fit."""
        place = self.loaded.place
        given = [arg.value for arg in getattr(place.node, "args", ())[1:2] if not arg.keyword]
        return "False" in (place.argument("strict").code, *(place.at(each).code for each in given))


def prefix_mismatches(run: Run) -> Iterator[Mismatch]:
    wraps = [wrap for wrap in run.timeline.notes("prefixed") if wrap.model and wrap.model.of]
    if not wraps:
        return
    comparison = _Comparison(run, run.logic.support(*(wrap.guard for wrap in wraps)))
    for network in run.with_role("model", "ema", "custom"):
        if any(map(network.defines, _OWN_NAMING)) or _has_hooks(run, network):
            continue
        restores = [event for event in network.restores if event.kind is Kind.RESTORE]
        origins = dict.fromkeys(origin for event in restores for origin in _origins(run, event))
        for origin in origins:
            if origin.root in run.loaded and (found := comparison.of(network, origin)):
                yield found


def _origins(run: Run, restore: Event) -> list[Origin]:
    return run.checkpoints.origins(restore.value, restore.guard)


def _has_hooks(run: Run, network: State) -> bool:
    """Its state passes through a function of the user's, which may rename it."""
    return any("state_dict" in call.name for call in run.timeline.about(network.value, Kind.CALL))


class _Comparison:
    """Scripts ask in many ways whether a network is wrapped, and the answers cannot be related to each other.

    So all other tests are forgotten but those that decide the wrapping. A setting of these is at fault only if the
    names fit in no way that it leaves open.
    """

    def __init__(self, run: Run, wrapping: Variables) -> None:
        self._run, self._logic, self._wrapping = run, run.logic, wrapping
        self._references = References(run.timeline)
        self._receiver = cache(self._references.of_receiver)
        self._renaming = cache(partial(Renaming, run))

    def of(self, network: State, origin: Origin) -> Mismatch | None:
        run, renaming = self._run, self._renaming(origin)
        loaded = self._loaded(network, origin, renaming)
        saved = self._saved(origin) if any(side.rename for side in loaded) else []
        if len(saved) * len(loaded) > MAX_PAIRS:
            return None
        pairs = [pair for pair in product(saved, loaded) if run.timeline.possible(*(each.event.guard for each in pair))]
        if all(_may_fit(*pair) for pair in pairs):
            return None
        fitting, faulty = NEVER, []
        for one, other in pairs:
            if guard := run.timeline.all(one.guard, other.guard):
                if _may_fit(one, other):
                    fitting = self._logic.either(fitting, self._setting(guard))
                else:
                    faulty.append((one, other, guard))
        for one, other, guard in faulty:
            when = self._logic.without(self._setting(guard), fitting)
            if run.timeline.possible(when, one.event.guard, other.event.guard):
                return Mismatch(network, one, other, when, saved, loaded)
        return None

    def _setting(self, guard: Guard) -> Guard:
        return self._logic.only_on(guard, self._wrapping)

    def _sides(self, event: Event, place: Place, guard: Guard, found: Found) -> list[Side]:
        guard = self._logic.only_on(guard, self._wrapping | self._logic.support(*found.values()))
        sides = (Side(event, place, each, self._run.timeline.all(guard, when)) for each, when in found.items())
        return [side for side in sides if side.guard]

    def _most_unwrapped(self, sides: list[Side]) -> list[Side]:
        """A script that unwraps under some test is taken to do so whenever there is something to unwrap."""
        if any(self._escapes_tests(wrap) for side in sides for wrap in side.reference.wraps):
            return sides
        kept = []
        for side in sides:
            further = (each.guard for each in sides if each.reference.peeled > side.reference.peeled)
            if guard := self._logic.without(side.guard, self._setting(self._logic.any(further))):
                kept.append(replace(side, guard=guard))
        return kept

    def _escapes_tests(self, wrap: Event) -> bool:
        """The script asks for the class of another wrapper with the same prefix, and never for that of this one."""
        asked = self._wrappers_asked_for
        return wrap.model not in asked and any(wrap.model and each.of == wrap.model.of for each in asked)

    @cached_property
    def _wrappers_asked_for(self) -> list[CallModel]:
        timeline = self._run.timeline
        given = (arg for op in ("isinstance", "==", "in") for test in timeline.terms(op) for arg in test.args)
        classes = {each.name for arg in given for each in (arg, *arg.parts()) if isinstance(each, External)}
        return [each for each in map(timeline.trace.models.find, classes) if isinstance(each, CallModel)]

    def _loaded(self, network: State, origin: Origin, renaming: Renaming) -> list[Side]:
        """Nothing where the script tries more than one way, or looks at the names first."""
        run, timeline = self._run, self._run.timeline
        reading = [each for each in timeline.events(Kind.RESTORE) if run.before(each) and origin in _origins(run, each)]
        own = [event for event in reading if event.subject in network.members]
        if any(a is not b and timeline.possible(a.guard, b.guard) for a, b in product(own, own)):
            return []
        # The timeline leaves out what is done when a load fails.
        attempts = (each for each in timeline.trace.events if each.kind is Kind.RESTORE and "attempt" in each.modes)
        if any(each.subject in network.members and not timeline.possible(each.guard) for each in attempts):
            return []
        instead = [each for each in reading if not any(timeline.possible(each.guard, one.guard) for one in own)]
        sides = [
            side
            for event in [*own, *instead]
            for side in self._sides(event, event.place, event.guard, self._receiver(event))
        ]
        if len({side.reference for side in sides}) > 1 and any(
            renaming.decides(guard) for side in sides for guard in (side.guard, side.event.guard)
        ):
            return []
        return [
            replace(side, rename=rename)
            for side in self._most_unwrapped(sides)
            for rename in renaming.ways(side.event.value, side.event.guard)
        ]

    def _saved(self, origin: Origin) -> list[Side]:
        """Nothing unless every save that may be read writes a network, or its state as it was taken."""
        found: list[Side] = []
        for save in self._run.checkpoints.sources(origin.root):
            written = [entry for _, entry in self._run.checkpoints.written(origin)] if origin.keys else save.entries
            entries = [entry for entry in save.entries if entry in written]
            if save not in self._run.resume_saves:
                continue
            if any(entry.keys != origin.keys for entry in entries) or save.traits & {"registry", "managed", "live"}:
                return []
            found += self._most_unwrapped([side for entry in entries for side in self._written(save, entry)])
        return found

    def _written(self, save: Event, entry: Entry) -> list[Side]:
        value, place, found = entry.value, entry.place, {Reference((entry.place.node, (-1,))): entry.guard}
        if isinstance(value, Snapshot) and not self._is_edited(value):
            place, found = value.event.place, self._receiver(value.event)
        elif isinstance(value, Object) and entry.container and entry.keys[-1] in entry.container.entries:
            found = self._references.of_item(entry.container, entry.keys[-1], save.time)
        return self._sides(save, place, entry.guard, found)

    def _is_edited(self, state: Snapshot) -> bool:
        return bool(state.attrs or state.absorbed) or state in self._handed

    @cached_property
    def _handed(self) -> set[Value]:
        calls = [*self._run.timeline.events(Kind.CALL), *self._run.timeline.notes("strips-prefix")]
        return {arg for call in calls for arg in call.args or ()}


def _may_fit(saved: Side, loaded: Side) -> bool:
    one, other = saved.reference, loaded.reference
    return one.root != other.root or loaded.rename is None or loaded.rename.of(one.prefix) == other.prefix
