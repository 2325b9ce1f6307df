"""Whether a statement can pass others, judged by the variables and attributes that each binds and reads."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

import libcst as cst

from resumelint.edits.errors import NoFixError
from resumelint.edits.expressions import plain_number
from resumelint.edits.names import Use
from resumelint.edits.view import Block, ModuleView, Statement

Path = tuple[str, ...]
"""A variable and the attributes taken from it: `("self", "optimizer")`."""


def require_independent(view: ModuleView, moved: Statement, passed: Sequence[Statement]) -> None:
    jumps = (jump for statement in (moved, *passed) for jump in _jumps_out(view, statement))
    if not all(isinstance(jump, cst.Return) and _is_lost_on_return(view, moved) for jump in jumps):
        raise NoFixError("a return, break or continue is in the way")
    one, other = _Effects(view, [moved]), _Effects(view, passed)
    for first, second in ((one, other), (other, one)):
        for bound in first.binds:
            is_shared = any(bound[: len(path)] == path[: len(bound)] for path in second.binds | second.reads)
            if is_shared and not (len(bound) == 1 and _is_scratch(view, bound[0], [moved, *passed])):
                raise NoFixError(f"the order matters to `{'.'.join(bound)}`")


def _jumps_out(view: ModuleView, statement: Statement) -> Iterator[cst.CSTNode]:
    for jump in view.walk(statement, (cst.Return, cst.Yield, cst.Break, cst.Continue)):
        leaves_loop = isinstance(jump, (cst.Break, cst.Continue))
        left = view.enclosing(jump, (cst.For, cst.While) if leaves_loop else (cst.FunctionDef, cst.Lambda))
        if left is None or not view.holds(statement, left):
            yield jump


def _is_lost_on_return(view: ModuleView, statement: Statement) -> bool:
    """It gives a number to a variable that nothing can read once the function returns."""
    match statement:
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name(name))], value=value) if plain_number(value):
            return bool(_private_uses(view, name, statement)) and not view.enclosing(statement, cst.Try)
    return False


def _is_scratch(view: ModuleView, name: str, statements: Sequence[Statement]) -> bool:
    """The variable is read only in these statements, and each gives it a value of its own first."""
    uses = _private_uses(view, name, statements[0])
    return bool(uses) and all(
        any(view.holds(each, use.node) and _is_set_before(view, use.node, each) for each in statements)
        for use in uses
        if use.reads
    )


def _private_uses(view: ModuleView, name: str, at: cst.CSTNode) -> list[Use]:
    """All mentions of a variable of the scope of `at`; none if another scope shares it."""
    names, scope = view.names, view.names.scope(at)
    uses = [use for use in names.uses_of(name) if use.scope is scope or names.owner(use) is scope]
    return uses if all(use.scope is scope and names.owner(use) is scope for use in uses) else []


def _is_set_before(view: ModuleView, name: cst.Name, within: Statement) -> bool:
    """Every way to it from the start of `within` assigns it."""
    targets: list[cst.CSTNode] = []
    for inner, outer in pairwise((name, *view.ancestors(name))):
        if inner is within:
            break
        if isinstance(outer, cst.For) and inner is outer.body:
            targets.append(outer.target)
        elif isinstance(outer, cst.With) and inner is outer.body:
            targets += [item.asname.name for item in outer.items if item.asname]
        elif isinstance(outer, Block):
            earlier = takewhile(lambda each: not view.holds(each, name), view.statements(outer))
            targets += [target for each in earlier if isinstance(each, cst.Assign) for target in each.targets]
    return any(name.value in view.names.bound(target) for target in targets)


class _Effects:
    """What statements bind and read, also through the functions and methods of this file that they mention."""

    def __init__(self, view: ModuleView, statements: Sequence[Statement]) -> None:
        self._view = view
        self._followed: set[cst.CSTNode] = set()
        self.binds: set[Path] = set()
        self.reads: set[Path] = set()
        for statement in statements:
            for use in view.names.free_uses(statement):
                self._note(use)

    def _note(self, use: Use) -> None:
        view = self._view
        node: cst.CSTNode = use.node
        path: Path = (use.node.value,)
        while isinstance(parent := view.parent(node), cst.Attribute):
            node, path = parent, (*path, parent.attr.value)
        called = isinstance(parent, cst.Call) and parent.func is node
        while isinstance(parent := view.parent(node), (cst.Subscript, cst.Attribute)):
            node = parent
        if view.names.is_target(node):
            self.binds.add(path)
        elif called and path[0] == "self" and len(path) == 2:
            self._call_method(use.node, path)
        elif use.reads:
            self.reads.add(path)
            for binding in view.names.bindings(path[0], use.node):
                if isinstance(definition := view.parent(binding), (cst.FunctionDef, cst.ClassDef)):
                    self._follow(definition, with_self=False)

    def _call_method(self, receiver: cst.Name, path: Path) -> None:
        view = self._view
        owner = view.enclosing(receiver, cst.ClassDef)
        methods = [m for m in view.walk(owner, cst.FunctionDef) if m.name.value == path[1]] if owner else []
        self.reads.add(path)
        if not methods:
            # An inherited method may assign any attribute.
            self.binds.add(("self",))
        for method in methods:
            self._follow(method, with_self=True)

    def _follow(self, definition: cst.CSTNode, with_self: bool) -> None:
        if definition in self._followed:
            return
        self._followed.add(definition)
        names = self._view.names
        own = [use for use in names.uses_in(definition) if with_self and use.node.value == "self" and use.reads]
        for use in (*names.free_uses(definition), *own):
            if self._view.parent(use.node) is not definition:
                self._note(use)
