"""Where walks begin: a file's top level, then each of its trainers that nothing in it calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import libcst as cst

from resumelint.interpreter import calls, functions, names, statements
from resumelint.interpreter.machine import Codebase, Machine
from resumelint.project import starts
from resumelint.project.effects import Effect
from resumelint.project.elsewhere import Elsewhere
from resumelint.project.graph import Part, spread
from resumelint.source.syntax import ParsedFile
from resumelint.trace.events import Frame, Kind, Place
from resumelint.trace.logic import ALWAYS, BudgetError
from resumelint.trace.values import Arguments, Class, Function, Value

MAX_TRAINING_METHODS = 5
_NOT_DRIVERS = ("state_dict", "load_state_dict")
_CONSTRUCTORS = ("__init__", "__post_init__")
_RESTORES = Effect.RESTORE | Effect.LOAD | Effect.READ
Start = Callable[[bool], Machine]
"""Walks one entry point, with the script's constant flags open or not."""


def top_level(project: Codebase, file: ParsedFile) -> Start:
    def body(vm: Machine) -> None:
        for piece in file.top_level():
            vm.walked.add(piece)
            # An exit at the top level ends the script, but a wrong guess at one must not end the analysis.
            vm.guard = vm.guard or ALWAYS
            statements.block(vm, piece, piece.statements)

    return lambda open_flags: walk(project, Frame(file), "", open_flags, body)


def uncalled(
    project: Codebase, file: ParsedFile, top: Machine | None, reached: set[str], resumed: bool
) -> Iterator[tuple[str, Start]]:
    """The functions and classes that lead to training, or that the top level hands to a launcher such as `fire`.

    The caller adds to `reached` as it walks them.
    Once the top level has `resumed`, a function that only calls into the same training would add nothing.
    """
    graph, path = project.graph, file.path
    definitions, users = graph.file(path).definitions, starts.users(graph, path)
    leading = starts.leading(graph, path)
    if not resumed:
        events = top.record.events if top else ()
        launches = [call for call in events if call.kind is Kind.CALL and call.place.frame.function is None]
        given = [arg for call in launches if call.args for arg in call.args.positional[:1]]
        leading |= {arg.name for arg in given if isinstance(arg, Function) and arg.closure.file is file} & set(users)
        leading = starts.with_users(graph, path, leading)
    for name in sorted(leading, key=lambda each: (len(leading.intersection(users[each])), definitions[each].first_row)):
        key = functions.key_of(path, name)
        if key not in reached and starts.can_find(graph, [Part(path, definitions[name].summary)]):
            yield key, _from_definition(project, file, name)


def _from_definition(project: Codebase, file: ParsedFile, name: str) -> Start:
    def body(vm: Machine) -> None:
        if project.summaries.file(file).on_import.effects & Effect.ON_STATE:
            names.walk_top_level(vm, vm.frame, file.top_level())
        found = names.lookup(vm, name)
        methods = _Methods(vm, found) if isinstance(found, Class) else None
        outer = methods.outer() if methods else []
        if methods is None or outer or methods.trains_when_built():
            made = calls.call(vm, found, _unknown_arguments())
            for method in outer:
                calls.call_method(vm, made, method, _unknown_arguments())

    return lambda open_flags: walk(project, Frame(file, on_demand=True), name, open_flags, body)


def _unknown_arguments() -> Arguments:
    return Arguments(spread=[Value()])


class _Methods:
    """What the summaries of a class's methods tell of how it is used."""

    def __init__(self, vm: Machine, cls: Class) -> None:
        self._project, self._graph, self._path = vm.project, vm.project.graph, cls.frame.file.path
        self._parts = {
            name: Part(member.closure.file.path, member.summary)
            for each in reversed(cls.lineage)
            for name in each.frame.cells
            if isinstance(member := cls.member(name), Function) and "property" not in member.decorators
        }

    def _called_by(self, start: str) -> list[Part]:
        parts = self._parts
        return [parts[name] for name in spread([start], lambda name: parts[name].summary.methods & parts.keys())]

    def _has(self, name: str, wanted: Effect) -> bool:
        return any(part.summary.effects & wanted for part in self._called_by(name))

    def _updates(self, name: str) -> bool:
        return self._graph.leads_to(self._called_by(name), starts.TRAINS)

    def trains_when_built(self) -> bool:
        constructors = self._parts.keys() & _CONSTRUCTORS
        return any(self._updates(name) or self._has(name, _RESTORES | Effect.FIT) for name in constructors)

    def outer(self) -> list[str]:
        """The methods that only a user of the class would call: set-up and restoring first, then training."""
        inner = {used for name, part in self._parts.items() for used in part.summary.own_reads if used != name}
        # A test runner calls each test on a fresh instance, so one test's restore is no other's resume.
        outer = [
            name
            for name in self._parts
            if name not in inner and name not in _NOT_DRIVERS and not name.startswith(("_", "test_"))
        ]
        outer = [name for name in outer if name != "forward" or self._updates(name)]
        loops = [name for name in outer if self._has(name, Effect.LOOP)]
        training = list(filter(self._updates, loops)) or loops
        if not 0 < len(training) <= MAX_TRAINING_METHODS:
            return []  # with more it is a toolbox, not a trainer
        rest = [name for name in outer if name not in training and self._has(name, Effect.ON_STATE)]
        saving = [name for name in rest if self._has(name, Effect.SAVE) and not self._has(name, _RESTORES)]
        entering = ["__enter__"] if "__enter__" in self._parts else []  # it is used in a `with`
        first = [*entering, *self._called_ahead([name for name in rest if self._has(name, _RESTORES)], outer)]
        return [*first, *(name for name in rest if name not in saving), *training, *saving]

    def _called_ahead(self, restoring: list[str], outer: list[str]) -> list[str]:
        """Set-up that training does if need be, and that the project's own code calls along with the restore."""
        early = (*restoring, *self._parts.keys() & _CONSTRUCTORS)
        done = {part.summary for name in early for part in self._called_by(name)}
        read = {attribute for name in restoring for attribute in self._parts[name].summary.own_reads}
        public = (name for name in self._parts if name not in outer and not name.startswith("_"))
        lazy = [name for name in public if self._parts[name].summary not in done and not self._updates(name)]
        lazy = [name for name in lazy if not read.isdisjoint(self._parts[name].summary.own_writes)]
        project, own = self._project, {part.summary for part in self._parts.values()}
        elsewhere = Elsewhere(project.workspace, project.graph, project.importer.root, self._path)
        callers = [each for each in elsewhere.callers(restoring if lazy else ()) if each not in own]
        return [name for name in lazy if any(name in each.methods for each in callers)]


def walk(project: Codebase, frame: Frame, name: str, open_flags: bool, body: Callable[[Machine], None]) -> Machine:
    piece = (frame.file.bindings(name) or frame.file.top_level())[0]
    node: cst.CSTNode = piece.statements[0]
    vm = Machine(project, Place(piece, node, frame, node), open_flags)
    vm.modules[frame.file.path] = frame
    if frame.on_demand:
        vm.logic.limit //= 3  # with every argument unknown, conditions grow faster and tell less
    try:
        body(vm)
        for handler in vm.handlers[:]:
            handler()
    except (BudgetError, RecursionError) as error:
        vm.budget.give_up(str(error) if isinstance(error, BudgetError) else "too deeply nested", vm.place)
    return vm
