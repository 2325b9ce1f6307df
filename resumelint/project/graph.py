"""Which of the project's files a file uses. A name is followed through re-exports to the file that defines it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from resumelint.project.imports import Importer, ModuleLocation
from resumelint.project.skim import Import, Skim
from resumelint.settings import AnalysisSettings
from resumelint.source.encoding import decode_leniently, source_encoding, wide_encoding
from resumelint.source.limits import MAX_CODE_BYTES
from resumelint.source.text import UnreadableError, is_notebook
from resumelint.source.workspace import Workspace

_Chain = tuple[str, ...]
_MAX_HOPS = 50


class ImportGraph:
    def __init__(self, workspace: Workspace, settings: AnalysisSettings) -> None:
        self._workspace = workspace
        self._settings = settings
        self._skims: dict[Path, Skim] = {}
        self._importers: dict[Path, Importer] = {}
        self._starts: dict[tuple[Path, int | str], ModuleLocation | None] = {}
        self._stars: dict[Path, list[ModuleLocation]] = {}
        self._offers: dict[ModuleLocation, frozenset[str]] = {}
        self._uses: dict[Path, frozenset[Path]] = {}
        self._sources: dict[tuple[ModuleLocation, _Chain], frozenset[Path]] = {}

    def code(self, path: Path) -> bytes:
        """What the byte filters should see of a file: no outputs of a notebook, and nothing if it cannot be opened."""
        try:
            data = self._workspace.read_bytes(path)
        except UnreadableError:
            return b""
        try:
            if is_notebook(path):
                return self._workspace.read(path).text.encode(errors="replace")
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
        return self._skims[path]

    def uses(self, path: Path) -> frozenset[Path]:
        if path not in self._uses:
            self._uses[path] = self.uses_through(path, None)
        return self._uses[path]

    def uses_through(self, path: Path, names: Collection[str] | None) -> frozenset[Path]:
        """The files that `path` uses by way of these of its names, or of any."""
        skim = self.skim(path)
        found: set[Path] = set()
        for each in skim.imports:
            first = each.bound.partition(".")[0]
            if first == "*" or (names is not None and first not in names) or not (start := self._start(path, each)):
                continue
            # `import a.b` binds `a`, with all that is in it.
            module, chain = (start[0], ()) if "." in each.bound else start
            found.update(*(self._source(module, (*chain, *attributes)) for attributes in skim.attributes(first)))
        for starred in self._star_imports(path):
            wanted = self._offered(starred).intersection(skim.words if names is None else names)
            found.update(*(self._source(starred, (name,)) for name in sorted(wanted)))
        return frozenset(found - {path})

    def reach(self, starts: Iterable[Path]) -> Iterator[Path]:
        """These files and all that they use, directly or not, the nearest first."""
        queue = sorted(starts)
        seen = set(queue)
        for path in queue:
            yield path
            fresh = sorted(self.uses(path) - seen)
            seen.update(fresh)
            queue += fresh

    def _start(self, path: Path, imported: Import) -> tuple[ModuleLocation, _Chain] | None:
        """The first module on an import's path, and the names that follow it."""
        if path not in self._importers:
            self._importers[path] = Importer(self._workspace, path, self._settings)
        importer, level = self._importers[path], imported.level
        key = (path, level or imported.path[0])
        if key not in self._starts:
            self._starts[key] = importer.relative(level, path) if level else importer.top(imported.path[0], path)
        module = self._starts[key]
        return None if module is None else (module, imported.path[0 if imported.level else 1 :])

    def _source(self, module: ModuleLocation, chain: _Chain, hops: int = 0) -> frozenset[Path]:
        """The files in which `module.a.b`, for the chain a, b, may be defined."""
        key = (module, chain)
        if key not in self._sources:
            self._sources[key] = frozenset()  # for imports that go round in a circle
            self._sources[key] = self._find_source(module, chain, hops + 1) if hops < _MAX_HOPS else frozenset()
        return self._sources[key]

    def _find_source(self, module: ModuleLocation, chain: _Chain, hops: int) -> frozenset[Path]:
        own = frozenset([module.file] if module.file else [])
        if not chain:
            return own
        child = self._child(module, chain[0])
        found = self._source(child, chain[1:], hops) if child else frozenset()
        if module.file is None:
            return found
        skim = self.skim(module.file)
        if chain[0] in skim.definitions:
            return found | own
        for each in skim.imports:
            if each.bound == chain[0]:
                # A library's name ends here: this is the file that says which library it is.
                start = self._start(module.file, each)
                found |= self._source(start[0], (*start[1], *chain[1:]), hops) if start else own
        for starred in () if found else self._star_imports(module.file):
            if chain[0] in self._offered(starred):
                found |= self._source(starred, chain, hops)
        return found or own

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
                names.update(skim.definitions, skim.assigned, (each.bound for each in skim.imports))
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
