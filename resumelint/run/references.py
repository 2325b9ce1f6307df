"""Through which wrappers an expression reaches a network.

The walk takes `DataParallel(net)` for `net` itself, as they share all their state. Only the names of the weights tell
them apart, so that is worked out here and on demand: by following an expression back through the recorded assignments,
arguments and returns.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache

import libcst as cst

from resumelint.run.timeline import Timeline
from resumelint.trace.events import Event, Frame, Kind, Place
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import Cell, DictValue, Object, Value, constant

Indexes = tuple[int, ...]
"""Which item of a tuple is meant, outermost first."""


def attribute_of(wrap: Event) -> str:
    """The name under which a wrapper holds the network, and which it puts before the name of each weight."""
    return str(constant(wrap.value))


@dataclass(frozen=True)
class Reference:
    root: tuple[cst.CSTNode | Cell, Indexes]
    """Where the trail ends, mostly at a constructor. Only references with the same root can be compared."""
    wraps: tuple[Event, ...] = ()
    """Outermost first."""
    peeled: int = 0
    """How many wrappers were taken off on the way."""

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(map(attribute_of, self.wraps))

    @property
    def prefix(self) -> str:
        return "".join(f"{name}." for name in self.layers)


Found = dict[Reference, Guard]


class References:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._logic, self._models = timeline, timeline.logic, timeline.trace.models
        self._attributes = {attribute_of(wrap) for wrap in timeline.notes("prefixed")} - {""}
        self._calls: dict[tuple[Frame, object], list[Event]] = defaultdict(list)
        """What each call wraps, copies or returns. A property is filed under its name."""
        copies = [event for event in timeline.events(Kind.BUILD) if getattr(event.subject, "copy_of", None)]
        for event in [*timeline.notes("prefixed"), *copies]:
            self._calls[event.place.frame, event.place.node].append(event)
        for event in timeline.notes("returned"):
            caller, function = event.place.frame.caller, event.place.frame.function
            if caller and function:
                self._calls[caller.frame, function.name if "property" in function.decorators else caller.node].append(
                    event
                )
        self._written = cache(self._written_by)

    def of_receiver(self, call: Event) -> Found:
        """The `x` of `x.state_dict()` or `x.load_state_dict(...)`. Nothing for a library's function."""
        method = getattr(call.place.node, "func", None)
        model = self._models.methods.get(method.attr.value) if isinstance(method, cst.Attribute) else None
        if not isinstance(method, cst.Attribute) or model is None or model.effect not in ("capture", "restore"):
            return self._end(call.place)
        return self.of(call.place.at(method.value), call.time)

    def of_item(self, mapping: DictValue, key: object, time: int) -> Found:
        return self._held([mapping.entries[key]], time, ())

    def of(self, place: Place, time: int, indexes: Indexes = ()) -> Found:
        node = place.node
        if isinstance(node, cst.Tuple | cst.List) and indexes and indexes[0] < len(node.elements):
            return self.of(place.at(node.elements[indexes[0]].value), time, indexes[1:])
        if isinstance(node, cst.IfExp):
            return self._either(place, [self.of(place.at(each), time, indexes) for each in (node.body, node.orelse)])
        if isinstance(node, cst.Call):
            return self._result(place, node, time, indexes)
        if cells := self._cells(place, time):
            return self._held(cells, time, indexes) or {Reference((cells[0], indexes)): ALWAYS}
        if isinstance(node, cst.Attribute) and node.attr.value in self._attributes:
            return self._peel(self.of(place.at(node.value), time), node.attr.value)
        if isinstance(node, cst.Attribute) and (returns := self._calls.get((place.frame, node.attr.value))):
            return self._latest(returns, time, lambda event: self._made_by(event, indexes))
        return self._end(place, indexes)

    @staticmethod
    def _end(place: Place, indexes: Indexes = ()) -> Found:
        return {Reference((place.node, indexes)): ALWAYS}

    def _merged(self, options: Iterable[tuple[Reference, Guard]]) -> Found:
        found: Found = {}
        for reference, guard in options:
            if guard:
                found[reference] = self._logic.either(found.get(reference, NEVER), guard)
        return found

    def _latest(self, events: list[Event], time: int, follow: Callable[[Event], Found]) -> Found:
        """Each event holds under its condition, unless a later one does."""
        options, rest = [], ALWAYS
        for event in sorted(events, key=lambda each: -each.time):
            if event.time < time and (when := self._logic.both(rest, event.guard)):
                options += [(each, self._logic.both(when, guard)) for each, guard in follow(event).items()]
                rest = self._logic.without(rest, event.guard)
        return self._merged(options)

    def _either(self, place: Place, branches: list[Found]) -> Found:
        """The walk keeps no record of a conditional expression, but a wrapper that is made in it has its condition."""

        def is_new(reference: Reference) -> bool:
            sites = (site for wrap in reference.wraps for site in wrap.place.callers())
            return any(site.frame is place.frame and site.statement is place.statement for site in sites)

        options = [option for branch in branches for option in branch.items()]
        made = self._logic.any(guard for each, guard in options if is_new(each))
        return self._merged((each, when if is_new(each) else self._logic.without(when, made)) for each, when in options)

    def _peel(self, found: Found, name: str) -> Found:
        """What has no such attribute drops out."""

        def inner(reference: Reference) -> Iterable[Reference]:
            for depth, wrap in enumerate(reference.wraps):
                if attribute_of(wrap) == name:
                    # Behind another wrapper, `hasattr` finds it and `isinstance` does not, so neither way is preferred.
                    yield Reference(reference.root, reference.wraps[depth + 1 :], reference.peeled + (depth == 0))
                if attribute_of(wrap) == name or "forwards" not in wrap.traits:
                    return

        return self._merged((peeled, guard) for each, guard in found.items() for peeled in inner(each))

    def _result(self, place: Place, call: cst.Call, time: int, indexes: Indexes) -> Found:
        if events := self._calls.get((place.frame, call)):
            return self._latest(events, time, lambda event: self._made_by(event, indexes))
        func, args = call.func, [arg.value for arg in call.args]
        if isinstance(func, cst.Attribute):
            model = self._models.methods.get(func.attr.value)
            if model and model.effect in ("same", "mode"):
                return self.of(place.at(func.value), time)
        elif place.callee == "getattr" and len(args) > 1 and (name := _text(args[1])) in self._attributes:
            options = [self._peel(self.of(place.at(args[0]), time), str(name))]
            return self._either(place, options + [self.of(place.at(default), time) for default in args[2:]])
        return self._end(place, indexes)

    def _made_by(self, event: Event, indexes: Indexes) -> Found:
        place, statement = event.place, event.place.statement
        if event.name == "returned":
            value = statement.value if isinstance(statement, cst.Return) else None
            return self.of(place.at(value), event.time, indexes) if value else self._end(place)
        args = getattr(place.node, "args", ())
        found = self.of(place.at(args[0].value), event.time) if args else self._end(place)
        if event.kind is Kind.BUILD or not attribute_of(event):
            return found
        return self._merged((_wrapped(each, event), guard) for each, guard in found.items())

    def _cells(self, place: Place, time: int) -> list[Cell]:
        """The variable, attribute or entry that an expression names."""
        node = place.node
        if isinstance(node, cst.Name):
            frame: Frame | None = place.frame.shared.get(node.value, place.frame)
            while frame and node.value not in frame.cells:
                frame = frame.outer
            return [frame.cells[node.value]] if frame else []
        if not isinstance(node, cst.Attribute | cst.Subscript):
            return []
        name = (
            node.attr.value if isinstance(node, cst.Attribute) else _text(getattr(node.slice[0].slice, "value", None))
        )
        writes = (write for cell in self._cells(place.at(node.value), time) for write in cell.writes)
        owners = {each for write in writes if write.time < time for each in self._timeline.values(write.value)}
        found = (each.entries.get(name) if isinstance(each, DictValue) else _attribute(each, name) for each in owners)
        return [cell for cell in found if cell and cell.writes]

    def _held(self, cells: list[Cell], time: int, indexes: Indexes) -> Found:
        found = (self._latest(cell.writes, time, lambda write: self._written(write, indexes)) for cell in cells)
        return self._merged(option for each in found for option in each.items())

    def _written_by(self, write: Event, indexes: Indexes) -> Found:
        place, statement = write.place, write.place.statement
        if isinstance(statement, cst.FunctionDef | cst.Lambda) and isinstance(place.node, cst.Name):
            passed = _passed_for(place.frame, place.node.value)
            if passed:
                return self.of(passed, place.frame.entered, indexes)
            value = write.value
            is_self = value is place.frame.receiver and isinstance(value, Object) and not value.copy_of
            return self._end(value.built.place if is_self and isinstance(value, Object) else place)
        if isinstance(statement, cst.Assign | cst.AnnAssign) and statement.value:
            targets = statement.targets if isinstance(statement, cst.Assign) else [statement]
            for each in targets:
                if (position := _position(each.target, place.node)) is not None:
                    found = self.of(place.at(statement.value), write.time, (*position, *indexes))
                    return self._end(place) if _may_repeat(write, found) else found
        owner = write.cell.owner if write.cell else None
        literal = owner.place.node if isinstance(owner, DictValue) else None
        if isinstance(literal, cst.Dict) and any(place.node is element.value for element in literal.elements):
            return self.of(place, write.time, indexes)
        return self._end(place, indexes)


def _wrapped(inner: Reference, wrap: Event) -> Reference:
    """Two wrappers of one kind stand under tests that exclude each other, though that does not show."""
    if attribute_of(wrap) in inner.layers:
        return Reference((wrap.place.node, ()))
    return replace(inner, wraps=(wrap, *inner.wraps))


def _may_repeat(write: Event, found: Found) -> bool:
    """`while wrapped(net): net = net.module` is walked once, and may take off more."""
    is_in_while = bool(write.loops) and isinstance(write.loops[-1].place.node, cst.While)
    return is_in_while and write.loops[-1].place.frame is write.place.frame and any(each.wraps for each in found)


def _attribute(owner: Value, name: str | None) -> Cell | None:
    return (owner.attrs or {}).get(name or "")


def _text(node: object) -> str | None:
    return node.raw_value if isinstance(node, cst.SimpleString) else None


def _position(target: cst.CSTNode, wanted: cst.CSTNode) -> Indexes | None:
    """Where a name stands in the target of an assignment."""
    if target is wanted:
        return ()
    for index, element in enumerate(target.elements if isinstance(target, cst.Tuple | cst.List) else ()):
        if isinstance(element, cst.StarredElement):
            break
        if (inner := _position(element.value, wanted)) is not None:
            return (index, *inner)
    return None


def _passed_for(frame: Frame, parameter: str) -> Place | None:
    """The argument that a call writes out for a parameter, unless a library or a decorator stands in between."""
    function, caller = frame.function, frame.caller
    if function is None or caller is None or not isinstance(caller.node, cst.Call):
        return None
    args, params = caller.node.args, function.node.params
    if function.name not in ("__init__", "__call__", caller.callee.rpartition(".")[2]):
        return None
    names = [param.name.value for param in (*params.posonly_params, *params.params)]
    is_spelt_out = caller.callee.endswith(".__init__") and not caller.callee.startswith("super(")
    is_bound = function.owner is not None and "staticmethod" not in function.decorators and not is_spelt_out
    plain = [] if any(arg.star == "*" for arg in args) else [arg for arg in args if not arg.keyword and not arg.star]
    passed = dict(zip(names[is_bound:], plain, strict=False)) | {arg.keyword.value: arg for arg in args if arg.keyword}
    return caller.at(passed[parameter].value) if parameter in passed else None
