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
from pathlib import Path
from typing import NamedTuple

from resumelint.project.graph import Graph
from resumelint.project.summary import Summary
from resumelint.source.encoding import decode_leniently
from resumelint.source.text import UnreadableError, is_notebook
from resumelint.source.workspace import Workspace

_FEW_MODULES = 8
"""Searching every file for a name is quick, but for more names than this, an index of their imports is quicker."""
_MAY_IMPORT = re.compile(rb"(?:from|import)\b[^\n(\\]*(?:\\\s*[^\n(\\]*)*(?:\([^)#]*(?:#[^\n]*[^)#]*)*)?")
_RELATIVE = re.compile(rb"from[\s\\]*\.")
_WORD = re.compile(rb"\w+")


class _Leads(NamedTuple):
    """The words that lead from some file to a target."""

    names: frozenset[str] = frozenset()
    modules: frozenset[str] = frozenset()

    def in_code(self, summary: Summary) -> bool:
        chains = (name.removesuffix(".__dict__").split(".") for name in summary.uses)
        return any(chain[-1] in self.modules or not self.names.isdisjoint(chain) for chain in chains)


class Callers:
    def __init__(self, workspace: Workspace, graph: Graph) -> None:
        self._workspace = workspace
        self._graph = graph
        self._searched: set[str] = set()
        self._import_words = cache(self._find_import_words)
        self._index = cache(self._make_index)

    def of(self, targets: Collection[Path], scope: frozenset[Path], known: Collection[Path]) -> list[Path]:
        """The files of `scope`, outside `known`, that may use one of the targets, directly or not."""
        if all(path in known for path in scope):
            return []
        files = {path: self._graph.file(path) for path in targets}
        found = {path: _Leads(frozenset([*file.named, *file.bound])) for path, file in files.items()}
        pending = dict.fromkeys(found)
        while pending:
            path = pending.popitem()[0]
            module, leads = path.parent.name if path.name == "__init__.py" else path.stem, found[path]
            for other in () if is_notebook(path) else self._importers(module, scope):
                before = found.get(other, _Leads())
                if self._may_use(other, module, leads) and (now := self._add(other, before, module, leads)) != before:
                    found[other], pending[other] = now, None
        return sorted((path for path in found if path not in known), key=str)

    def imports(self, path: Path, module: str) -> bool:
        if module.isascii() and module.encode() not in self._import_words(path):
            return False
        return any(each.path[0] == module and not each.level for each in self._graph.file(path).imports)

    def _add(self, path: Path, before: _Leads, module: str, leads: _Leads) -> _Leads:
        """What leads to a target in this file, once these words of that module do."""
        file, names, modules = self._graph.file(path), set(before.names), set(before.modules)
        for each in file.imports:
            full = (*path.parts[-1 - each.level :][: bool(each.level)], *each.path, "*")
            for taken in {full[at + 1] for at, word in enumerate(full[:-1]) if word == module}:
                if taken in leads.names or not leads.names:
                    names.add(each.bound)
                if taken in ("*", *leads.modules) or "." in each.bound:
                    names |= leads.names
                    modules |= {*leads.modules, module, each.bound}
        if names == before.names and modules == before.modules:
            return before

        while True:
            now = _Leads(frozenset(names), frozenset([*modules, "globals"]))
            if now.in_code(file.on_import):
                names.update(file.named, file.bound)  # to use any of its names is to run its top level
            names.update(name for name, parts in file.named.items() if any(map(now.in_code, parts)))
            if names == now.names:
                return _Leads(now.names, frozenset(modules))

    def _may_use(self, path: Path, module: str, leads: _Leads) -> bool:
        code, words = self.code(path), (*leads.names, *leads.modules)
        if not words or not module.isascii() or any(not word.isascii() or word.encode() in code for word in words):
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
