"""What a function, a class or a file does, as far as its own syntax tells. No comment or local name is part of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from resumelint.project.effects import Effect
from resumelint.source.limits import UnreadableError


class Import(NamedTuple):
    """One name that an import statement binds."""

    level: int
    path: tuple[str, ...]
    """The module and then the name taken from it, or "*"."""
    bound: str
    """What the file calls it. Dotted for `import a.b`."""


@dataclass(frozen=True, eq=False, slots=True)
class Summary:
    """Of some code, with the functions inside it, but not those that it calls."""

    effects: Effect = Effect.NONE
    uses: frozenset[str] = frozenset()
    """The dotted names that it reads, other than its locals."""
    calls: frozenset[str] = frozenset()
    """Those of them that it calls. A class calls its bases."""
    methods: frozenset[str] = frozenset()
    """The attributes that it calls, on any object."""
    own_reads: frozenset[str] = frozenset()
    """The attributes that it takes from its first parameter, other than to show them.

    `vars(self)` counts as `__dict__`, and `getattr` with a name that is no constant as "*".
    """
    own_writes: frozenset[str] = frozenset()
    """Those that it assigns. `self.a.b = ...` changes `a`."""
    stores: tuple[str, ...] = ()
    """The attributes that it assigns, on any object, once for each assignment."""
    increments: tuple[str, ...] = ()
    """Those of them that are augmented, as by `+=`."""
    resets: tuple[str, ...] = ()
    """Those of them that are given a constant."""
    stored_keys: frozenset[str] = frozenset()
    """The `key` of each `x["key"] = ...`."""
    words: frozenset[str] = frozenset()
    """Its string constants that could be a key or a dotted name, other than those that it only shows."""
    shared: frozenset[str] = frozenset()
    """The names that it declares `global` or `nonlocal`."""
    keeps_in: frozenset[str] = frozenset()
    """The first name of each dict in which it stores one of its parameters, as a registry does."""
    yields: int = 0
    """How many times it says `yield`, without the functions inside it. `yield from` counts as two."""
    work: int = 0
    """How many statements compute what it returns, yields or stores. What it shows or discards is free."""

    @property
    def roots(self) -> set[str]:
        """The first part of each name that it uses."""
        return {name.partition(".")[0] for name in self.uses}


NOTHING = Summary()


class Definition(NamedTuple):
    """A function or class. Its rows take in its decorators."""

    first_row: int
    last_row: int
    summary: Summary
    bases: tuple[str, ...] | None
    """None for a function."""
    members: Mapping[str, Summary]
    """The methods of a class."""
    decorators: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The dotted name of each, and the texts that it is given."""
    labels: tuple[str, ...] = ()
    """The texts that a class has as keywords beside its bases, or assigns in its body."""


@dataclass(frozen=True, eq=False)
class FileSummary:
    whole: Summary = NOTHING
    on_import: Summary = NOTHING
    """The top level, without definitions, assignments that call nothing, and the `__main__` block."""
    on_start: Summary = NOTHING
    """What runs besides when the file is the script."""
    named: Mapping[str, list[Summary]] = field(default_factory=dict)
    """What each top-level name stands for. An assignment that calls something is in `on_import` instead."""
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    """The top-level functions and classes, in order."""
    functions: Mapping[str, list[Definition]] = field(default_factory=dict)
    """The functions and classes at any depth, by name, an inner one before the one that holds it."""
    imports: tuple[Import, ...] = ()
    """Those inside functions too."""
    made_by: Mapping[str, str] = field(default_factory=dict)
    """For a top-level `name = a.b(...)`, the `a.b`."""
    error: UnreadableError | None = None

    @cached_property
    def bound(self) -> dict[str, list[Import]]:
        return by_name(self.imports)


def by_name(imports: tuple[Import, ...]) -> dict[str, list[Import]]:
    """`import a.b` binds `a`."""
    bound: dict[str, list[Import]] = {}
    for each in imports:
        bound.setdefault(each.bound.partition(".")[0], []).append(each)
    return bound


def library_names(dotted: str, bound: Mapping[str, list[Import]]) -> list[str]:
    """The full names that `a.b` may have in a library, in a file with these imports."""
    first, dot, rest = dotted.partition(".")
    if first not in bound:
        modules = [".".join(each.path[:-1]) for each in bound.get("*", ()) if not each.level]
        return [f"{module}.{dotted}" for module in ("builtins", *modules)]
    heads = (first if "." in each.bound else ".".join(each.path) for each in bound[first] if not each.level)
    return [head + dot + rest for head in heads]
