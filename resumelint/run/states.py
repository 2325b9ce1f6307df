"""The objects that hold training state, and their roles: from the library models, or else from their use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from resumelint.libraries.models import ClassModel
from resumelint.run.timeline import Timeline
from resumelint.trace.events import Entry, Event, Kind, Place
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import (
    Choice,
    Const,
    DictValue,
    Function,
    GlobalRng,
    ListValue,
    Object,
    Partial,
    Snapshot,
    Term,
    Value,
    View,
    constant,
    descendants,
    is_term,
)

_NOT_STATE = ("settings", "manager")
_SIGNS = (Kind.STEP, Kind.USE, Kind.CAPTURE, Kind.RESTORE, Kind.PREPARE, Kind.REGISTER, Kind.SEED, Kind.DRAW)


@dataclass(eq=False)
class State:
    """One piece of training state in one run."""

    value: Value
    role: str
    name: str
    built: Place | None
    model: ClassModel | None
    """Its library class or base class, if that is known."""
    members: list[Value]
    """The value, and the inner objects through which its state is taken."""
    active: list[Event] = field(default_factory=list)
    """Where the run's loop changes or uses it."""
    saves: list[tuple[Event, Entry]] = field(default_factory=list)
    restores: list[Event] = field(default_factory=list)
    escape: Event | None = None
    """Where it is handed to code that is not in sight."""
    holder: State | None = None
    """The object whose state includes this one's."""

    def has(self, trait: str) -> bool:
        return self.model is not None and trait in self.model.traits

    def argument(self, name: str) -> Value | None:
        """What its library's constructor was given."""
        return self.value.given.get(self.value.parameter(name)) if isinstance(self.value, Object) else None

    def defines(self, method: str) -> bool:
        """Its class is the project's own, and it has this method."""
        value = self.value
        return isinstance(value, Object) and bool(
            value.cls and (value.cls.member(method) or method in (value.attrs or ()))
        )

    def keeps(self, attribute: str) -> bool:
        """Its own `state_dict` reads this attribute, by name or along with all the others."""
        method = self.method("state_dict")
        if method is None:
            return False
        reads = method.summary.own_reads
        return attribute in reads or "__dict__" in reads or ("*" in reads and attribute in method.summary.words)

    def method(self, name: str) -> Function | None:
        """What its class defines under this name, if that class is the project's own."""
        member = self.value.cls.member(name) if isinstance(self.value, Object) and self.value.cls else None
        return member if isinstance(member, Function) else None

    @property
    def built_guard(self) -> Guard:
        """The condition under which it exists."""
        return self.value.built.guard if isinstance(self.value, Object) else ALWAYS

    @property
    def arguments_known(self) -> bool:
        return isinstance(self.value, Object) and not self.value.opaque and "**" not in self.value.given

    @property
    def saved(self) -> bool:
        return bool(self.saves) or (self.holder is not None and self.holder.saved)

    @property
    def restored(self) -> bool:
        return bool(self.restores) or (self.holder is not None and self.holder.restored)

    @property
    def saved_at(self) -> Place | None:
        return next((entry.place for _, entry in self.keeper.saves), None)

    @property
    def restored_at(self) -> Place | None:
        """A `from_pretrained` that builds it counts only if nothing else loads into it."""
        built = self.keeper.built
        places = (each.place for each in self.keeper.restores)
        return min(places, key=lambda at: built is not None and at.node is built.node, default=None)

    @property
    def hidden(self) -> bool:
        """Code that is not in sight may save and restore it."""
        return self.way_out is not None

    @property
    def way_out(self) -> Event | None:
        """Where it, or an object whose state includes it, is handed to such code."""
        return self.escape or (self.holder.way_out if self.holder else None)

    @property
    def keeper(self) -> State:
        """Itself; or, if it is saved and restored only as a part of another object, that one."""
        return self if self.saves or self.restores or not self.holder else self.holder.keeper


def layers_of(network: Value) -> set[Value]:
    """The network, and all that is found through its attributes and what its modules were built from."""
    seen, pending = set[Value](), {network}
    while pending:
        found = set(contents(*pending)) - seen
        seen |= found
        pending = {arg for each in found if isinstance(each, Object) for arg in each.args} - seen
    return seen


def parts_of(values: Iterable[Value | None]) -> set[Value]:
    """The values, and all that they are computed from."""
    return set(descendants(ListValue([(ALWAYS, value) for value in values if value])))


def contents(*values: Value) -> Iterator[Value]:
    """The values and the objects that they give access to: items, attributes, and a library object's arguments."""
    seen, stack = set(values), list(values)
    while stack:
        current = stack.pop()
        yield current
        inner = [held for cell in (current.attrs or {}).values() for _, held in cell.options]
        if isinstance(current, Choice | DictValue | ListValue | Partial | View) or is_term(current, *_CONTAINING):
            inner += [*current.parts(), *current.absorbed]
        for part in inner:
            if part not in seen and not isinstance(part, Const):
                seen.add(part)
                stack.append(part)


_CONTAINING = ("keyed", "spliced", "any", "fields", "dynamic", "serialised")


def sources(value: Value) -> Iterator[Value]:
    """The objects that a tensor or a part belongs to."""
    seen, stack = set(), [value]
    while stack:
        current = stack.pop()
        if current in seen:
            continue
        seen.add(current)
        yield current
        if isinstance(current, Snapshot):
            stack.append(current.owner)
        elif isinstance(current, Term) and current.op in ("attr", "item", "element", "method", "spliced", "keyed"):
            stack.append(current.args[0])
        elif isinstance(current, Choice | ListValue | DictValue) or is_term(current, "any"):
            stack += [*current.parts(), *current.absorbed]
        elif isinstance(current, Object) and current.opaque and current.maker:
            stack.append(current.maker)


def tensors_in(collection: Value) -> list[Value]:
    """What a dict or list that was filled in a loop holds."""
    if isinstance(collection, ListValue):
        return [] if collection.exact else list(collection.parts())
    return [next(iter(extra.parts())) for extra in collection.absorbed if is_term(extra, "keyed")]


class Roles:
    """The role of every value that has one."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.of: dict[Value, str] = {}
        self.members: dict[Value, list[Value]] = {}
        self.mutations: dict[Value, list[Event]] = {}
        subjects = [event.subject for event in timeline.events(Kind.BUILD, *_SIGNS)]
        candidates = [value for value in dict.fromkeys([*subjects, *timeline.trace.annotated]) if value]
        candidates = [value for value in candidates if not self._only_passes_steps_on(value)]
        for value in candidates:
            if role := self._declared(value) or self._by_own_use(value):
                self.of[value] = role
        for value in candidates:
            if value not in self.of and (role := self._by_company(value)):
                self.of[value] = role
        for value in candidates:
            if isinstance(value, Object) and value.engine:
                self.of.pop(value.engine, None)
                self.members[value] = [value.engine]
        self._find_averages()
        self.factories = {_maker(value) for value, role in self.of.items() if role in ("scheduler", "optimizer")}
        """The unseen calls that give an optimizer or a scheduler, perhaps in a tuple."""

    def model_of(self, value: Value) -> ClassModel | None:
        return getattr(value, "model", None) or self._timeline.trace.annotated.get(value)

    def _only_passes_steps_on(self, value: Value) -> bool:
        """The user's wrapper round an optimizer, with no `state_dict`. What it holds is judged piece by piece."""
        if not isinstance(value, Object) or not value.cls or value.model or value.cls.member("state_dict"):
            return False
        return bool(self._timeline.about(value, Kind.STEP)) and any(
            step.place.frame.receiver is value and step.subject is not value
            for step in self._timeline.events(Kind.STEP)
        )

    def _declared(self, value: Value) -> str:
        if isinstance(value, GlobalRng):
            return "rng"
        model = self.model_of(value)
        named = next((event.name for event in self._timeline.about(value, Kind.PREPARE) if event.name), "")
        return (model.role if model.role not in _NOT_STATE else "") if model else named

    def _calls(self, value: Value) -> set[str]:
        return {event.name for event in self._timeline.about(value, Kind.STEP, Kind.USE, Kind.CALL)}

    def _by_own_use(self, value: Value) -> str:
        calls = self._calls(value)
        if self.model_of(value) and not getattr(value, "cls", None):
            return ""
        if {"scale", "update"} <= calls:
            return "scaler"
        if "step" in calls and ("zero_grad" in calls or self._made_from_parameters(value)):
            return "optimizer"
        if calls & {"parameters", "named_parameters"} and "step" not in calls:
            return "model"
        if self._timeline.about(value, Kind.DRAW):
            return "generator"
        return "loader" if any(each.source is value for each in self._timeline.trace.passes) else ""

    def _made_from_parameters(self, value: Value) -> bool:
        if not isinstance(value, Object) or not value.opaque:
            return False
        uses = {event.subject for event in self._timeline.events(Kind.USE) if event.name.endswith("parameters")}
        return any(
            is_term(arg, "method") and next(iter(arg.parts())) in uses and arg.tracked for arg in value.args
        ) and not any(self._timeline.about(arg, Kind.STEP) and len(self._calls(value)) > 2 for arg in value.args)

    def _by_company(self, value: Value) -> str:
        own_class = isinstance(value, Object) and value.cls
        if self.model_of(value) and not own_class:
            return ""
        given = [option for arg in _arguments(_maker(value)) for option in self._timeline.values(arg)]
        optimizers = [arg for arg in given if self.of.get(arg) == "optimizer"]
        if self._timeline.about(value, Kind.STEP) and optimizers:
            if not own_class and self._wraps_optimizer(value, given, optimizers):
                self.members.setdefault(optimizers[0], []).append(value)
                return ""
            updates = any(event.place.frame.receiver is value for event in self._timeline.events(Kind.BACKWARD))
            return "" if updates else "scheduler"
        if self._comes_with_optimizer(value):
            return "scheduler"
        if own_class and isinstance(value, Object) and value.cls:
            return "custom" if value.cls.member("state_dict") and value.cls.member("load_state_dict") else ""
        return "custom" if self._timeline.about(value, Kind.CAPTURE, Kind.RESTORE) else ""

    def _comes_with_optimizer(self, value: Value) -> bool:
        """`optimizer, scheduler = make(model)`: both are stepped, and this one takes no part in the gradients."""
        steps = self._timeline.about
        made = [each for each, role in self.of.items() if role == "optimizer" and _maker(each) is _maker(value)]
        is_used_so = (
            bool(steps(value, Kind.STEP)) and not steps(value, Kind.BACKWARD) and "update" not in self._calls(value)
        )
        return is_used_so and any(steps(each, Kind.STEP) for each in made)

    def _wraps_optimizer(self, value: Value, given: list[Value], optimizers: list[Value]) -> bool:
        """`model, optimizer = wrap(model, optimizer)`: it is stepped in place of the optimizer."""
        timeline = self._timeline
        own = timeline.logic.any(step.guard for step in timeline.about(value, Kind.STEP))
        also = any(
            timeline.possible(step.guard, own) for each in optimizers for step in timeline.about(each, Kind.STEP)
        )
        return not also and any(self.of.get(arg) == "model" for arg in given)

    def _find_averages(self) -> None:
        """A copy of a model's weights that a loop changes in place, and that no optimizer trains, is their average."""
        timeline = self._timeline
        blends = [event for event in timeline.events(Kind.RESTORE) if self._is_blend(event)]
        for event in [*timeline.events(Kind.MUTATE), *blends]:
            if not event.loops or event.subject is None:
                continue
            # A copy of one of several networks is one of several copies.
            chains = map(sources, timeline.values(event.subject))
            copies = [next((each for each in chain if self._is_copy(each, event)), None) for chain in chains]
            for copy in dict.fromkeys(filter(None, copies)):
                average = self._wrapper(event, copy)
                self.of.pop(copy, None)
                self.of[average] = "ema"
                self.members.setdefault(average, []).append(copy)
                self.mutations.setdefault(average, []).append(event)

    def _is_blend(self, event: Event) -> bool:
        parts = list(descendants(event.value)) if event.value and event.loops else []
        return any(isinstance(part, Snapshot) and part.owner is event.subject for part in parts)

    def _is_copy(self, value: Value, change: Event) -> bool:
        if self.of.get(value) == "ema" or any(value in self.members[average] for average in self.mutations):
            return True
        if isinstance(value, DictValue | ListValue):
            made = next((event for event in self._timeline.events(Kind.ASSIGN) if event.value is value), None)
            if made and self._in_same_loop(made, change):
                return False
            owners = [each for extra in tensors_in(value) for each in sources(extra)]
            cloned = any(is_term(each, "method") and _method_name(each) == "clone" for each in owners)
            return cloned and any(self.of.get(each) == "model" for each in owners)
        if not isinstance(value, Object) or self._in_same_loop(value.built, change) or self.is_trained(value):
            return False
        if value.copy_of is not None:
            return True
        # A second network of its own, moved towards a trained one.
        if self.of.get(value) != "model" or not change.args:
            return False
        others = descendants(ListValue([(ALWAYS, arg) for arg in change.args]), lambda part: is_term(part, "call"))
        return any(self.is_trained(getattr(each, "owner", each)) for each in others if each is not value)

    def _in_same_loop(self, made: Event, change: Event) -> bool:
        """By the outermost loop of each. One that builds a new optimizer on every turn, as over seeds, is left out."""
        timeline = self._timeline
        builds = [each for each in timeline.events(Kind.BUILD) if self.of.get(each.subject or Value()) == "optimizer"]
        for loop in made.loops:
            rebuilt = timeline.logic.any(each.guard for each in builds if loop in each.loops)
            if loop not in change.loops or not timeline.follows(change.guard, rebuilt):
                return loop in change.loops
        return made.loops == change.loops

    def _is_updated(self, part: Value) -> bool:
        return self.is_trained(part) or (self.of.get(part) == "model" and part in self._in_loss)

    @cached_property
    def _in_loss(self) -> set[Value]:
        return parts_of(each.value for each in self._timeline.events(Kind.BACKWARD))

    def is_trained(self, model: Value) -> bool:
        return self.of.get(model) == "model" and model in self._optimised

    @cached_property
    def _optimised(self) -> set[Value]:
        optimizers = [value for value, role in self.of.items() if role == "optimizer" and isinstance(value, Object)]
        return parts_of(arg for optimizer in optimizers for arg in optimizer.args)

    def _wrapper(self, change: Event, copy: Value) -> Value:
        """The user's own averaging class, where the copy lives in one."""
        receiver = change.place.frame.receiver
        if isinstance(receiver, Object) and receiver is not copy:
            held = list(contents(receiver))
            if copy in held and not any(self.of.get(each) in ("optimizer", "loader") for each in held):
                trained_inside = self.of.get(receiver) == "model" and any(map(self._is_updated, held))
                return copy if trained_inside else receiver
        return copy

    def state(self, value: Value, role: str = "") -> State:
        timeline = self._timeline
        role = role or self.of[value]
        built = (
            value.built.place if isinstance(value, Object) else getattr(value, "place", timeline.trace.names.get(value))
        )
        members = list(dict.fromkeys([value, *self.members.get(value, ())]))
        return State(value, role, timeline.name(value) or f"the {role}", built, self.model_of(value), members)


def _maker(value: Value) -> Value:
    in_tuple = isinstance(value, Term) and value.op == "item" and isinstance(constant(value.args[1]), int)
    return next(iter(value.parts())) if in_tuple else value


def _arguments(value: Value) -> list[Value]:
    return list(value.args) if isinstance(value, Object | Term) and not is_term(value, "attr") else []


def _method_name(term: Value) -> object:
    return getattr(list(term.parts())[1], "value", None)
