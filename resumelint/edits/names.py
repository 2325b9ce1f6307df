"""Which variables a piece of code binds and reads, and in which scope."""

import builtins
import keyword
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from itertools import count, filterfalse
from typing import NamedTuple

import libcst as cst

from resumelint.edits.tree import Tree

_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
_UNPACKING = (cst.Element, cst.StarredElement, cst.Tuple, cst.List)
_TARGETS = (cst.AssignTarget, cst.AnnAssign, cst.AugAssign, cst.For, cst.CompFor, cst.NamedExpr, cst.Del)
_NAMED = (cst.AsName, cst.FunctionDef, cst.ClassDef, cst.Param, cst.MatchAs, cst.MatchStar, cst.TypeAlias, cst.TypeVar)


class Use(NamedTuple):
    """One mention of a variable."""

    node: cst.Name
    binds: bool
    reads: bool
    scope: cst.CSTNode
    """The module, class, function, lambda or comprehension in which the mention is evaluated."""


def numbered(name: str, taken: Callable[[str], bool]) -> str:
    """`name`, or `name_2` and so on: the first that is not taken."""
    return next(filterfalse(taken, (name if number == 1 else f"{name}_{number}" for number in count(1))))


class Names:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._uses: dict[cst.Name, Use | None] = {}
        self._by_name: dict[str, list[cst.Name]] = {}
        for node in tree.identifiers:
            self._by_name.setdefault(node.value, []).append(node)

    def bound(self, node: cst.CSTNode) -> set[str]:
        """The variables that running `node` assigns, imports, defines or deletes in the scope where it stands."""
        scope = self.scope(node)
        return {use.node.value for use in self.uses_in(node) if use.binds and use.scope is scope}

    def read(self, node: cst.CSTNode) -> set[str]:
        """The variables that `node` takes from outside itself. The locals of a function in it are not among them."""
        return {use.node.value for use in self.free_uses(node) if use.reads}

    def locals(self, scope: cst.CSTNode) -> set[str]:
        """The variables that belong to a module, class or function, parameters included."""
        return {use.node.value for use in self.uses_in(scope) if use.binds and self.owner(use) is scope}

    def is_visible(self, name: str, at: cst.CSTNode) -> bool:
        """Whether code at `at` can see a variable of that name. It may not have been assigned yet."""
        return bool(self.bindings(name, at))

    def bindings(self, name: str, at: cst.CSTNode) -> list[cst.Name]:
        """Every place that binds the variable which `name` would mean at `at`."""
        owner = self._resolve(name, self.scope(at))
        return [use.node for use in self.uses_of(name) if use.binds and self.owner(use) is owner]

    def fresh(self, wanted: str, at: cst.CSTNode, taken: Collection[str] = ()) -> str:
        """`wanted`, or `wanted_2` and so on: a name that would neither capture nor shadow another at `at`."""
        extent = self._tree.extent(self.scope(at))

        def is_taken(name: str) -> bool:
            reserved = name in taken or keyword.iskeyword(name) or hasattr(builtins, name)
            inside = any(extent.covers(self._tree.span(use.node)) for use in self.uses_of(name))
            return reserved or inside or self.is_visible(name, at)

        return numbered(wanted, is_taken)

    def scope(self, node: cst.CSTNode) -> cst.CSTNode:
        """The scope in which `node` is evaluated. Defaults, decorators and a first iterable belong to the outer one."""
        path = [node]
        holder = self._tree.parents.get(node)
        for outer in self._tree.ancestors(node):
            if isinstance(outer, (cst.FunctionDef, cst.Lambda, cst.ClassDef)):
                is_parameter = isinstance(holder, cst.Param) and holder.name is node
                if path[-1] is outer.body or (is_parameter and isinstance(path[-1], cst.Parameters)):
                    return outer
            elif isinstance(outer, _COMPREHENSIONS) and outer.for_in.iter not in path:
                is_walrus_target = isinstance(holder, cst.NamedExpr) and holder.target is node
                if not is_walrus_target:
                    return outer
            path.append(outer)
        return self._tree.module

    def owner(self, use: Use) -> cst.CSTNode:
        """The scope whose variable `use` means; the module for builtins and undefined names."""
        return self._resolve(use.node.value, use.scope)

    def uses_of(self, name: str) -> list[Use]:
        return [use for node in self._by_name.get(name, ()) if (use := self._use(node))]

    def uses_in(self, node: cst.CSTNode) -> list[Use]:
        names = self._tree.identifiers
        first, last = (
            bisect_left(names, at, key=lambda name: self._tree.span(name).start) for at in self._tree.extent(node)
        )
        return [use for name in names[first:last] if (use := self._use(name))]

    def free_uses(self, node: cst.CSTNode) -> Iterator[Use]:
        """The mentions in `node` of variables that belong to a scope outside it."""
        outside = set(self._outward(self.scope(node)))
        return (use for use in self.uses_in(node) if use.scope in outside or self.owner(use) in outside)

    def is_target(self, node: cst.CSTNode) -> bool:
        """Whether an expression is assigned to or deleted."""
        parent = self._tree.parents[node]
        while isinstance(parent, _UNPACKING):
            node, parent = parent, self._tree.parents[parent]
        if isinstance(parent, _TARGETS):
            return parent.target is node
        return parent.name is node if isinstance(parent, _NAMED) else getattr(parent, "rest", None) is node

    def _outward(self, scope: cst.CSTNode) -> Iterator[cst.CSTNode]:
        yield scope
        while scope is not self._tree.module:
            scope = self.scope(scope)
            yield scope

    def _resolve(self, name: str, start: cst.CSTNode) -> cst.CSTNode:
        uses = self.uses_of(name)
        for scope in self._outward(start):
            if isinstance(scope, cst.ClassDef) and scope is not start:
                continue
            own = [use for use in uses if use.scope is scope]
            holders = [self._tree.parents[self._tree.parents[use.node]] for use in own]
            if any(isinstance(holder, cst.Global) for holder in holders):
                break
            if any(use.binds for use in own) and not any(isinstance(holder, cst.Nonlocal) for holder in holders):
                return scope
        return self._tree.module

    def _use(self, node: cst.Name) -> Use | None:
        if node not in self._uses:
            role = self._role(node)
            self._uses[node] = role and Use(node, *role, self.scope(node))
        return self._uses[node]

    def _role(self, node: cst.Name) -> tuple[bool, bool] | None:
        """Whether the name binds and whether it reads; None if it is no variable."""
        parents = self._tree.parents
        parent = parents[node]
        if node.value in ("True", "False", "None") or any(
            getattr(parent, f, None) is node for f in ("attr", "keyword")
        ):
            return None
        while isinstance(parent, cst.Attribute):
            parent = parents[parent]
        if isinstance(parent, cst.ImportAlias):
            return None if parent.asname else (True, False)
        if isinstance(parent, (cst.ImportFrom, cst.MatchKeywordElement)):
            return None
        if isinstance(parent, cst.NameItem):
            return False, False
        binds = self.is_target(node)
        return binds, not binds or isinstance(parent, (cst.AugAssign, cst.Del))
