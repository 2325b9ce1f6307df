"""A whole file as libcst nodes, for finding what to edit."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeAlias, TypeVar

import libcst as cst

from resumelint.edits.errors import NoFixError
from resumelint.edits.names import Names
from resumelint.edits.rows import unix
from resumelint.edits.splices import Span
from resumelint.edits.style import majority_quote
from resumelint.edits.tree import Tree
from resumelint.findings import Location
from resumelint.source.text import SourceText, UnreadableError
from resumelint.source.workspace import Workspace

Statement: TypeAlias = cst.BaseSmallStatement | cst.BaseCompoundStatement
"""`cst.Assign`, `cst.Expr`, `cst.For` and so on; never the `SimpleStatementLine` round a small statement."""
Block: TypeAlias = cst.Module | cst.IndentedBlock | cst.SimpleStatementSuite
N = TypeVar("N", bound=cst.CSTNode)


def view_of(workspace: Workspace, path: Path) -> ModuleView:
    """The view of a file. The last few are kept by content, so findings, runs and rounds of repair share one parse."""
    try:
        # Parsing through the workspace first keeps code that would crash libcst's parser away from it.
        source = workspace.parse(path).source
    except UnreadableError as error:
        raise NoFixError(f"{path} cannot be read: {error.reason}") from error
    return _view(path, source.data)


@lru_cache(maxsize=8)
def _view(path: Path, data: bytes) -> ModuleView:
    return ModuleView(SourceText(path, data))


class ModuleView(Tree):
    """Read-only. Its nodes are not those of the analysis: get from one to the other through a `Location`."""

    def __init__(self, source: SourceText) -> None:
        super().__init__(source.text)
        self.source = source

    @cached_property
    def names(self) -> Names:
        """What statements and scopes bind and read."""
        return Names(self)

    @cached_property
    def quote(self) -> str | None:
        return majority_quote(self.text)

    @cached_property
    def indent(self) -> str | None:
        indented = any(isinstance(getattr(node, "body", None), cst.IndentedBlock) for node in self.module.body)
        return self.module.default_indent if indented else None

    def find(self, location: Location, kind: type[N] | tuple[type[N], ...]) -> N:
        """The node of that kind which stands exactly at `location`."""
        start, end = self.source.offsets(location)
        for node in self._marks.starts.get(start, ()):
            # The analysis does not parse a function's body until it needs it, so a definition is known by its start.
            if isinstance(node, kind) and (
                self.span(node).end == end or isinstance(node, (cst.FunctionDef, cst.ClassDef))
            ):
                return node
        raise NoFixError(f"the code at {location.path}:{location.start.row} is not of the expected kind")

    def location(self, node: cst.CSTNode | Span) -> Location:
        start, end = node if isinstance(node, Span) else self.span(node)
        return self.source.location(self.rows.position(start), self.rows.position(end))

    def code(self, node: cst.CSTNode) -> str:
        """The node's text as the user wrote it, with its parentheses."""
        return unix(self.slice(self.outer(node)))

    def parent(self, node: cst.CSTNode) -> cst.CSTNode:
        if node not in self.parents:
            raise NoFixError("the module has no parent")
        return self.parents[node]

    def enclosing(self, node: cst.CSTNode, kind: type[N] | tuple[type[N], ...]) -> N | None:
        """The nearest node of that kind round `node`, such as `cst.FunctionDef`, `cst.ClassDef` or `cst.For`."""
        return next((outer for outer in self.ancestors(node) if isinstance(outer, kind)), None)

    def statement(self, node: cst.CSTNode) -> Statement:
        """The statement that is or holds `node`. For an `elif` that is the whole `if`."""
        if isinstance(node, cst.SimpleStatementLine):
            return node.body[0]
        for outer in (node, *self.ancestors(node)):
            if isinstance(outer, Statement) and not isinstance(self.parents[outer], cst.If):
                return outer
        raise NoFixError("this is not part of a statement")

    def block(self, node: cst.CSTNode) -> Block:
        """The block in which the statement of `node` stands."""
        return next(outer for outer in self.ancestors(self.statement(node)) if isinstance(outer, Block))

    def statements(self, block: Block) -> list[Statement]:
        return [statement for line in lines_of(block) for statement in statements_on(line)]

    def siblings(self, node: cst.CSTNode) -> list[Statement]:
        """The statements of the block of `node`, its own included."""
        return self.statements(self.block(node))

    def statement_in(self, block: Block, node: cst.CSTNode) -> Statement:
        """The statement directly in `block` that holds `node`, at whatever depth."""
        statement = self.statement(node)
        while (own := self.block(statement)) is not block:
            statement = self.statement(own)
        return statement

    def walk(self, node: cst.CSTNode, kind: type[N] | tuple[type[N], ...]) -> list[N]:
        """The nodes of that kind in `node`, itself included, in the order of the text."""
        inside = [node]
        for each in inside:
            inside += self._children.get(each, ())
        # Of two nodes with one span, the inner comes first.
        return sorted((each for each in inside[::-1] if isinstance(each, kind) and each in self.parents), key=self.span)

    @cached_property
    def _children(self) -> dict[cst.CSTNode, list[cst.CSTNode]]:
        children: dict[cst.CSTNode, list[cst.CSTNode]] = {}
        for node, parent in self.parents.items():
            children.setdefault(parent, []).append(node)
        return children


def lines_of(block: Block) -> Sequence[cst.CSTNode]:
    """The lines of small statements and the compound statements of a block. A one-line suite is its own line."""
    return [block] if isinstance(block, cst.SimpleStatementSuite) else block.body


def statements_on(line: cst.CSTNode) -> Sequence[Statement]:
    if isinstance(line, (cst.SimpleStatementLine, cst.SimpleStatementSuite)):
        return line.body
    assert isinstance(line, cst.BaseCompoundStatement)
    return [line]
