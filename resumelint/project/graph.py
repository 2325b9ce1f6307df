"""The call graph: which of the project's definitions some code uses, and so which effects it can lead to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from resumelint.project.effects import IMPORTERS, Effect, combined
from resumelint.project.imports import Importer, ModuleFinder, ModuleLocation
from resumelint.project.registries import Registries
from resumelint.project.summaries import Summaries
from resumelint.project.summary import Definition, Import, Summary, library_names

_T = TypeVar("_T")
_Chain = tuple[str, ...]
_MAX_HOPS = 50
"""Re-exports of one name."""
_LONGEST_CHAIN = 9
_IMPORTING = frozenset(word for name in IMPORTERS for word in name.split("."))
_OWN_NAMES = ("globals", "eval", "sys.modules")
_WHOLE = "<whole>"
_OF_STATE = Effect.CAPTURE | Effect.RESTORE | Effect.SET_EPOCH


class Part(NamedTuple):
    """Some code, and the file whose names it uses."""

    path: Path
    summary: Summary


class _Name(NamedTuple):
    """A top-level name of a file, and the attributes that are taken from it. Or the whole file."""

    path: Path
    chain: _Chain


class Graph:
    """A name is followed through re-exports to its source. A file is summarised only once a name leads there."""

    def __init__(self, summaries: Summaries, importer_for: Callable[[Path], Importer]) -> None:
        self.file = cache(summaries.file)
        self.effects = summaries.effects
        self._importer_for = importer_for
        self._finder = ModuleFinder(summaries.workspace)
        self._list = summaries.workspace.names
        self._sources: dict[tuple[ModuleLocation, _Chain], frozenset[_Name]] = {}
        self._lead_nowhere: dict[Effect, set[Part]] = {}
        self.registries = Registries(summaries.workspace, self)
        self._used = cache(self._find_used)
        self._called = cache(self._find_called)
        self._meanings = cache(self._find_meanings)
        self._parts = cache(self._find_parts)
        self._star_imports = cache(self._find_star_imports)
        self._offered = cache(self._find_offered)

    def reach(self, starts: Iterable[Part]) -> Iterator[Part]:
        """These parts and all that they may use, the nearest first. Naming a class uses all its methods."""
        first = list(starts)
        yield from spread(first, self._used)
        yield from spread(self._registered(first), self._used)

    def _registered(self, starts: list[Part]) -> list[Part]:
        """What trains or restores in the registries that these parts come to use, which an import is not."""
        found: dict[Part, None] = {}

        def called(part: Part) -> list[Part]:
            used = sorted({each for name in part.summary.uses for each in self.sources(part.path, name)})
            entries = (each for one in used for each in self.registries.with_effect(*one, Effect.STEP | Effect.RESTORE))
            fresh = [Part(each.path, each.definition.summary) for each in entries]
            found.update(dict.fromkeys(fresh))
            return [*self._called(part), *fresh]

        return [part for part in spread(starts, called) if part in found]

    def sources(self, path: Path, name: str) -> Iterator[tuple[Path, str]]:
        """The files and top-level names from which a dotted name in this file may come."""
        return ((each.path, each.chain[0]) for each in self._meanings(path, name))

    def leads_to(self, starts: Iterable[Part], wanted: Effect) -> bool:
        """Whether one of these parts has one of the effects, or calls something that leads to it."""
        known = self._lead_nowhere.setdefault(wanted, set())
        seen = []
        for part in spread(starts, lambda each: () if each in known else self._called(each)):
            if part.summary.effects & wanted:
                return True
            seen.append(part)
        known.update(seen)
        return False

    def lineage(self, path: Path, name: str) -> list[tuple[Path, Definition]]:
        """The project's classes that a dotted name stands for in this file, and then their bases."""
        found = dict(self._classes(path, name))
        pending = list(found.items())
        for (file, _), cls in pending:
            fresh = {
                key: base for each in cls.bases or () for key, base in self._classes(file, each) if key not in found
            }
            found |= fresh
            pending += fresh.items()
        return [(file, cls) for (file, _), cls in pending]

    def _classes(self, path: Path, name: str) -> Iterator[tuple[_Name, Definition]]:
        for each in self._meanings(path, name):
            found = self.file(each.path).definitions.get(each.chain[0])
            if found and found.bases is not None and len(each.chain) == 1:
                yield each, found

    def _find_used(self, part: Part) -> set[Part]:
        path, file = part.path, self.file(part.path)
        names = [each for name in part.summary.uses for each in self._meanings(path, name)]
        names += self._imported_by_name(part)
        return {Part(path, file.on_import), *(found for each in names for found in self._parts(each))}

    def _imported_by_name(self, part: Part) -> Iterator[_Name]:
        """What a module that is taken as a whole imports, and what texts name in a file that imports by name."""
        file = self.file(part.path)
        if part.summary is file.whole:
            starred = (name for each in self._star_imports(part.path) for name in self._offered(each))
            yield from (each for name in (*file.bound, *starred) for each in self._meanings(part.path, name))
        for text in () if file.bound.keys().isdisjoint(_IMPORTING) else part.summary.words:
            path = tuple(text.replace(":", ".").split("."))
            if path[1:] and path[-1]:
                yield from self._imported(part.path, Import(0, path, path[-1]), (), 0) or ()
            elif path[1:] and part.summary is not file.on_import:  # f"trainers.{name}"
                yield from self._modules_in(part.path, path[:-1])

    def _modules_in(self, importing: Path, package: _Chain) -> Iterator[_Name]:
        module = self._importer_for(importing).top(package[0], importing)
        for name in package[1:]:
            module = self._finder.child(module, name) if module else None
        for folder in module.folders if module else ():
            yield from (_Name(folder / name, (_WHOLE,)) for name in self._list(folder) if name.endswith(".py"))

    def _find_called(self, part: Part) -> list[Part]:
        """A function that it only names may be called by whoever gets it. A class is named for many other reasons."""
        found: list[Part] = []
        for name in part.summary.uses | part.summary.calls:
            for each in self._meanings(part.path, name):
                definition = self.file(each.path).definitions.get(each.chain[0])
                if definition and definition.bases is not None:
                    found += self._of_class(each, definition) if name in part.summary.calls else ()
                elif each.chain != (_WHOLE,):
                    found += self._parts(each)
        return found

    def _of_class(self, name: _Name, cls: Definition) -> Iterator[Part]:
        """What `Class(...)` or `Class.method(...)` runs. To build an object that can be saved is to build state."""
        called = name.chain[1:2] or ("__init__", "__post_init__")
        for member in spread(called, lambda each: cls.members[each].own_reads if each in cls.members else ()):
            if member in cls.members:
                yield Part(name.path, cls.members[member])
        bases = frozenset(cls.bases or ())
        offered = combined(self.effects.of_method.get(member, Effect.NONE) for member in cls.members)
        built = combined(self.effects.of_names(library_names(base, self.file(name.path).bound)) for base in bases)
        yield Part(name.path, _stand_in(built | Effect.BUILD if offered & _OF_STATE else built, bases))

    def _find_parts(self, name: _Name) -> list[Part]:
        path, chain = name
        file = self.file(path)
        if chain == (_WHOLE,):
            return [Part(path, file.whole)]
        # A library's name ends here: this is the file that says which library it is.
        passed_on = self.effects.of_names(library_names(".".join(chain), file.bound))
        passed_on |= Effect.REGISTRY if self.registries.files(path, chain[0]) else Effect.NONE
        return [Part(path, each) for each in (*file.named.get(chain[0], ()), _stand_in(passed_on))]

    def _find_meanings(self, path: Path, name: str) -> frozenset[_Name]:
        """What a dotted name may stand for in this file."""
        file, chain = self.file(path), tuple(name.split(".")[:_LONGEST_CHAIN])
        found = (
            {_Name(path, chain)}
            if chain[0] in file.named
            else {_Name(path, (_WHOLE,))}
            if name in _OWN_NAMES
            else set()
        )
        for each in file.bound.get(chain[0], ()):
            found |= self._imported(path, each, chain[1:], 0) or set()
        for starred in self._star_imports(path) if "*" in file.bound else ():
            if chain[0] in self._offered(starred):
                found |= self._source(starred, chain, 0)
        return frozenset(found)

    def _imported(self, path: Path, imported: Import, rest: _Chain, hops: int) -> frozenset[_Name] | None:
        """None for a library's name. `import a.b` binds `a`, with all that is in it."""
        module, names = self._start(path, imported)
        return (
            None if module is None else self._source(module, (*(() if "." in imported.bound else names), *rest), hops)
        )

    def _start(self, path: Path, imported: Import) -> tuple[ModuleLocation | None, _Chain]:
        """The first module on an import's path, and the names that follow it."""
        importer = self._importer_for(path)
        if imported.level:
            return importer.relative(imported.level, path), imported.path
        return importer.top(imported.path[0], path), imported.path[1:]

    def _source(self, module: ModuleLocation, chain: _Chain, hops: int) -> frozenset[_Name]:
        """Where `module.a.b`, for the chain a, b, may be defined."""
        key = (module, chain)
        if key not in self._sources:
            self._sources[key] = frozenset()  # for imports that go round in a circle
            self._sources[key] = self._find_source(module, chain, hops + 1) if hops < _MAX_HOPS else frozenset()
        return self._sources[key]

    def _find_source(self, module: ModuleLocation, chain: _Chain, hops: int) -> frozenset[_Name]:
        if not chain or chain[0] == "__dict__":
            return frozenset([_Name(module.file, (_WHOLE,))] if module.file else [])
        child = self._finder.child(module, chain[0])
        found = self._source(child, chain[1:], hops) if child else frozenset()
        if module.file is None:
            return found
        file, own = self.file(module.file), frozenset([_Name(module.file, chain)])
        for each in file.bound.get(chain[0], ()):
            imported = self._imported(module.file, each, chain[1:], hops)
            found |= own if imported is None else imported
        for starred in () if found else self._star_imports(module.file):
            if chain[0] in self._offered(starred):
                found |= self._source(starred, chain, hops)
        return found | own if chain[0] in file.named or not found else found

    def _find_star_imports(self, path: Path) -> list[ModuleLocation]:
        found = []
        for each in self.file(path).bound.get("*", ()):
            module, names = self._start(path, each)
            for name in names[:-1]:
                module = self._finder.child(module, name) if module else None
            found += [module] if module else []
        return found

    def _find_offered(self, module: ModuleLocation) -> frozenset[str]:
        """The names that a star import of this module may bring."""
        modules = spread([module], lambda each: self._star_imports(each.file) if each.file else ())
        files = [self.file(each.file) for each in modules if each.file]
        return frozenset(name for file in files for name in (*file.named, *file.bound))


@cache
def _stand_in(effects: Effect, calls: frozenset[str] = frozenset()) -> Summary:
    return Summary(effects, calls=calls)


def spread(starts: Iterable[_T], neighbours: Callable[[_T], Iterable[_T]]) -> Iterator[_T]:
    """The starts and all that can be reached from them, the nearest first."""
    queue = list(dict.fromkeys(starts))
    seen = set(queue)
    for each in queue:
        yield each
        fresh = set(neighbours(each)) - seen
        seen |= fresh
        queue += fresh
