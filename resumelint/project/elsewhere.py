"""What the rest of a project may do with a checkpoint whose loop is not followed.

No import leads there from its loader. Every look at bytes here only spares files from being parsed.
"""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from resumelint.project.effects import Effect
from resumelint.project.graph import Graph, Part, spread
from resumelint.project.key_roles import may_be_same, role_of_number, role_of_state
from resumelint.project.key_uses import Handover, KeyUses
from resumelint.project.registries import MAX_FILES, code_in, top_package
from resumelint.project.root import is_install_folder, is_shared
from resumelint.project.subclasses import subclasses
from resumelint.project.summary import Definition, FileSummary, Summary
from resumelint.source.limits import UnreadableError
from resumelint.source.workspace import Workspace

_CONSTRUCTORS = ("__init__", "__post_init__")
_LOADS = Effect.RESTORE | Effect.LOAD
_GOES_OVER_STATE = Effect.RESTORE | Effect.LOOP


class Checkpoint(NamedTuple):
    keys: Collection[str]
    saver: Path
    loaders: Collection[str]
    """Their names."""
    followed: Collection[Summary]
    """The functions whose use of the keys is known."""


class Changes(NamedTuple):
    """Of an attribute that nothing sets to more than a constant once its object is built."""

    is_advanced: bool
    starts_at_constant: bool


class Elsewhere:
    """`path` is the file of the loader."""

    def __init__(self, workspace: Workspace, graph: Graph, root: Path, path: Path) -> None:
        self._workspace, self._graph, self._path = workspace, graph, path
        self._uses: dict[Path, KeyUses] = {}
        is_own = root in path.parents and not is_install_folder(root) and not is_shared(root)
        self.top = root if is_own else top_package(workspace, path)

    def _files(self, pattern: bytes) -> Iterator[tuple[Path, bytes]]:
        listed = self._workspace.remember(("code", self.top), lambda: _list(self._workspace, self.top))
        wanted = re.compile(pattern)
        for path in dict.fromkeys((self._path, *listed)):
            with suppress(UnreadableError):
                if wanted.search(data := self._workspace.read_bytes(path)):
                    yield path, data

    def _uses_in(self, path: Path) -> KeyUses:
        if path not in self._uses:
            self._uses[path] = KeyUses(self._workspace.parse(path).tree(), self._graph.effects)
        return self._uses[path]

    def may_read(self, key: str, checkpoint: Checkpoint) -> bool:
        """Code that is not followed may take the key, in a file that restores, loads, calls a loader or names it."""
        for path, _ in self._files(_quoted(key)):
            file = self._graph.file(path)
            is_near = file.whole.effects & _LOADS or _calls(file.whole, checkpoint.loaders) or _names(file, key)
            rows = self._uses_in(path).reads(key, checkpoint.keys) if is_near else ()
            if file.error or any(self._reads_at(path, row, key, checkpoint) for row in rows):
                return True
        return False

    def _reads_at(self, path: Path, row: int, key: str, checkpoint: Checkpoint) -> bool:
        """Not if the class or the file around the row has a checkpoint of its own with that key."""
        file = self._graph.file(path)
        around = sorted((each for named in file.functions.values() for each in named if _holds(each, row)), key=_size)
        part = next((each.summary for each in around if each.bases is None), file.whole)
        is_spelt = any(may_be_same(key, word) for word in part.words)
        if not is_spelt or part in checkpoint.followed or self._only_writes(path, part):
            return False
        cls = next((each for each in around if each.bases is not None), None)
        unit = cls.summary if cls else file.whole
        has_saver = any(cls is None or _holds(cls, each) for each in self._uses_in(path).writes(key))
        overridden = cls.members.keys() if cls and "super" not in part.calls else set()
        is_ours = path in (checkpoint.saver, self._path) or _calls(unit, {*checkpoint.loaders} - overridden)
        return is_ours or not has_saver

    def keys_taken(self, handed: Collection[Handover]) -> set[str] | None:
        """The keys that the project's functions take from a dict which they get. None if it may go anywhere else."""
        found: set[str | None] = set()

        def onward(one: Handover) -> list[Handover]:
            files = [path for path, _ in self._files(rb"\bdef %s\b" % re.escape(one.name.encode()))]
            is_library = one.name in self._graph.effects.of_method or any(self._graph.file(e).error for e in files)
            functions = [] if is_library else [each for path in files for each in self._uses_in(path).given(one)]
            uses = [use for each in functions for use in each] if functions else [None]
            found.update(each for each in uses if not isinstance(each, Handover))
            return [] if None in found else [each for each in uses if isinstance(each, Handover)]

        list(spread(handed, onward))
        return None if None in found else set(filter(None, found))

    def _only_writes(self, path: Path, part: Summary) -> bool:
        """As one that strips a checkpoint for release."""
        return Effect.SAVE in part.effects and not self._graph.leads_to(
            [Part(path, part)], Effect.RESTORE | Effect.STEP
        )

    def callers(self, names: Collection[str], attributes: Collection[str] = ()) -> list[Summary]:
        """The code that calls a function or a method of one of these names, or reads one of these attributes."""
        words = b"|".join(re.escape(each.encode()) for each in (*names, *attributes))
        files = (self._graph.file(path) for path, _ in self._files(rb"\b(?:%s)\b" % words)) if words else ()
        parts = (each for file in files for each in _parts(file))
        return [each for each in parts if _calls(each, names) or not each.own_reads.isdisjoint(attributes)]

    def only_fetches(self, name: str) -> bool:
        """The project has functions of that name, and neither they nor their classes lead to a restore."""
        files = [path for path, _ in self._files(rb"\bdef %s\b" % re.escape(name.encode()))]
        found = [
            Part(path, each.summary)
            for path in files
            for own, each in self._graph.file(path).definitions.items()
            if name in (own, *each.members)
        ]
        return bool(found) and not self._graph.leads_to(found, Effect.RESTORE)

    def _own_methods(self, cls: str) -> list[tuple[str, Summary]]:
        family = [each for _, each in self._graph.lineage(self._path, cls)]
        family += subclasses(self._workspace, self._graph, self.top, self._path, cls)
        return [member for each in family for member in each.members.items()]

    def changes(self, cls: str, attribute: str) -> Changes | None:
        """What the class and its relatives do to the attribute. None if anything may set it once it is built."""

        def computed(part: Summary) -> int:
            return part.stores.count(attribute) - part.increments.count(attribute) - part.resets.count(attribute)

        methods = self._own_methods(cls)
        first = [each for name, each in methods if name in _CONSTRUCTORS and computed(each)]
        later = [each for name, each in methods if name not in _CONSTRUCTORS]
        if any(map(computed, later)) or any(each.stores.count(attribute) > 1 for each in first):
            return None
        for path, _ in self._files(rb"(?<!\bself)\.%s\s*(?:=[^=]|,.*=)" % re.escape(attribute.encode())):
            if computed(self._graph.file(path).whole):
                return None
        is_constant = not first and any(attribute in each.resets for _, each in methods)
        is_open = any("*" in each.own_writes or "__dict__" in each.own_reads for _, each in methods)
        return Changes(any(attribute in each.increments for each in later), is_constant and not is_open)

    def saver(self) -> Path | None:
        """The other file with a function that takes state, and spells the most of the keys that this one restores."""
        loading = (each for each in _parts(self._graph.file(self._path)) if each.effects & _LOADS)
        keys = {word for each in loading for word in each.words if role_of_state(word) or role_of_number(word)}

        def shared(path: Path) -> int:
            parts = _parts(self._graph.file(path))
            savers = (
                each
                for each in parts
                if each.effects & (Effect.CAPTURE | Effect.STEP | Effect.RESTORE) is Effect.CAPTURE
            )
            return max((len(keys & each.words) for each in savers), default=0)

        files = self._files(rb"state_dict\(\)") if len(keys) > 1 else ()
        likely = (path for path, data in files if 2 * sum(bool(re.search(_quoted(k), data)) for k in keys) > len(keys))
        counts = {path: count for path in likely if 2 * (count := shared(path)) > len(keys)}
        best = [path for path, count in counts.items() if count == max(counts.values())]
        return best[0] if len(best) == 1 and best != [self._path] else None


def range_starts(tree: ast.AST) -> set[str]:
    """Each `first` of a loop over `range(self.first, n)`."""
    calls = (node.iter for node in ast.walk(tree) if isinstance(node, ast.For) and isinstance(node.iter, ast.Call))
    starts = (call.args[0] for call in calls if ast.unparse(call.func) == "range" and len(call.args) > 1)
    return {each.attr for start in starts for each in ast.walk(start) if isinstance(each, ast.Attribute)}


def _names(file: FileSummary, key: str) -> bool:
    """It has a constant for the key, at its top level or in a class."""
    constants = (each for name, named in file.named.items() if name not in file.definitions for each in named)
    return any(key in each.words for each in constants) or any(key in e.labels for e in file.definitions.values())


def _holds(definition: Definition, row: int) -> bool:
    return definition.first_row <= row <= definition.last_row


def _size(definition: Definition) -> int:
    return definition.last_row - definition.first_row


def _list(workspace: Workspace, top: Path) -> list[Path]:
    return list(islice(code_in(workspace, top), MAX_FILES))


def _quoted(key: str) -> bytes:
    return rb"""["']%s["']""" % rb"[^\s'\"]*".join(re.escape(part.encode()) for part in key.split("*"))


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
