"""Where walks begin: a file's top level, then each of its trainers that nothing in it calls."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

import libcst as cst

from resumelint.interpreter import calls, functions, names, statements
from resumelint.interpreter.machine import Machine, Project
from resumelint.interpreter.vocabulary import Vocabulary
from resumelint.source.syntax import ParsedFile
from resumelint.trace.events import Frame, Kind, Place
from resumelint.trace.logic import ALWAYS, BudgetError
from resumelint.trace.values import Arguments, Class, Function, Value

MAX_TRAINING_METHODS = 5
_NOT_DRIVERS = ("state_dict", "load_state_dict")
_CONSTRUCTORS = ("__init__", "__post_init__")
_CALLED = re.compile(r"\.(\w+)\(")
_OWN = re.compile(r"\bself\.(\w+)")
_LOOP = re.compile(rb"\n\s*(for|while) ")
Start = Callable[[bool], Machine]
"""Walks one entry point, with the script's constant flags open or not."""


def top_level(project: Project, file: ParsedFile) -> Start:
    def body(vm: Machine) -> None:
        for piece in file.top_level():
            vm.walked.add(piece)
            # An exit at the top level ends the script, but a wrong guess at one must not end the analysis.
            vm.guard = vm.guard or ALWAYS
            statements.block(vm, piece, piece.statements)

    return lambda open_flags: _walk(project, Frame(file), open_flags, body)


def uncalled(top: Machine, reached: set[str], resumed: bool) -> Iterator[tuple[str, Start]]:
    """The functions and classes that lead to training, or that the top level hands to a launcher such as `fire`.

    The caller adds to `reached` as it walks them.
    Once the top level has `resumed`, a function that only calls into the same training would add nothing.
    """
    project, file = top.project, top.entry
    texts = dict(file.definitions())
    leading = {name for name, text in texts.items() if project.vocabulary.leads(text)}
    launches = [call for call in top.events if call.kind is Kind.CALL and call.place.frame.function is None]
    given = [arg for call in launches if call.args and not resumed for arg in call.args.positional[:1]]
    leading |= {arg.name for arg in given if isinstance(arg, Function) and arg.closure.file is file} & set(texts)
    for _ in range(0 if resumed else 3):
        leading |= {name for name, text in texts.items() if _mentions(text, leading - {name})}
    users = {name: sum(_mentions(texts[other], {name}) for other in leading - {name}) for name in leading}
    for name in sorted(leading, key=lambda each: (users[each], list(texts).index(each))):
        key = functions.key_of(file.path, name)
        if key not in reached:
            yield key, _from_definition(project, file, name)


def _mentions(text: str, words: set[str]) -> bool:
    return any(word in text and re.search(rf"(?<![.\w]){re.escape(word)}\b", text) for word in words)


def _from_definition(project: Project, file: ParsedFile, name: str) -> Start:
    def body(vm: Machine) -> None:
        if project.vocabulary.acts(file.loose_text):
            names.walk_top_level(vm, vm.frame, file.top_level())
        found = names.lookup(vm, name)
        methods = _Methods(project.vocabulary, found) if isinstance(found, Class) else None
        outer = methods.outer() if methods else []
        if methods is None or outer or methods.trains_when_built():
            made = calls.call(vm, found, _unknown_arguments())
            for method in outer:
                calls.call_method(vm, made, method, _unknown_arguments())

    return lambda open_flags: _walk(project, Frame(file, on_demand=True), open_flags, body)


def _unknown_arguments() -> Arguments:
    return Arguments(spread=[Value()])


class _Methods:
    """What the text of a class's methods tells of how it is used."""

    def __init__(self, vocabulary: Vocabulary, cls: Class) -> None:
        self._vocabulary = vocabulary
        self._texts = {
            name: member.text
            for each in reversed(cls.lineage)
            for name in each.frame.cells
            if isinstance(member := cls.member(name), Function) and "property" not in member.decorators
        }
        self._calls = {name: set(_CALLED.findall(text)) & set(self._texts) for name, text in self._texts.items()}

    def _reaches(self, start: str, test: Callable[[bytes], object]) -> bool:
        found = {start}
        for _ in range(3):
            found = found.union(*(self._calls[name] for name in found))
        return any(test(self._texts[name].encode()) for name in found)

    def trains_when_built(self) -> bool:
        vocabulary = self._vocabulary
        tests = (vocabulary.updates, vocabulary.restores, lambda text: b".train(" in text or b"optimize(" in text)
        return any(self._reaches(name, test) for name in _CONSTRUCTORS if name in self._texts for test in tests)

    def outer(self) -> list[str]:
        """The methods that only a user of the class would call: set-up and restoring first, then training."""
        vocabulary, reaches = self._vocabulary, self._reaches
        inner = {used for name, text in self._texts.items() for used in _OWN.findall(text) if used != name}
        # A test runner calls each test on a fresh instance, so one test's restore is no other's resume.
        outer = [
            name
            for name in self._texts
            if name not in inner and name not in _NOT_DRIVERS and not name.startswith(("_", "test_"))
        ]
        outer = [name for name in outer if name != "forward" or reaches(name, vocabulary.updates)]
        loops = [name for name in outer if reaches(name, _LOOP.search)]
        training = [name for name in loops if reaches(name, vocabulary.updates)] or loops
        if not 0 < len(training) <= MAX_TRAINING_METHODS:
            return []  # with more it is a toolbox, not a trainer
        rest = [name for name in outer if name not in training and reaches(name, lambda t: vocabulary.acts(t.decode()))]
        saving = [name for name in rest if reaches(name, vocabulary.saves) and not reaches(name, vocabulary.restores)]
        return [*(name for name in rest if name not in saving), *training, *saving]


def _walk(project: Project, frame: Frame, open_flags: bool, body: Callable[[Machine], None]) -> Machine:
    pieces = frame.file.top_level() if not frame.on_demand else frame.file.bindings(frame.file.definitions()[0][0])
    piece = (pieces or frame.file.top_level())[0]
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
        vm.give_up(str(error) if isinstance(error, BudgetError) else "too deeply nested")
    return vm
