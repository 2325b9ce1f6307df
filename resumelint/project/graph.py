"""Which of the project's definitions a piece of code uses. A name is followed through re-exports to its source."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from resumelint.config.settings import AnalysisSettings
from resumelint.project.imports import Importer, ModuleLocation
from resumelint.project.skim import Import, Skim, dotted_names
from resumelint.source.encoding import decode_leniently, source_encoding, wide_encoding
from resumelint.source.limits import MAX_CODE_BYTES
from resumelint.source.text import UnreadableError, is_notebook
from resumelint.source.workspace import Workspace

_Chain = tuple[str, ...]
_MAX_HOPS = 50
_LONGEST_CHAIN = 9
_KEPT_CHARS = 6 << 20
"""How much code stays skimmed. What is worked out from it takes several times its room."""
WHOLE, ON_START, _ON_IMPORT = "<whole>", "<start>", "<import>"


class Part(NamedTuple):
    """What a file binds to a top-level name. Or the WHOLE file, or what it runs ON_START, as a script."""

    path: Path
    name: str


class ImportGraph:
    def __init__(self, workspace: Workspace, settings: AnalysisSettings) -> None:
        self._workspace = workspace
        self._settings = settings
        self.forget()

    def forget(self) -> None:
        """Give up the room that earlier answers take. They are worked out again when needed."""
        self._chars = 0
        self._skims: dict[Path, Skim] = {}
        self._importers: dict[Path, Importer] = {}
        self._starts: dict[tuple[Path, int | str], ModuleLocation | None] = {}
        self._stars: dict[Path, list[ModuleLocation]] = {}
        self._offers: dict[ModuleLocation, frozenset[str]] = {}
        self._parts: dict[Part, tuple[str, set[Part]]] = {}
        self._sources: dict[tuple[ModuleLocation, _Chain], frozenset[Part]] = {}

    def code(self, path: Path) -> bytes:
        """What the byte filters should see of a file: no outputs of a notebook, and nothing if it cannot be opened."""
        try:
            data = self._workspace.read_bytes(path)
        except UnreadableError:
            return b""
        try:
            if is_notebook(path) or b"%%" in data:
                return self._workspace.glance(path).encode(errors="replace")
        except UnreadableError:
            pass
        return decode_leniently(data).encode() if wide_encoding(data) else data

    def skim(self, path: Path) -> Skim:
        if path not in self._skims:
            code = self.code(path)
            try:
                text = code.decode(source_encoding(code), "replace") if len(code) <= MAX_CODE_BYTES else ""
            except (LookupError, UnicodeError):
                text = code.decode(errors="replace")
            self._skims[path] = Skim(text.removeprefix("\ufeff"))
            self._chars += len(self._skims[path].code)
        return self._skims[path]

    def reach(self, start: Part) -> Iterator[Part]:
        """This part and all that it uses, directly or not, the nearest first."""
        if self._chars > _KEPT_CHARS:
            self.forget()
        queue, seen = [start], {start}
        for part in queue:
            yield part
            fresh = self._read(part)[1] - seen
            seen |= fresh
            queue += fresh

    def text(self, part: Part) -> str:
        """Its code, and then the imports that it uses, so that no alias hides a library's name."""
        return f"{_code_of(self.skim(part.path), part.name)}\n{self._read(part)[0]}"

    def _read(self, part: Part) -> tuple[str, set[Part]]:
        """The imports that it uses, as code, and the parts that it uses."""
        if part not in self._parts:
            path, skim = part.path, self.skim(part.path)
            code = _code_of(skim, part.name)
            names = [name.split(".")[:_LONGEST_CHAIN] for name in dotted_names(code)]
            if "*" not in skim.bound:
                known = skim.blocks.named
                names = [
                    chain for chain in names if chain[0] in skim.bound or chain[0] in known or chain == ["globals"]
                ]
            imports = {each for chain in names for each in skim.bound.get(chain[0], ())}
            used = {found for chain in names for found in self._meanings(path, chain)} | {Part(path, _ON_IMPORT)}
            rows = [f"import {'.'.join(each.path)}" for each in (*imports, *skim.bound.get("*", ()))]
            self._parts[part] = ("\n".join([*rows, ""]), used)
        return self._parts[part]

    def _meanings(self, path: Path, chain: list[str]) -> Iterator[Part]:
        """What `a.b`, for the chain a, b, may stand for in this file."""
        skim, first = self.skim(path), chain[0]
        if first in skim.blocks.named:
            yield Part(path, first)
        elif first == "globals":
            yield Part(path, WHOLE)
        for each in skim.bound.get(first, ()):
            if start := self._start(path, each):
                # `import a.b` binds `a`, with all that is in it.
                yield from self._source(start[0], (*(() if "." in each.bound else start[1]), *chain[1:]))
        for starred in self._star_imports(path) if "*" in skim.bound else ():
            if first in self._offered(starred):
                yield from self._source(starred, tuple(chain))

    def _start(self, path: Path, imported: Import) -> tuple[ModuleLocation, _Chain] | None:
        """The first module on an import's path, and the names that follow it."""
        level = imported.level
        key = (path, level or imported.path[0])
        if key not in self._starts:
            if path not in self._importers:
                self._importers[path] = Importer(self._workspace, path, self._settings)
            importer = self._importers[path]
            self._starts[key] = importer.relative(level, path) if level else importer.top(imported.path[0], path)
        module = self._starts[key]
        return None if module is None else (module, imported.path[0 if imported.level else 1 :])

    def _source(self, module: ModuleLocation, chain: _Chain, hops: int = 0) -> frozenset[Part]:
        """Where `module.a.b`, for the chain a, b, may be defined."""
        key = (module, chain)
        if key not in self._sources:
            self._sources[key] = frozenset()  # for imports that go round in a circle
            self._sources[key] = self._find_source(module, chain, hops + 1) if hops < _MAX_HOPS else frozenset()
        return self._sources[key]

    def _find_source(self, module: ModuleLocation, chain: _Chain, hops: int) -> frozenset[Part]:
        if not chain or chain[0] == "__dict__":
            return frozenset([Part(module.file, WHOLE)] if module.file else [])
        child = self._child(module, chain[0])
        found = self._source(child, chain[1:], hops) if child else frozenset()
        if module.file is None:
            return found
        skim, own = self.skim(module.file), frozenset([Part(module.file, chain[0])])
        for each in skim.bound.get(chain[0], ()):
            # A library's name ends here: this is the file that says which library it is.
            start = self._start(module.file, each)
            rest = (*(start[1] if start and "." not in each.bound else ()), *chain[1:])
            found |= self._source(start[0], rest, hops) if start else own
        for starred in () if found else self._star_imports(module.file):
            if chain[0] in self._offered(starred):
                found |= self._source(starred, chain, hops)
        return found | own if chain[0] in skim.defined or not found else found

    def _star_imports(self, path: Path) -> list[ModuleLocation]:
        if path not in self._stars:
            starts = filter(None, (self._start(path, each) for each in self.skim(path).imports if each.bound == "*"))
            self._stars[path] = [*filter(None, (self._descend(module, chain[:-1]) for module, chain in starts))]
        return self._stars[path]

    def _offered(self, module: ModuleLocation) -> frozenset[str]:
        """The names that a star import of this module may bring."""
        if module not in self._offers:
            names: set[str] = set()
            modules = [module]
            for file in filter(None, (each.file for each in modules)):
                skim = self.skim(file)
                names.update(skim.defined, skim.bound)
                modules += [starred for starred in self._star_imports(file) if starred not in modules]
            self._offers[module] = frozenset(names)
        return self._offers[module]

    def _descend(self, module: ModuleLocation, chain: _Chain) -> ModuleLocation | None:
        for name in chain:
            child = self._child(module, name)
            if child is None:
                return None
            module = child
        return module

    def _child(self, module: ModuleLocation, name: str) -> ModuleLocation | None:
        return next(iter(self._importers.values())).child(module, name) if module.folders else None


def _code_of(skim: Skim, name: str) -> str:
    if name == WHOLE:
        return skim.code
    if name in (ON_START, _ON_IMPORT):
        return "\n".join(skim.blocks.on_start if name == ON_START else skim.blocks.on_import)
    return "\n".join(skim.blocks.named.get(name, [name]))
