"""Getting a value to where a fix needs it: by a name that is there, or else through the helpers in between."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._reach import Reference, cell_expression, cell_reference, guarded_reference, reference_to
from resumelint.run.run import Run
from resumelint.trace.events import Event, Frame, Loop, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import Carried, Cell, Value

_KEEP_SIGNATURE = frozenset({"staticmethod", "classmethod", "no_grad", "inference_mode"})


@dataclass(frozen=True)
class Spot:
    """A place at one moment of the walk."""

    place: Place
    time: int
    guard: Guard

    @classmethod
    def of(cls, event: Event) -> Spot:
        return cls(event.place, event.time, event.guard)

    def outward(self) -> Iterator[Spot]:
        """This spot, then the call that led to it, and so on."""
        yield self
        frame = self.place.frame
        if frame.caller:
            yield from Spot(frame.caller, frame.entered, self.guard).outward()

    def within(self, frame: Frame) -> Spot | None:
        """Where that call of a function stands while this happens."""
        return next((spot for spot in self.outward() if spot.place.frame is frame), None)


Finder = Callable[[Spot], Reference | None]


def value_finder(run: Run, value: Value) -> Finder:
    return lambda spot: reference_to(run, value, spot.place, spot.time, spot.guard)


def state_finder(run: Run, value: Value) -> Finder:
    """For callers that heed `Reference.test`."""
    return lambda spot: guarded_reference(run, value, spot.place, spot.time, spot.guard)


def cell_reader(run: Run, cell: Cell) -> Finder:
    """The cell, or a parameter that was given its present value. For callers that heed `Reference.test`."""

    def is_copy(other: Cell, time: int) -> bool:
        if len(other.writes) != 1 or not isinstance(given := other.writes[0].value, Carried) or given.cell is not cell:
            return False
        return not any(given.loop.start < write.time < time for write in cell.writes)

    def find(spot: Spot) -> Reference | None:
        frame = spot.place.frame
        parameters = [param.name.value for param in frame.function.node.params.params] if frame.function else []
        copies = (
            Reference(name) for name in parameters if name in frame.cells and is_copy(frame.cells[name], spot.time)
        )
        return cell_reference(run, cell, spot.place, spot.time, spot.guard) or next(copies, None)

    return find


def cell_finder(run: Run, cell: Cell) -> Finder:
    def find(spot: Spot) -> Reference | None:
        code = cell_expression(run, cell, spot.place, spot.time, spot.guard)
        return Reference(code) if code else None

    return find


def range_start(loop: Loop) -> str | None:
    """The variable or attribute that a `for` over `range(start, stop)` starts from."""
    call = getattr(loop.place.node, "iter", None)
    while isinstance(call, cst.Call) and call.args and isinstance(call.args[0].value, cst.Call):
        call = call.args[0].value  # inside a progress bar
    args = [arg.value for arg in getattr(call, "args", ()) if not arg.keyword]
    is_named = len(args) == 2 and isinstance(args[0], cst.Name | cst.Attribute)
    return loop.place.at(args[0]).code if loop.turn and is_named else None


def plain_name(code: str) -> str:
    """`scheduler` for `self._scheduler` and for `state["scheduler"]`."""
    words = re.findall(r"[A-Za-z]\w*", code.partition("(")[0])
    return words[-1] if words else "state"


class Courier:
    """Brings one value to any number of spots. A helper gets one new parameter, however often it is called."""

    def __init__(self, editor: Editor, find: Finder, default: str = "None", annotation: str | None = None) -> None:
        self._editor, self.find = editor, find
        self._default, self._annotation = default, annotation
        self._parameters: dict[cst.CSTNode, str] = {}
        self._calls: dict[cst.CSTNode, str] = {}

    def distance(self, spot: Spot) -> int | None:
        """Through how many helpers it would have to be passed."""
        for count, each in enumerate(spot.outward()):
            if self.find(each):
                return count
            if not takes_arguments(each.place.frame):
                break
        return None

    def bring(self, spot: Spot) -> Reference:
        if found := self.find(spot):
            return found
        frame = spot.place.frame
        if not takes_arguments(frame) or frame.function is None:
            raise NoFixError(
                "the code that saves or loads has no name for it, and cannot safely be given another parameter"
            )
        call = list(spot.outward())[1]
        given = self.bring(call)
        node = frame.function.node
        if node not in self._parameters:
            function = self._editor.find(frame.function.piece.location(node), cst.FunctionDef)
            name = self._parameters[node] = self._editor.fresh_name(plain_name(given.code), function.body)
            # Callers that this run does not reach, in other scripts too, go on working by the default.
            self._editor.add_parameter(function, name, {}, default=self._default, annotation=self._annotation)
        self.pass_as(self._parameters[node], call, given)
        return Reference(self._parameters[node], self._default == "None", given.others)

    def pass_as(self, parameter: str, call: Spot, given: Reference) -> None:
        if call.place.node not in self._calls:
            self._calls[call.place.node] = given.code
            self._editor.add_argument(call.place.location, given.or_none, parameter, surely_absent=True)
        elif self._calls[call.place.node] != given.code:
            raise NoFixError(f"the call of `{call.place.callee}` would have to pass another object each time")

    def fill_unused(self, spots: list[Spot], method: str, fits: Callable[[str], bool]) -> bool:
        """Pass the value to helpers that would call `method` on it, had they been given it. Tells if there are any."""
        chains = [list(spot.outward()) for spot in spots]
        found = {
            call.place.node: (name, call)
            for chain in chains
            for inner, call in pairwise(chain)
            for name in _unused_parameters(inner.place.frame, method)
            if fits(name)
        }
        for name, call in found.values():
            self.pass_as(name, call, self.bring(call))
        return bool(found)


def takes_arguments(frame: Frame) -> bool:
    """The function is called outright, and no other one can stand in for it."""
    function, caller = frame.function, frame.caller
    if function is None or caller is None or not isinstance(caller.node, cst.Call) or not function.name:
        return False
    definitions = re.findall(rf"\bdef {function.name}\(", frame.file.source.text)
    is_called = caller.callee.rpartition(".")[2] == function.name
    return is_called and len(definitions) == 1 and function.decorators <= _KEEP_SIGNATURE


def _unused_parameters(frame: Frame, method: str) -> Iterator[str]:
    function = frame.function
    if function is None or frame.caller is None or not takes_arguments(frame):
        return
    args = getattr(frame.caller.node, "args", ())
    passed = {arg.keyword.value for arg in args if arg.keyword}
    by_position = sum(not arg.keyword for arg in args) + (frame.receiver is not None)
    params = function.node.params
    for param in [*params.params[by_position:], *params.kwonly_params]:
        name = param.name.value
        is_used = re.search(rf"(?<![\w.]){name}\.{method}\(", function.text)
        if param.default and name not in passed and is_used and not any(arg.star for arg in args):
            yield name
