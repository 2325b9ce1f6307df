"""Whether a load would refuse a value: does it use torch's weights-only unpickler, and what does that accept?"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import libcst as cst

from resumelint.libraries.flags import variable_for
from resumelint.libraries.models import CallModel
from resumelint.project.summary import library_names
from resumelint.run.core import Core
from resumelint.run.options import exported
from resumelint.run.releases import call_has
from resumelint.run.states import State
from resumelint.source.nodes import nodes_under
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import (
    UNKNOWN_KEY,
    Carried,
    Class,
    DictValue,
    External,
    Function,
    ListValue,
    Object,
    Partial,
    Snapshot,
    Term,
    Value,
    constant,
    descendants,
    is_term,
)

_DEEPEST = 12
_BY_DEFAULT = "weights-only-by-default"
_KEEPS_TYPE = ("+", "-", "*", "/", "//", "%", "Power", "max", "min", "any", "keyed", "gathered")
_PICKLED_WHOLE = ("model", "optimizer", "scheduler", "scaler", "ema", "loader")
_PLAIN_CALLS = ("state_dict", "get_state", "getstate", "item", "tolist", "int", "float", "str", "bool", "len")
_COPYING_CALLS = ("dict", "vars", "items", "copy", "deepcopy", "pop")
_GIVE_ANOTHER_TYPE = ("float", "int", "attr", "method", "call")


@dataclass(frozen=True)
class Refusal:
    refused: bool | None
    """None where it cannot be told."""
    what: str = ""
    """In words, what is or may be refused."""
    when: Guard = ALWAYS
    """The condition under which it exists."""


ACCEPTED, UNKNOWN = Refusal(False), Refusal(None)


def restricts(run: Core, load: Event, registered: bool = False) -> bool | None:
    """Whether the load uses the weights-only unpickler; with `registered`, for the objects registered with it."""
    if "weights-only" not in load.traits:
        return False
    if _switched_on(run, load, "TORCH_FORCE_WEIGHTS_ONLY_LOAD"):
        return True
    if registered and (trusts := call_has(run, load, "trusts-registered")) is not False:
        return False if trusts else None
    given = load.given or {}
    asked = {constant(each, UNKNOWN) for each in run.timeline.values(given.get("weights_only"), load.guard)}
    if asked - {None}:
        return asked == {True} if asked in ({True}, {False}) else None
    if load.args and load.args.spread:
        return None
    if call_has(run, load, "always-weights-only"):
        return True
    own_pickle = constant(given["pickle_module"], UNKNOWN) is not None if "pickle_module" in given else False
    if own_pickle or run.affected(_BY_DEFAULT).affected is False:
        return False
    lifted = _switched_on(run, load, "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD")
    return call_has(run, load, "weights-only") and (None if lifted is None else not lifted)


def refused_state(run: Core, state: State, without: Collection[str] = ()) -> Refusal:
    """Whether the weights-only unpickler would refuse the thing's state, were these attributes left out of it."""
    contents = _Contents(run, state.built_guard, wary=True)
    return _worst((contents.state(state.value, without=without), contents.own_state(state)))


def first_refused(run: Core, load: Event, save: Event) -> tuple[Entry, Refusal] | None:
    """The first entry of the save on which the load is sure to fail, and what in it is refused."""
    if "attempt" in load.modes and _has_fallback(run, load):
        return None
    answers = {registered: restricts(run, load, registered) for registered in (False, True)}
    registered = _registered_keys(run, save)
    numbers: dict[Value, Refusal] = {}
    for entry in save.entries:
        if answers[entry.keys[:1] in registered] and not _is_only_spread(entry):
            found = _Contents(run, entry.guard, numbers=numbers).value(entry.value)
            if found.refused:
                return entry, found
    return None


def why_restricted(run: Core, load: Event) -> str:
    """The declared release that makes the load use the weights-only unpickler, if there is one to name."""
    if (load.given or {}).get("weights_only") or call_has(run, load, "always-weights-only"):
        return ""
    verdict = run.affected(_BY_DEFAULT)
    return verdict.origin if verdict.affected else ""


def _worst(answers: Iterable[Refusal]) -> Refusal:
    worst = ACCEPTED
    for answer in answers:
        if answer.refused:
            return answer
        if answer.refused is None and not worst.what:
            worst = answer
    return worst


def _switched_on(run: Core, load: Event, variable: str) -> bool | None:
    """Whether the script has set this environment variable to a true value by the time of the load."""
    answer: bool | None = None if run.surroundings and variable in run.surroundings.whole.words else False
    exports = (each for each in run.timeline.events(Kind.STORE, Kind.NOTE) if exported(each, variable))
    for event in run.timeline.once(("exports", variable), lambda: list(exports)):
        value = exported(event, variable) if event.time < load.time else None
        if value and run.timeline.possible(event.guard, load.guard):
            text = constant(value)
            known = isinstance(text, str) and run.timeline.follows(load.guard, event.guard)
            answer = str(text).lower() in ("1", "y", "yes", "true") if known else None
    return answer


def _allows_elsewhere(run: Core) -> bool:
    """The file of a pair makes an allow-list, outside the code that was walked."""
    file, models = run.surroundings, run.timeline.trace.models
    names = [name for each in file.whole.calls for name in library_names(each, file.bound)] if file else []
    called = (models.find(models.resolve(name)) for name in names)
    return any(isinstance(model, CallModel) and "allow-list" in model.of for model in called)


def _has_fallback(run: Core, load: Event) -> bool:
    return any(other is not load and other.path is load.path for other in run.timeline.events(Kind.LOAD))


def _registered_keys(run: Core, save: Event) -> set[tuple[object, ...]]:
    states = [(entry.keys, entry.value) for entry in save.entries if len(entry.keys) == 1]
    return {
        keys for keys, state in states if isinstance(state, Snapshot) and run.timeline.about(state.owner, Kind.REGISTER)
    }


def _is_only_spread(entry: Entry) -> bool:
    """`dict(settings)` takes the items of a mapping, and leaves the mapping behind."""
    return entry.keys[-1:] == (UNKNOWN_KEY,) and _may_be_mapping(entry.value)


def _may_be_mapping(value: Value) -> bool:
    return (isinstance(value, Object) and value.cls is not None) or _is_default_dict(value)


def _is_default_dict(value: Value) -> bool:
    if isinstance(value, DictValue):
        return value.of_lists
    return _callee(value) == "collections.defaultdict"


def _callee(value: Value) -> str:
    """The function, with no model or no source in sight, whose result the value is."""
    maker = next(iter(value.parts())) if is_term(value, "call") else getattr(value, "maker", None)
    return maker.name if isinstance(maker, External) else ""


class _Contents:
    """Looks through a value for what the weights-only unpickler refuses.

    Nearly every function of numpy gives one of its types. A finding needs the model to say so; a `wary` fix does not.
    """

    def __init__(
        self, run: Core, guard: Guard, wary: bool = False, numbers: dict[Value, Refusal] | None = None
    ) -> None:
        self._run, self._timeline, self._guard, self._wary = run, run.timeline, guard, wary
        self._seen: set[Value] = set()
        self._numbers = {} if numbers is None else numbers
        """What holds of each number whatever the condition. Every optimizer that a flag may choose has the same."""

    def value(self, value: Value | None, depth: int = 0) -> Refusal:
        if depth > _DEEPEST:
            return UNKNOWN
        return _worst(self._option(option, depth + 1) for option in self._timeline.values(value, self._guard))

    def _all(self, values: Iterable[Value | None], depth: int) -> Refusal:
        return _worst(self.value(value, depth) for value in values)

    def _option(self, value: Value, depth: int) -> Refusal:
        if value in self._seen:
            return ACCEPTED
        self._seen.add(value)
        if (what := self._refused_itself(value)) and (allowed := self._is_allowed(value)) is not True:
            when = value.built.guard if isinstance(value, Object) else ALWAYS
            return Refusal(None if allowed is None or self._needs_some_key(when) else True, what, when)
        if isinstance(value, Snapshot):
            return self.state(value.owner, depth)
        if is_term(value, "call") and (name := _callee(value)).startswith("numpy."):
            return Refusal(True if self._wary and self._is_allowed(value) is False else None, f"the result of `{name}`")
        if isinstance(value, Function | Partial | Class):
            return Refusal(None, "a function or a class")
        if self._run.unseen.gives(value) or (isinstance(value, Object) and value.cls and value.cls.foreign):
            return UNKNOWN
        return self._all(self._held(value), depth)

    def _needs_some_key(self, when: Guard) -> bool:
        """It is made only if a mapping out of sight, such as a file of settings, has a key that it may never have."""
        timeline = self._timeline
        tests = () if self._wary else timeline.tests(when)
        asked = (atom for atom in tests if atom.term.op == "in" and isinstance(constant(atom.term.args[0]), str))
        implies = self._run.logic.implies
        return any(implies(when, atom.holds) and not implies(self._run.resuming, atom.holds) for atom in asked)

    def _held(self, value: Value) -> list[Value | None]:
        if isinstance(value, Carried):
            return [update.value for update in value.updates]
        if isinstance(value, ListValue | DictValue) or is_term(value, *_KEEPS_TYPE):
            return [*value.parts(), *value.absorbed]
        if is_term(value, "spliced"):
            return [part for part in value.parts() if not _may_be_mapping(part)]
        if is_term(value, "item", "element"):
            return [
                each for each in self._timeline.values(next(iter(value.parts())), self._guard) if self._is_array(each)
            ]
        if is_term(value, "fields") or (
            isinstance(value, Object) and value.model and "namespace" in value.model.traits
        ):
            owner = next(iter(value.parts()), value)
            given = [held for name, held in getattr(owner, "given", {}).items() if name not in (owner.attrs or ())]
            return [*_attributes(owner).values(), *given, *self._parsed_types(owner)]
        return []

    def _is_array(self, value: Value) -> bool:
        """Its items are of numpy's types too."""
        made = descendants(value, lambda part: not is_term(part, *_KEEPS_TYPE, "item"))
        return any((_made_by(part) or _callee(part)).startswith("numpy.") for part in made)

    def state(self, owner: Value, depth: int = 0, without: Collection[str] = ()) -> Refusal:
        """What a library's `state_dict` gives. That of the project's own class is walked, and judged by its entries."""
        role = self._run.roles.of.get(owner)
        if role == "optimizer":
            return _worst((*self._settings(owner, depth), *map(self._number, self._rates(owner))))
        if not isinstance(owner, Object) or role != "scheduler" or (owner.cls and owner.cls.member("state_dict")):
            return ACCEPTED
        if owner.model is None:
            return UNKNOWN
        copied = [held for name, held in _attributes(owner).items() if name not in ("optimizer", *without)]
        answers = [self._all(copied if owner.cls else [], depth), *map(self._number, _rates_of(owner))]
        if not owner.cls and owner.model.name.startswith("torch."):
            answers += self._settings(owner, depth)
        return _worst(answers)

    def _settings(self, owner: Value, depth: int) -> Iterator[Refusal]:
        """torch keeps the numbers that it is given as they are, and the state of schedulers and callable objects."""
        given = (each for arg in getattr(owner, "args", ()) for each in self._timeline.values(arg))
        for argument in given:
            for part in descendants(argument, lambda part: not isinstance(part, ListValue | DictValue)):
                role = self._run.roles.of.get(part)
                if role == "scheduler" and part is not owner:
                    yield self.state(part, depth)
                elif isinstance(part, Object) and role == "optimizer":
                    yield self._number(part.given.get("lr")) if self._is_array(part.given.get("lr", part)) else ACCEPTED
                elif isinstance(part, Object) and part.cls and not role and part.cls.member("__call__"):
                    yield self._all(_attributes(part).values(), depth)
                elif self._is_array(part):
                    yield self._number(part)

    def own_state(self, state: State) -> Refusal:
        """What the project's own `state_dict` would give, going by the attributes and the calls that it names."""
        method, owner = state.method("state_dict"), state.value
        if method is None or not isinstance(method.node, cst.FunctionDef):
            return ACCEPTED
        body, attributes = [list(nodes_under(each)) for each in method.piece.body(method.node)[1]], _attributes(owner)
        answers = [answer for statement in body for answer in self._named_in(statement, attributes)]
        if "__dict__" in method.summary.own_reads:
            # The names that it spells out are those that it leaves out, unless it picks in some other way.
            rest = self._all((held for name, held in attributes.items() if name not in method.summary.words), 0)
            picks = UNKNOWN in answers or any(_picks(node) for statement in body for node in statement)
            answers.append(Refusal(None, rest.what) if picks else rest)
        return _worst(answers)

    def _named_in(self, statement: list[cst.CSTNode], attributes: dict[str, Value]) -> Iterator[Refusal]:
        asked = {
            _own(node.value)
            for node in statement
            if isinstance(node, cst.Attribute) and node.attr.value == "state_dict"
        }
        entries = {_own(getattr(node, "value", None)) for node in statement if _is_entry(node)}
        for node in statement:
            if isinstance(node, cst.Call):
                called = node.func.attr if isinstance(node.func, cst.Attribute) else node.func
                yield ACCEPTED if getattr(called, "value", "") in (*_PLAIN_CALLS, *_COPYING_CALLS) else UNKNOWN
            elif (name := _own(node)) and name in asked:
                yield _worst(map(self.state, self._timeline.values(attributes.get(name), self._guard)))
            elif name:
                answer = self.value(attributes[name]) if name in attributes else UNKNOWN
                yield answer if name in entries or not answer.refused else Refusal(None, answer.what)

    def _rates(self, optimizer: Value) -> list[Value | None]:
        """What is written into its parameter groups, by a scheduler or by hand."""
        found = [store.value for store in self._timeline.events(Kind.STORE) if _is_group_of(store.subject, optimizer)]
        for scheduler in self._run.with_role("scheduler"):
            if any(optimizer in self._timeline.values(arg) for arg in getattr(scheduler.value, "args", ())):
                found += _rates_of(scheduler.value)
        return found

    def _number(self, value: Value | None) -> Refusal:
        """One of unknown origin is Python's own, unless it comes straight from numpy or from code not in sight."""
        if value is None or self._run.states_in(value):
            return ACCEPTED
        if value not in self._numbers:
            self._numbers[value] = _Contents(self._run, ALWAYS, self._wary).value(value)
        if (
            self._numbers[value].refused
            and (answer := _Contents(self._run, self._guard, self._wary).value(value)).refused
        ):
            return answer
        for part in descendants(value, lambda part: is_term(part, *_GIVE_ANOTHER_TYPE)):
            if (name := _callee(part)) and (isinstance(part, Object) or name.startswith("numpy.")):
                return Refusal(None, f"the result of `{name}`")
        return ACCEPTED

    def _is_allowed(self, value: Value) -> bool | None:
        """Whether an allow-list covers it."""
        lists = [arg for note in self._timeline.notes("allow-list") for arg in note.args or ()]
        if not lists:
            return None if _allows_elsewhere(self._run) else False
        listed = [item for each in lists for item in each.parts()]
        exact = all(isinstance(each, ListValue) and each.exact for each in lists)
        if not exact or not all(isinstance(item, External | Class) for item in listed):
            return None
        names = [item.name for item in listed if isinstance(item, External)]
        if is_term(value, "path", "/"):
            return any(name.startswith("pathlib.") for name in names)
        if isinstance(value, Object) and value.cls:
            return value.cls in listed
        if isinstance(value, Object) and value.model and "namespace" in value.model.traits:
            return value.model.name in names
        if self._is_array(value) and not any(name.startswith("numpy.") for name in names):
            return False
        return None

    def _parsed_types(self, namespace: Value) -> list[Value]:
        """What `add_argument(type=Path)` puts into the result of `parse_args`, unless the script then replaces it."""
        if not isinstance(namespace, Object) or not namespace.model or namespace.cls or namespace.given:
            return []
        found: list[Value] = []
        for option in self._timeline.terms("method"):
            texts = [text for arg in option.args[2:] if isinstance(text := constant(arg), str)]
            replaced = any(variable_for(text) in (namespace.attrs or ()) for text in texts)
            if constant(option.args[1]) == "add_argument" and not replaced:
                types = [self._timeline.trace.models.find(arg.name) for arg in option.args if isinstance(arg, External)]
                found += [Term("path", ()) for each in types if isinstance(each, CallModel) and each.effect == "join"]
        return found

    def _refused_itself(self, value: Value) -> str:
        if isinstance(value, Snapshot):
            return "numpy's generator state" if "refused" in value.event.traits else ""
        if maker := _made_by(value):
            return f"the result of `{maker}`"
        if _is_default_dict(value):
            return "a `defaultdict`"
        if is_term(value, "path") or (is_term(value, "/") and any(is_term(part, "path") for part in value.parts())):
            return "a `Path`"
        if isinstance(value, External) and value.name == "torch.__version__":
            return "`torch.__version__`"
        if not isinstance(value, Object) or value.opaque:
            return ""
        if value.cls:
            # What `__getattr__` makes stands in for an attribute that code out of sight may well have set.
            makers = (place.frame.function for place in value.built.place.callers())
            is_stand_in = any(each and each.name == "__getattr__" for each in makers)
            return "" if value.cls.foreign or is_stand_in else f"an instance of `{value.cls.node.name.value}`"
        assert value.model is not None
        if value.model.role in _PICKLED_WHOLE:
            return f"the whole object `{self._timeline.name(value)}`"
        return f"a `{value.model.name.rpartition('.')[2]}`" if "refused" in value.model.traits else ""


def _own(node: object) -> str:
    """The `x` of `self.x`."""
    if isinstance(node, cst.Attribute) and isinstance(node.value, cst.Name) and node.value.value == "self":
        return node.attr.value if node.attr.value != "__dict__" else ""
    return ""


def _is_entry(node: cst.CSTNode) -> bool:
    """Its value goes as it is into what the method gives."""
    return isinstance(node, cst.DictElement | cst.Element | cst.Return) or bool(getattr(node, "keyword", None))


def _picks(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.In | cst.IfExp) or isinstance(getattr(node, "comparator", None), cst.Name)


def _made_by(value: Value) -> str:
    """The call, marked `refused` in its model, whose result the value is."""
    return str(constant(value.args[1])) if isinstance(value, Term) and value.op == "refused" else ""


def _attributes(owner: Value) -> dict[str, Value]:
    """For each attribute, all that was ever assigned to it."""
    cells = (owner.attrs or {}).items()
    return {name: Term("any", tuple(write.value for write in cell.writes if write.value)) for name, cell in cells}


def _rates_of(scheduler: Value) -> list[Value | None]:
    """What its rate function gives."""
    return [scheduler.given.get(name) for name in ("rate", "own rate")] if isinstance(scheduler, Object) else []


def _is_group_of(value: Value | None, optimizer: Value) -> bool:
    groups = value.args[0] if isinstance(value, Term) and value.op in ("item", "element") else None
    if not isinstance(groups, Term) or groups.op != "attr":
        return False
    return groups.args[0] is optimizer and constant(groups.args[1]) == "param_groups"
