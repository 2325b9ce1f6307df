"""What the rest of a project may do with a checkpoint whose loop is not followed.

No import leads there from its loader. Every look at bytes here only spares files from being parsed.
"""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from resumelint.project.effects import Effect
from resumelint.project.graph import Graph, Part
from resumelint.project.key_roles import role_of_number, role_of_state
from resumelint.project.registries import MAX_FILES, code_in, top_package
from resumelint.project.root import is_install_folder, is_shared
from resumelint.project.subclasses import subclasses
from resumelint.project.summary import FileSummary, Summary
from resumelint.source.limits import UnreadableError
from resumelint.source.workspace import Workspace

_CONSTRUCTORS = ("__init__", "__post_init__")
_GOES_OVER_STATE = Effect.RESTORE | Effect.LOOP


class Elsewhere:
    """`path` is the file of the loader."""

    def __init__(self, workspace: Workspace, graph: Graph, root: Path, path: Path) -> None:
        self._workspace, self._graph, self._path = workspace, graph, path
        is_own = root in path.parents and not is_install_folder(root) and not is_shared(root)
        self.top = root if is_own else top_package(workspace, path)

    def _files(self, pattern: bytes) -> Iterator[tuple[Path, bytes]]:
        listed = self._workspace.remember(("code", self.top), lambda: _list(self._workspace, self.top))
        wanted = re.compile(pattern)
        for path in dict.fromkeys((self._path, *listed)):
            with suppress(UnreadableError):
                if wanted.search(data := self._workspace.read_bytes(path)):
                    yield path, data

    def may_read(self, key: str, loaders: Collection[str], followed: Collection[Summary]) -> bool:
        """Code other than `followed` spells the key, in a file that restores, loads or calls one of the loaders."""
        for path, _ in self._files(_quoted(key)):
            file = self._graph.file(path)
            is_near = file.error or file.whole.effects & (Effect.RESTORE | Effect.LOAD) or _calls(file.whole, loaders)
            others = (each for each in _parts(file) if each not in followed and not self._only_writes(path, each))
            if is_near and (file.error or any(key in each.words for each in others)):
                return True
        return False

    def _only_writes(self, path: Path, part: Summary) -> bool:
        """As one that strips a checkpoint for release."""
        return Effect.SAVE in part.effects and not self._graph.leads_to(
            [Part(path, part)], Effect.RESTORE | Effect.STEP
        )

    def callers(self, names: Collection[str]) -> list[Summary]:
        """The code that calls a function or a method of one of these names."""
        words = b"|".join(re.escape(name.encode()) for name in names)
        files = (self._graph.file(path) for path, _ in self._files(rb"\b(?:%s)\(" % words)) if names else ()
        return [each for file in files for each in _parts(file) if _calls(each, names)]

    def _own_methods(self, cls: str) -> list[tuple[str, Summary]]:
        family = [each for _, each in self._graph.lineage(self._path, cls)]
        family += subclasses(self._workspace, self._graph, self.top, self._path, cls)
        return [member for each in family for member in each.members.items()]

    def changes(self, cls: str, attribute: str) -> int | None:
        """How often the class and its relatives add to the attribute. None if anything sets it once it is built."""
        methods = self._own_methods(cls)
        later = [each for name, each in methods if name not in _CONSTRUCTORS]
        added = sum(each.increments.count(attribute) for each in later)
        first = (each.stores.count(attribute) for name, each in methods if name in _CONSTRUCTORS)
        if sum(each.stores.count(attribute) for each in later) > added or max(first, default=0) > 1:
            return None
        for path, _ in self._files(rb"(?<!\bself)\.%s\s*(?:=[^=]|,.*=)" % re.escape(attribute.encode())):
            if attribute in self._graph.file(path).whole.stores:
                return None
        return added

    def saver(self) -> Path | None:
        """The one other file with a function that takes state and spells most of the keys that this one restores."""
        loading = (each for each in _parts(self._graph.file(self._path)) if Effect.LOAD in each.effects)
        keys = {word for each in loading for word in each.words if role_of_state(word) or role_of_number(word)}

        def fits(part: Summary) -> bool:
            is_saver = Effect.CAPTURE in part.effects and not part.effects & (Effect.STEP | Effect.RESTORE)
            return is_saver and 2 * len(keys & part.words) > len(keys)

        files = self._files(rb"state_dict\(\)") if len(keys) > 1 else ()
        likely = (path for path, data in files if 2 * sum(bool(re.search(_quoted(k), data)) for k in keys) > len(keys))
        found = list(islice((path for path in likely if any(map(fits, _parts(self._graph.file(path))))), 2))
        return found[0] if len(found) == 1 and found != [self._path] else None


def constant_starts(tree: ast.AST) -> set[str]:
    """Each `first` of a `range(self.first, n)`, if the file only ever gives that attribute a constant."""
    starts, computed, given = set[str](), set[str](), set[str]()
    plain: set[ast.AST] = set()
    for node in ast.walk(tree):
        match node:
            case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=[first, _, *_])):
                starts |= {each.attr for each in ast.walk(first) if isinstance(each, ast.Attribute)}
            case ast.Assign(targets=targets, value=ast.Constant()):
                plain.update(targets)
            case ast.Attribute(attr=name, ctx=ast.Store()):
                (given if node in plain else computed).add(name)
    return starts & given - computed


def _list(workspace: Workspace, top: Path) -> list[Path]:
    return list(islice(code_in(workspace, top), MAX_FILES))


def _quoted(key: str) -> bytes:
    return rb"""["']%s["']""" % re.escape(key.encode())


def _parts(file: FileSummary) -> list[Summary]:
    """Its functions and methods, and what stands at its top level."""
    functions = [each.summary for named in file.functions.values() for each in named if each.bases is None]
    assigned = [each for name, named in file.named.items() if name not in file.definitions for each in named]
    return [*functions, *assigned, file.on_import, file.on_start]


def _calls(summary: Summary, names: Collection[str]) -> bool:
    return any(each.rpartition(".")[2] in names for each in (*summary.calls, *summary.methods))


def restores_any_key(summary: Summary) -> bool:
    """It sets attributes by computed names; or restores in a loop, and reads no file itself."""
    return "*" in summary.own_writes or (_GOES_OVER_STATE in summary.effects and Effect.LOAD not in summary.effects)
