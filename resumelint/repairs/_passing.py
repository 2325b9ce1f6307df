"""Getting a value into a helper: by a name that is there, or else as a new parameter of the helpers in between."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._arguments import passed_for
from resumelint.repairs._naming import Finder, Reference, guarded_reference
from resumelint.repairs._sites import Spot
from resumelint.repairs._syntax import called, definition, mentions, plain_name
from resumelint.run.run import Run
from resumelint.trace.events import Frame
from resumelint.trace.values import Value

_KEEP_SIGNATURE = frozenset({"staticmethod", "classmethod", "no_grad", "inference_mode"})


class Courier:
    """Brings one value to any number of spots. A helper gets one new parameter, however often it is called."""

    def __init__(self, editor: Editor, find: Finder, default: str = "None", annotation: str | None = None) -> None:
        self._editor, self.find = editor, cache(find)  # many saves and restores share the calls that lead to them
        self._default, self._annotation = default, annotation
        self._parameters: dict[cst.CSTNode, str] = {}
        self._calls: dict[cst.CSTNode, str] = {}

    @classmethod
    def of(cls, run: Run, editor: Editor, value: Value) -> Courier:
        return cls(editor, partial(guarded_reference, run, value))

    @classmethod
    def of_variable(
        cls, editor: Editor, name: str, home: Frame, default: str = "None", annotation: str | None = None
    ) -> Courier:
        """For a variable that the fix itself brings in."""
        return cls(editor, lambda spot: Reference(name) if spot.place.frame is home else None, default, annotation)

    def distance(self, spot: Spot) -> int | None:
        """Through how many helpers it would have to be passed."""
        for count, each in enumerate(spot.outward()):
            if self.find(each):
                return count
            if not takes_arguments(self._editor, each.place.frame):
                break
        return None

    def bring(self, spot: Spot) -> Reference:
        if found := self.find(spot):
            return found
        frame = spot.place.frame
        if not takes_arguments(self._editor, frame) or frame.function is None:
            raise NoFixError(
                "the code that saves or loads has no name for it, and cannot safely be given another parameter"
            )
        call = list(spot.outward())[1]
        given = self.bring(call)
        node = frame.function.node
        if node not in self._parameters:
            function = definition(self._editor, frame.function)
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
            for name in _unused_parameters(self._editor, inner.place.frame, method)
            if fits(name)
        }
        for name, call in found.values():
            self.pass_as(name, call, self.bring(call))
        return bool(found)


def takes_arguments(editor: Editor, frame: Frame) -> bool:
    """The function is called outright, and no other one can stand in for it."""
    function, caller = frame.function, frame.caller
    if function is None or caller is None or not function.name or called(caller.node) != function.name:
        return False
    view = editor.view(frame.file.path)
    definitions = sum(isinstance(view.parent(use.node), cst.FunctionDef) for use in view.names.uses_of(function.name))
    return definitions == 1 and function.decorators <= _KEEP_SIGNATURE


def _unused_parameters(editor: Editor, frame: Frame, method: str) -> Iterator[str]:
    """Those that the call leaves at their default, and on which the function calls the method."""
    args = getattr(frame.caller.node, "args", ()) if frame.caller else ()
    if frame.function is None or any(arg.star for arg in args):
        return
    params = frame.function.node.params
    for name in (param.name.value for param in (*params.params, *params.kwonly_params) if param.default):
        if passed_for(frame, name) is None and takes_arguments(editor, frame):
            function = definition(editor, frame.function)
            if mentions(editor.view(function), f"{name}.{method}", function):
                yield name
