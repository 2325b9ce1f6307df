"""Where the source binds a variable or an attribute, whether the walk came there or not.

The walk passes over calls and branches, so that it saw no assignment is no proof by itself.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from resumelint.libraries.flags import variable_for
from resumelint.run.attribute_uses import attribute_uses, callee, class_of_self, sets_any, texts, with_scopes
from resumelint.run.run import Run
from resumelint.source.syntax import ParsedFile
from resumelint.source.text import is_notebook
from resumelint.trace.events import Event, Frame, Kind, Place
from resumelint.trace.values import Class, Object, Value

_ANY_VARIABLE = re.compile(r"\b(?:exec|globals|locals|get_ipython)\(|\bimport\s+\*|\b(?:__)?builtins(?:__)?\b")
_EMPTY_BASES = ("object", "ABC", "Generic")


class Bindings:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._nodes = cache(lambda file: list(with_scopes(file.tree())))

    @cached_property
    def _files(self) -> set[ParsedFile]:
        return {event.place.frame.file for event in self._run.timeline.trace.events}

    def _naming(self, *words: str, also: Iterable[ParsedFile] = ()) -> list[ParsedFile]:
        return [file for file in {*self._files, *also} if any(word in file.source.text for word in words)]

    def _is_passed_over(self, writes: list[Event]) -> bool:
        """A call of a function that leads to one of them was not followed."""
        names = {each.frame.function.name for write in writes for each in write.place.callers() if each.frame.function}
        return any(call.subject is None and call.name in names for call in self._run.timeline.events(Kind.CALL))

    def is_whole_variable(self, frame: Frame, name: str, read: Event, writes: list[Event]) -> bool:
        """Nothing but these writes binds the variable of this frame that is read there."""
        file, row = frame.file, read.place.location.start.row
        if _ANY_VARIABLE.search(file.source.text) or is_notebook(file.path):
            return False
        nodes = self._nodes(file)
        around = {s for node, scopes in nodes if _is_read(node, name, row) for s in scopes}
        declared = (s for node, s in nodes if isinstance(node, ast.Global | ast.Nonlocal) and name in node.names)
        shared = {scopes[-1] for scopes in declared if scopes}
        bound = [(node, scopes[-1] if scopes else None) for node, scopes in nodes if name in _bound_by(node)]
        is_local = frame.function is not None and bool(writes)
        rows = {
            getattr(node, "lineno", 0)
            for node, scope in bound
            if scope in around or scope in shared or (scope is None and not is_local)
        }
        if frame.outer is None and writes and self._stores(name, set(), ()):
            return False  # another module may set it
        return rows <= _rows(writes) and not (shared and self._is_passed_over(writes))

    def is_whole_attribute(self, made: Object, name: str, writes: list[Event]) -> bool:
        """Nothing but these writes gives the object this attribute, if its class does not."""
        lineage = made.cls.lineage if made.cls else []
        files = {each.frame.file for each in lineage}
        own = {each.node.name.value for each in lineage}
        if made.copy_of or not all(_is_plain(each, name, own) for each in lineage):
            return False
        if self._is_handed_over(made) or self._is_passed_over(writes):
            return False
        walked = {(write.place.frame.file, write.place.location.start.row) for write in writes}
        if not self._stores(name, own, files) <= walked:
            return False
        named = self._naming(name, "setattr", "__dict__", "vars(", "register_", "add_module", also=files)
        return not any(name in uses.asked_for or uses.open_classes & own for uses in map(attribute_uses, named))

    def _stores(self, name: str, own: set[str], also: Iterable[ParsedFile]) -> set[tuple[ParsedFile, int]]:
        """The rows that assign an attribute of this name, but for those in which another class sets its own."""
        return {
            (file, row)
            for file in self._naming(f".{name}", also=also)
            for row, cls in attribute_uses(file).stores.get(name, ())
            if not cls or cls in own
        }

    def _is_handed_over(self, made: Object) -> bool:
        """Code that is not in sight gets it, or its attributes as a dict. Its own methods are in sight."""
        if made in self._opened:
            return True
        is_given = (call for call in self._given_to.get(made, ()) if not (made.cls and made.cls.member(call.name)))
        # Whoever gets a library's object uses it, and gives it no new methods.
        return any(made.cls or not made.tracked or call.name == "setattr" for call in is_given)

    @cached_property
    def _opened(self) -> set[Value | None]:
        reads = self._run.timeline.trace.mentions.attributes.values()
        return {read.subject for read in reads if read.name == "__dict__"}

    @cached_property
    def _given_to(self) -> dict[Value, list[Event]]:
        """The calls of unseen code that each value is an argument of."""
        timeline, found = self._run.timeline, defaultdict[Value, list[Event]](list)
        for call in timeline.events(Kind.CALL):
            for value in {value for arg in call.args or () for value in timeline.values(arg)}:
                found[value].append(call)
        return found

    def is_caught(self, event: Event) -> bool:
        """An error there may be caught, other than by a `try` round all of training, which only reports it."""
        own = self._catchers(event.place, "attempt" in event.modes)
        if not own or not self._run.has_loop or is_notebook(event.place.frame.file.path):
            return bool(own)
        return bool(own - self._catchers(self._run.loop.place, True))

    def _catchers(self, place: Place, with_tries: bool) -> set[ast.AST]:
        return {
            node
            for caller in place.callers()
            for node, _ in self._nodes(caller.frame.file)
            if isinstance(node, ast.stmt) and (_suppresses(node) or (with_tries and getattr(node, "handlers", None)))
            if is_notebook(caller.frame.file.path) or node.lineno <= caller.location.start.row <= (node.end_lineno or 0)
        }

    def is_spelt_out(self, name: str) -> bool:
        """It is a keyword or a flag in some call, or the key of a dict, from which an attribute could be made."""
        for file in self._naming(name, name.replace("_", "-")):
            for node, _ in self._nodes(file):
                given = node.args if isinstance(node, ast.Call) else node.elts if isinstance(node, ast.Tuple) else []
                if any(variable_for(text) == name for text in texts(given)):
                    return True
                if isinstance(node, ast.keyword) and name in (node.arg, *texts([node.value])):
                    return True
        return False

    def may_add_options(self) -> bool:
        """A parser takes options from another, or a namespace is filled in by computed names."""
        for file in self._naming("parents", "namespace", "setattr", "__dict__", "vars("):
            nodes = [node for node, _ in self._nodes(file)]
            if any(isinstance(node, ast.keyword) and node.arg in ("parents", "namespace") for node in nodes):
                return True
            shown = {each for node in nodes for each in _only_read(node)}
            setters = ((node, scopes) for node, scopes in self._nodes(file) if sets_any(node) and node not in shown)
            if not all(class_of_self(node, scopes) for node, scopes in setters):
                return True
        return False


def _rows(writes: list[Event]) -> set[int]:
    return {write.place.location.start.row for write in writes}


def _is_read(node: ast.AST, name: str, row: int) -> bool:
    return isinstance(node, ast.Name) and node.id == name and node.lineno == row


def _bound_by(node: ast.AST) -> list[object]:
    """A name in an annotation counts too, as that is not always evaluated."""
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    annotation = getattr(node, "annotation", None)
    named = [each.id for each in ast.walk(annotation) if isinstance(each, ast.Name)] if annotation else []
    own = [node.arg] if isinstance(node, ast.arg) else [getattr(node, "name", None), getattr(node, "rest", None)]
    return [*named, *own]


def _is_plain(cls: Class, name: str, own: set[str]) -> bool:
    """Its body and its bases are all that give it attributes, and it does not declare this one."""
    modelled = cls.model.name.rpartition(".")[2] if cls.model else ""
    bases = (getattr(base.value, "attr", None) or getattr(base.value, "value", None) for base in cls.node.bases)
    is_known = all(getattr(base, "value", base) in (*own, *_EMPTY_BASES, modelled) for base in bases)
    is_made_over = cls.foreign or cls.node.keywords or cls.decorators - {"dataclass"}
    has = {name, "__getattr__", "__getattribute__", "__new__"} & {*cls.frame.cells, *cls.fields, *(cls.attrs or ())}
    return is_known and not is_made_over and not has


def _suppresses(node: ast.AST) -> bool:
    return isinstance(node, ast.With) and any(callee(each.context_expr) == "suppress" for each in node.items)


def _only_read(node: ast.AST) -> list[ast.expr]:
    """Its parts that it passes on or lists, and does not change."""
    if isinstance(node, ast.Attribute):
        return [node.value] if node.attr in ("items", "keys", "values", "get", "copy") else []
    if isinstance(node, ast.Call):
        return [*node.args, *(each.value for each in node.keywords)]
    return node.values if isinstance(node, ast.Dict) else []
