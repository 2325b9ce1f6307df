"""Which files may use a given file. It goes by names alone, so it finds too many and the call graph has the last word.

Most files are ruled out by their bytes, unparsed: to use a module's name, a file has to import the module and spell
the name, or else take the module as a whole.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

from resumelint.project.graph import Graph, spread
from resumelint.source.encoding import decode_leniently
from resumelint.source.text import UnreadableError, is_notebook
from resumelint.source.workspace import Workspace

_FEW_MODULES = 8
"""Searching every file for a name is quick, but for more names than this, an index of their imports is quicker."""
_MAY_IMPORT = re.compile(rb"(?:from|import)\b[^\n(\\]*(?:\\\s*[^\n(\\]*)*(?:\([^)#]*(?:#[^\n]*[^)#]*)*)?")
_RELATIVE = re.compile(rb"from[\s\\]*\.")
_WORD = re.compile(rb"\w+")


class Callers:
    def __init__(self, workspace: Workspace, graph: Graph) -> None:
        self._workspace = workspace
        self._graph = graph
        self._searched: set[str] = set()
        self._import_words = cache(self._find_import_words)
        self._imports_through = cache(self._find_imports_through)
        self._users = cache(self._find_users)
        self._index = cache(self._make_index)

    def of(self, targets: Collection[Path], scope: frozenset[Path], known: Collection[Path]) -> list[Path]:
        """The files of `scope`, outside `known`, that may use one of the targets, directly or not."""
        if all(path in known for path in scope):
            return []
        found = {path: {*self._graph.file(path).named, *self._graph.file(path).bound} for path in targets}
        own = set(found)
        fresh = {path: set(names) for path, names in found.items()}
        while fresh:
            path = next(iter(fresh))
            module, names = path.parent.name if path.name == "__init__.py" else path.stem, fresh.pop(path)
            for other in () if is_notebook(path) else self._importers(module, scope):
                if other in own or not (other in found or self._may_use(other, module, names)):
                    continue
                if new := self._taken(other, module, names) - found.get(other, set()):
                    new = self._with_users(other, new) - found.get(other, set())
                    found.setdefault(other, set()).update(new)
                    fresh.setdefault(other, set()).update(new)
        return sorted((path for path in found if path not in known), key=str)

    def imports(self, path: Path, module: str) -> bool:
        if module.isascii() and module.encode() not in self._import_words(path):
            return False
        return any(each.path[0] == module and not each.level for each in self._graph.file(path).imports)

    def _taken(self, path: Path, module: str, names: set[str]) -> set[str]:
        """What a file calls these names of that module, or the module itself."""
        taken = set()
        for following, bound in self._imports_through(path).get(module, ()):
            if following == "*":
                taken |= names
            elif not following or following in names or "." in bound or not names:
                taken.add(bound.partition(".")[0])
        return taken

    def _find_imports_through(self, path: Path) -> dict[str, list[tuple[str, str]]]:
        """For each word on the paths of a file's imports: the word after it, and the name that the import binds."""
        found: dict[str, list[tuple[str, str]]] = {}
        for each in self._graph.file(path).imports:
            full = (*path.parts[-1 - each.level :][:1], *each.path) if each.level else each.path
            for word, following in pairwise((*full, "")):
                found.setdefault(word, []).append((following, each.bound))
        return found

    def _find_users(self, path: Path) -> dict[str, list[str]]:
        users: dict[str, list[str]] = {}
        for name, parts in self._graph.file(path).named.items():
            for used in {root for part in parts for root in part.roots}:
                users.setdefault(used, []).append(name)
        return users

    def _with_users(self, path: Path, names: set[str]) -> set[str]:
        file, users = self._graph.file(path), self._users(path)
        found = set(spread([*names, *users.get("globals", ())], lambda name: users.get(name, ())))
        # To use any of a file's names is to run its top level.
        return {*found, *file.named, *file.bound} if found & file.on_import.roots else found

    def _may_use(self, path: Path, module: str, names: set[str]) -> bool:
        """With no names, the module could not be parsed, and any import of it counts."""
        code = self.code(path)
        if not names or not module.isascii() or any(not name.isascii() or name.encode() in code for name in names):
            return True
        as_a_whole = rb"%b\b(?!\.[A-Za-z]| import [\w(])" % re.escape(module.encode())
        return bool(re.search(as_a_whole, code)) or (module in path.parts and b"*" in code)

    def _importers(self, module: str, scope: frozenset[Path]) -> Iterable[Path]:
        if not module.isascii():
            return scope
        self._searched.add(module)
        word = module.encode()
        if len(self._searched) > _FEW_MODULES:
            return self._index(scope).get(word, ())
        naming = (path for path in scope if module in path.parts or word in self.code(path))
        return [path for path in naming if word in self._import_words(path)]

    def _make_index(self, scope: frozenset[Path]) -> dict[bytes, list[Path]]:
        index: dict[bytes, list[Path]] = {}
        for path in scope:
            for word in self._import_words(path):
                index.setdefault(word, []).append(path)
        return index

    def _find_import_words(self, path: Path) -> frozenset[bytes]:
        """At least the words of its import statements. `from . import x` names a package without saying so."""
        imports = b" ".join(_MAY_IMPORT.findall(self.code(path)))
        packages = path.parts[:-1] if _RELATIVE.search(imports) else ()
        return frozenset([*_WORD.findall(imports), *map(os.fsencode, packages)])

    def code(self, path: Path) -> bytes:
        """A file's bytes: without the outputs of a notebook, and none if it cannot be opened."""
        try:
            data = self._workspace.read_bytes(path)
        except UnreadableError:
            return b""
        with suppress(UnreadableError):
            if is_notebook(path):
                return self._workspace.glance(path).encode(errors="replace")
        return decode_leniently(data).encode() if b"\0" in data else data  # UTF-16 or UTF-32
