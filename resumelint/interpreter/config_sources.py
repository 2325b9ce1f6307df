"""Which of the project's files a config may be read from."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from resumelint.interpreter import defaults
from resumelint.interpreter.machine import Machine
from resumelint.project import configs
from resumelint.project.composition import compose
from resumelint.project.configs import Node
from resumelint.source.limits import UnreadableError
from resumelint.trace.events import Place
from resumelint.trace.values import Choice, Loaded, Term, Value, constant, descendants

YAML = (".yaml", ".yml")
_SUFFIXES = {"json": (".json",), "yaml": YAML}
_JOINS = {"concat": "", "+": "", "path": "", "/": "/"}
_MAX_PATH_DEPTH = 12


@dataclass(eq=False)
class Source:
    """One place at which the script reads a config."""

    place: Place
    candidates: list[Path]
    groups: Callable[[Path], Path] | None = None
    """Where it has a defaults list, gives the folder of a config's groups."""
    chosen: Path | None = None
    ambiguous: bool = False
    """Other configs would have done as well as the chosen one."""

    def __post_init__(self) -> None:
        self.chosen = self.candidates[0] if len(self.candidates) == 1 else None

    def data(self, vm: Machine, path: Path) -> Node:
        workspace, folder = vm.project.workspace, self.groups(path) if self.groups else None

        def attempt() -> Node | UnreadableError:
            try:
                written = compose(workspace, folder, path) if folder else configs.read(workspace, path)
                return configs.with_references(written, path)
            except UnreadableError as error:
                return error

        found = workspace.remember(("composed", path, folder), attempt)
        if not isinstance(found, UnreadableError):
            return found
        gap = f"the config `{shown(vm, found.path)}` is not followed: {found.reason}", self.place
        if path == self.chosen and gap not in vm.budget.gaps:
            vm.budget.gaps.append(gap)
        return None


def shown(vm: Machine, path: Path) -> str:
    return Path(os.path.relpath(path, vm.project.importer.root)).as_posix()


def expect(vm: Machine, value: Value, find: Callable[[], Source]) -> None:
    """Note that this value is a whole config. The disk is searched only if a class is asked of it."""
    vm.config_finders.setdefault(value, find)


def of(vm: Machine, value: Value) -> Source | None:
    """The source of a value that is a whole config."""
    if value not in vm.configs:
        if value in vm.config_finders:
            vm.configs[value] = vm.config_finders[value]()
        elif isinstance(value, Loaded) and (suffixes := _SUFFIXES.get(value.event.name.partition(".")[0])):
            vm.configs[value] = opened(vm, value.event.place, value.event.path, suffixes)
    return vm.configs.get(value)


def opened(vm: Machine, place: Place, path: Value | None, suffixes: tuple[str, ...]) -> Source:
    return Source(place, _fitting(vm, place, _pattern(vm, path, place), suffixes))


def composed(vm: Machine, place: Place, folder: Value | None, name: Value | None) -> Source:
    """Hydra's primary config. Without a name, the user gives one."""
    written, stem = _pattern(vm, folder, place), _pattern(vm, name, place).removesuffix(".yaml")
    found = _fitting(vm, place, f"{written}/{stem}.yaml", YAML)
    if stem == "*":  # deeper files are the options of groups
        found = [path for path in found if len(path.parts) == min(len(each.parts) for each in found)]
    return Source(place, found, lambda path: path.parents[min(stem.count("/"), len(path.parents) - 1)])


def _fitting(vm: Machine, place: Place, pattern: str, suffixes: tuple[str, ...]) -> list[Path]:
    """A relative path may start at the script or at any folder above it, up to the root. The nearest come first."""
    workspace, root, script = vm.project.workspace, vm.project.importer.root, place.frame.file.path
    tail = pattern.lstrip("*/")
    if "*" not in tail and not pattern.startswith("/"):
        for folder in (each for each in (*script.parents, *vm.entry.path.parents) if each.is_relative_to(root)):
            path = Path(os.path.normpath(folder / tail))
            if path.is_relative_to(root) and workspace.is_file(path):
                return [path]
    wanted = "*" + "/".join(part for part in tail.split("/") if part not in (".", ".."))
    found = [path for path in configs.under(workspace, root, suffixes) if fnmatchcase(path.as_posix(), wanted)]
    return sorted(found, key=lambda path: -len(Path(os.path.commonpath([path, script])).parts))


def _pattern(vm: Machine, path: Value | None, place: Place, depth: int = 0) -> str:
    """The path that the script opens by default, with `*` for what is not known."""

    def inner(part: Value | None) -> str:
        return _pattern(vm, part, place, depth + 1)

    if isinstance(text := constant(path), str):
        return text
    if path is None or depth > _MAX_PATH_DEPTH:
        return "*"
    if isinstance(path, Choice):
        patterns = {inner(each) for each in path.parts() if each is not vm.none}
        return patterns.pop() if len(patterns) == 1 else "*"
    if default := defaults.of(vm, path):
        return inner(default)
    if not isinstance(path, Term):
        return "*"
    if path.op in _JOINS:
        return _JOINS[path.op].join(map(inner, path.args))
    word = constant(path.args[1]) if path.op in ("method", "attr") else None
    if word == "with_name":
        return f"*/{inner(path.args[-1])}"
    if word == "stem" and vm.term("name", vm.const("__file__")) in descendants(path):
        return place.frame.file.path.stem
    return inner(path.args[0]) if word in ("read", "read_text", "read_bytes") else "*"


def is_from_config(vm: Machine, value: Value) -> bool:
    """It is read from a config of the project's that the script names, and so from nothing that a run has written."""

    def is_named(load: Loaded) -> bool:
        source = of(vm, load)
        texts = [str(constant(part)) for part in descendants(load.event.path or load)]
        return bool(source and source.chosen and any(text.endswith(source.chosen.name) for text in texts))

    loads = [each for each in descendants(value) if isinstance(each, Loaded)]
    return bool(loads) and all(map(is_named, loads))
