"""Whether a statement can pass others, judged by the variables and attributes that each binds and reads."""

from collections.abc import Sequence

import libcst as cst

from resumelint.edits.errors import NoFixError
from resumelint.edits.names import Use
from resumelint.edits.view import ModuleView, Statement

Path = tuple[str, ...]
"""A variable and the attributes taken from it: `("self", "optimizer")`."""


def require_independent(view: ModuleView, moved: Statement, passed: Sequence[Statement]) -> None:
    if any(_jumps_out(view, statement) for statement in (moved, *passed)):
        raise NoFixError("a return, break or continue is in the way")
    one, other = _Effects(view, [moved]), _Effects(view, passed)
    for first, second in ((one, other), (other, one)):
        for bound in first.binds:
            for path in second.binds | second.reads:
                if bound[: len(path)] == path[: len(bound)]:
                    raise NoFixError(f"the order matters to `{'.'.join(bound)}`")


def _jumps_out(view: ModuleView, statement: Statement) -> bool:
    extent = view.extent(statement)
    for jump in view.walk(statement, (cst.Return, cst.Yield, cst.Break, cst.Continue)):
        leaves_loop = isinstance(jump, (cst.Break, cst.Continue))
        left = view.enclosing(jump, (cst.For, cst.While) if leaves_loop else (cst.FunctionDef, cst.Lambda))
        if left is None or not extent.covers(view.span(left)):
            return True
    return False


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
