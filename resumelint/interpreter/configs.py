"""What the project's configs say of a value.

The user can override any setting, so a value from a config stays unknown to the walk, and decides no test. The file
is asked only where a name has to be turned into a class, which would otherwise be code that is not in sight.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import reduce
from pathlib import Path

from resumelint.interpreter import config_sources
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import CallModel
from resumelint.project.configs import Node, Text, child, merge
from resumelint.trace.events import Configured
from resumelint.trace.values import (
    Choice,
    Class,
    Const,
    DictValue,
    External,
    Function,
    ListValue,
    Loaded,
    Module,
    Object,
    Partial,
    Term,
    Value,
    constant,
    descendants,
    is_term,
)

MAX_CANDIDATES = 200
_TEXT_METHODS = ("split", "rsplit", "partition", "rpartition", "lower", "upper", "strip", "replace", "capitalize")
_CODE = (Class, Function, Partial, Module, External)


def by_name(vm: Machine, name: Value, find: Callable[[str], Value | None]) -> Value | None:
    """The class, function or module that `find` gives for the text that a config has for `name`."""
    text = _consult(vm, name, lambda node: node if isinstance(node, Text) and node.location else None)
    return named(vm, text, find) if isinstance(text, Text) else None


def named(vm: Machine, text: Text, find: Callable[[str], Value | None]) -> Value | None:
    """Look up the code that a config names, and note that the run rests on that line of the config."""
    found = None if "${" in text.value else find(text.value)
    if not isinstance(found, _CODE):
        return None
    if text.location:
        chosen = [each.chosen for each in vm.configs.values() if each.ambiguous and each.chosen]
        shown = config_sources.shown(vm, chosen[0]) if chosen else ""
        vm.record.configured.append(Configured(found, len(vm.record.events), text.value, text.location, shown))
    return found


def with_key(vm: Machine, value: Value, key: str) -> Node:
    """What a config has for this value, provided that `key` names something in it or below it."""
    return _consult(vm, value, lambda node: first_text(node, key))


def first_text(node: Node, key: str) -> Text | None:
    if isinstance(found := child(node, key), Text):
        return found
    inner = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return next(filter(None, (first_text(each, key) for each in inner)), None)


def known(vm: Machine, value: Value) -> Node:
    """What the configs that are already settled on have for this value."""
    return _Reading(vm, {}, looks_at_loads=False).of(value)


def has_section(vm: Machine, value: Value, key: Value) -> bool:
    """A config has a mapping under this key, so the default of `value.get(key, {})` is not what builds the run."""
    return isinstance(child(known(vm, value), constant(key)), dict)


def _consult(vm: Machine, value: Value, answer: Callable[[Node], Text | None]) -> Node:
    """Of several configs that answer, the walk keeps to one: the longest of those that agree with most others."""
    reading = _Reading(vm, {})
    if answer(node := reading.of(value)):
        return node
    for source in reading.unsettled:
        if len(source.candidates) > MAX_CANDIDATES:
            reason = f"of the {len(source.candidates)} configs that this may read, only {MAX_CANDIDATES} are tried"
            vm.budget.gaps.append((reason, source.place))
        nodes = {path: _Reading(vm, {source: path}).of(value) for path in source.candidates[:MAX_CANDIDATES]}
        answers = {path: text.value for path, each in nodes.items() if (text := answer(each))}
        if answers:
            votes, read = Counter(answers.values()), vm.project.workspace.read_bytes
            source.chosen = max(answers, key=lambda path: (votes[answers[path]], len(read(path))))
            source.ambiguous = len(answers) > 1
            return nodes[source.chosen]
    return None


class _Reading:
    """Works a term out on the data of configs. None is unknown."""

    def __init__(self, vm: Machine, trying: dict[config_sources.Source, Path], looks_at_loads: bool = True) -> None:
        self._vm, self._trying = vm, trying
        self._looks_at_loads = looks_at_loads
        """Most JSON and YAML files that a script loads name no class, and are not worth a search."""
        self._known: dict[Value, Node] = {}
        self.unsettled: list[config_sources.Source] = []

    def of(self, value: Value) -> Node:
        if value not in self._known:
            self._known[value] = None
            self._known[value] = self._work_out(value)
        return self._known[value]

    def _work_out(self, value: Value) -> Node:
        if isinstance(value, Loaded) and not self._looks_at_loads and value not in self._vm.configs:
            return None
        if source := config_sources.of(self._vm, value):
            path = self._trying.get(source, source.chosen)
            self.unsettled += [] if path else [source]
            return source.data(self._vm, path) if path else None
        if isinstance(text := constant(value), str):
            return Text(text)
        if isinstance(value, Choice):
            return next(filter(None, (self.of(each) for each in value.parts() if not isinstance(each, Const))), None)
        if isinstance(value, ListValue):
            return [self.of(each) for each in value.parts()]
        if isinstance(value, DictValue):
            own: Node = {str(key): self.of(cell.options[-1][1]) for key, cell in value.entries.items() if cell.options}
            return _merged([*map(self.of, value.absorbed), own])
        if isinstance(value, Object) and value.cls and len(given := list(value.args)) == 1:
            return self.of(given[0]) or self._copied(
                given[0]
            )  # a class of the project's that only gives the config another form
        return self._term(value) if isinstance(value, Term) and value.args else None

    def _term(self, term: Term) -> Node:
        first, *rest = term.args
        if term.op in ("attr", "item"):
            return self._item(self.of(first), rest[0])
        if term.op in ("concat", "+"):
            return _joined("", [self.of(each) for each in term.args])
        if term.op == "keyed":
            return self._copied(first)
        if term.op == "method":
            return self._method(self.of(first), str(constant(rest[0])), rest[1:])
        if term.op == "call" and isinstance(first, External):
            model = self._vm.models.find(first.name)
            is_merge = isinstance(model, CallModel) and model.effect == "config"
            return _merged([self.of(each) for each in rest]) if is_merge else None
        return self.of(first) if term.op in ("spliced", "fields") else None

    def _copied(self, entry: Value) -> Node:
        """The config whose `items()` are put into another dict one by one, of which this is one."""
        calls = (list(each.parts()) for each in descendants(entry) if is_term(each, "method"))
        return next((self.of(config) for config, name, *_ in calls if constant(name) == "items"), None)

    def _item(self, node: Node, key: Value) -> Node:
        if isinstance(key, Term) and key.op == "slice":
            start, stop, step = (constant(each, "") for each in key.args)
            if isinstance(node, list) and isinstance(start, int | None) and isinstance(stop, int | None) and not step:
                return node[start:stop]
        return child(node, constant(key))

    def _method(self, node: Node, name: str, args: list[Value]) -> Node:
        if not isinstance(node, Text):
            return node if name == "copy" else None
        if name == "join" and args and isinstance(parts := self.of(args[0]), list):
            return _joined(node.value, parts)
        if name not in _TEXT_METHODS or not all(isinstance(each, Const) for each in args):
            return None
        try:
            result = getattr(node.value, name)(*map(constant, args))
        except (TypeError, ValueError):
            return None
        return Text(result, node.location) if isinstance(result, str) else [Text(s, node.location) for s in result]


def _joined(separator: str, parts: list[Node]) -> Text | None:
    texts = [each for each in parts if isinstance(each, Text)]
    location = next((each.location for each in texts if each.location), None)
    return Text(separator.join(each.value for each in texts), location) if len(texts) == len(parts) else None


def _merged(nodes: list[Node]) -> Node:
    """A list among them was spread with `*`."""
    flat = [each for node in nodes for each in (node if isinstance(node, list) else [node])]
    mappings: list[Node] = [each for each in flat if isinstance(each, dict)]
    return reduce(merge, mappings) if mappings else None
