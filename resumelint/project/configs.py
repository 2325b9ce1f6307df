"""The project's YAML and JSON configs, as data. No tag is constructed and no resolver is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple, Union

import yaml

from resumelint.findings import Location, Position
from resumelint.project.root import is_shared
from resumelint.source.limits import UnreadableError
from resumelint.source.workspace import Workspace

MAX_BYTES = 256 << 10
MAX_VALUES = 20_000
"""In one config, with each alias and reference written out."""
MAX_DEPTH = 40
MAX_FOLDERS = 400
_MAX_TEXT = 1000
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_REFERENCE = re.compile(r"\$\{(\.*)([\w.-]+)\}")
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


class Text(NamedTuple):
    """A scalar as it is written. One that Python code spells out has no location."""

    value: str
    location: Location | None = None


Node = Union[dict[str, "Node"], list["Node"], Text, None]  # noqa: UP007


class Allowance:
    """Bounds the work on one config."""

    def __init__(self, path: Path) -> None:
        self._path, self._spent = path, count()

    def spend(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise UnreadableError(self._path, "it is nested too deeply, or contains itself")
        if next(self._spent) > MAX_VALUES:
            raise UnreadableError(self._path, f"it expands to more than {MAX_VALUES} values")


def read(workspace: Workspace, path: Path) -> Node:
    """Raises UnreadableError. The result is shared, and must not be changed."""

    def attempt() -> Node | UnreadableError:
        try:
            return _parse(path, workspace.read_bytes(path))
        except UnreadableError as error:
            return error
        except (yaml.YAMLError, ValueError):
            return UnreadableError(path, "it is not valid YAML or JSON")

    found = workspace.remember(("config", path), attempt)
    if isinstance(found, UnreadableError):
        raise found.with_traceback(None)
    return found


def _parse(path: Path, data: bytes) -> Node:
    if len(data) > MAX_BYTES:
        raise UnreadableError(path, f"it is larger than {MAX_BYTES >> 10} KiB")
    allowance, nesting = Allowance(path), 0
    # libyaml's composer recurses in C, where deep nesting would end the process. Its parser does not.
    for event in yaml.parse(data, _LOADER):
        nesting += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if nesting > MAX_DEPTH:
            allowance.spend(nesting)

    def convert(node: yaml.Node | None, depth: int) -> Node:
        allowance.spend(depth)
        if isinstance(node, yaml.SequenceNode):
            return [convert(each, depth + 1) for each in node.value]
        if isinstance(node, yaml.MappingNode):
            own = {key.value: convert(each, depth + 1) for key, each in node.value if isinstance(key.value, str)}
            bases = own.pop("<<", None)
            for base in bases if isinstance(bases, list) else [bases]:
                own = base | own if isinstance(base, dict) else own
            return own
        if node is None or node.tag.endswith(":null"):
            return None
        start, end = (Position(mark.line + 1, mark.column + 1) for mark in (node.start_mark, node.end_mark))
        return Text(node.value, Location(path, start, end))

    return convert(yaml.compose(data, _LOADER), 0)


def child(node: Node, *keys: object) -> Node:
    for key in keys:
        if isinstance(node, list) and isinstance(key, int):
            node = node[key] if -len(node) <= key < len(node) else None
        else:
            node = node.get(str(key)) if isinstance(node, dict) else None
    return node


def merge(base: Node, over: Node) -> Node:
    """Mappings are merged key by key. Anything else is replaced."""
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: merge(base.get(key), value) for key, value in over.items()}
    return over


def with_references(root: Node, path: Path) -> Node:
    """With each `${a.b}` and `${..a}` filled in. One that leads nowhere, or to a resolver, stays as it is."""
    allowance = Allowance(path)

    def fill(node: Node, keys: tuple[object, ...], active: tuple[object, ...]) -> Node:
        allowance.spend(len(active))
        if isinstance(node, dict):
            return {key: fill(each, (*keys, key), (*active, None)) for key, each in node.items()}
        if isinstance(node, list):
            return [fill(each, (*keys, index), (*active, None)) for index, each in enumerate(node)]
        if node is None or "${" not in node.value or keys in active:
            return node

        def meant(match: re.Match[str]) -> Node:
            target = (*keys[: -len(match[1])], *match[2].split("."))
            return fill(child(root, *target), target, (*active, keys))

        def spelled(match: re.Match[str]) -> str:
            return found.value if isinstance(found := meant(match), Text) else match[0]

        if whole := _REFERENCE.fullmatch(node.value):
            return meant(whole) or node
        return Text(_REFERENCE.sub(spelled, node.value[:_MAX_TEXT])[:_MAX_TEXT], node.location)

    return fill(root, (), ())


def under(workspace: Workspace, root: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The configs in a folder and below it, the least deep first."""

    def inner(folder: Path) -> Iterator[Path]:
        try:
            entries = () if is_shared(folder) else workspace.entries(folder)
        except UnreadableError:
            return
        if _ENVIRONMENT_MARKS.isdisjoint(entries):
            yield from (folder / name for name in entries if name.endswith("/") and not name.startswith("."))

    def search() -> list[Path]:
        folders = [root]
        for folder in folders:
            folders += islice(inner(folder), MAX_FOLDERS - len(folders))
        return [folder / name for folder in folders for name in workspace.names(folder) if name.endswith(suffixes)]

    return workspace.remember(("configs", root, suffixes), search)
