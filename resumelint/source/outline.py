"""The outline of a file, taken from `ast`: its top-level statements, what they bind, and what libcst can skip."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from resumelint.findings import Position
from resumelint.source.garbage import without_collection
from resumelint.source.limits import MAX_STATEMENT_CHARS
from resumelint.source.stack import on_deep_stack

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
BODY_MARK = "# resumelint body "
UNKNOWN_CALL = "__unread__"
_SHALLOW_CHARS = 4000
_COMPOUND = frozenset(kind for kind in ast.stmt.__subclasses__() if {"body", "cases"} & set(kind._fields))


@dataclass(frozen=True)
class Cut:
    """Whole rows, for which libcst is shown the one row `stand_in`."""

    start: Position
    end: Position
    stand_in: str
    function_row: int | None = None
    """If the rows are a function's body, where that function starts."""
    inner: tuple[Cut, ...] = ()
    """The cuts to make when that body is parsed."""


@dataclass
class TopStatement:
    """A top-level statement, or several that share a row."""

    first_row: int
    last_row: int
    binds: set[str]
    cuts: list[Cut]


def parse_quietly(text: str) -> ast.Module:
    with warnings.catch_warnings(), without_collection():
        warnings.simplefilter("ignore")
        # Python 3.10 overflows the usual stack on a long chain such as `1 + 1 + ...`, instead of raising.
        return on_deep_stack(lambda: ast.parse(text)) if len(text) > _SHALLOW_CHARS else ast.parse(text)


def outline(tree: ast.Module, lines: Sequence[str]) -> list[TopStatement]:
    statements = []
    for group in row_groups(tree.body, lines):
        first, last = first_row(group[0], lines), last_row(group[-1])
        binds = {name for node in _module_level(group) for name in _bound_by(node, lines)}
        statements.append(TopStatement(first, last, binds, list(_cuts([group], lines, in_function=False))))
    return statements


def first_row(node: ast.stmt, lines: Sequence[str]) -> int:
    if not (isinstance(node, DEFINITIONS) and node.decorator_list):
        return node.lineno
    row = node.decorator_list[0].lineno
    while not lines[row - 1].lstrip().startswith("@"):
        row -= 1
    return row


def last_row(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    """The lists of statements directly inside a statement, in source order."""
    if type(node) not in _COMPOUND:
        return []
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    found = [getattr(node, "body", []), *(clause.body for clause in clauses)]
    return [block for block in (*found, getattr(node, "orelse", []), getattr(node, "finalbody", [])) if block]


def row_groups(block: Sequence[ast.stmt], lines: Sequence[str]) -> list[list[ast.stmt]]:
    """The statements of a block, with those that a semicolon joins kept together."""
    groups: list[list[ast.stmt]] = []
    for node in block:
        if groups and (node.lineno == last_row(groups[-1][-1]) or _continues(groups[-1][-1], node, lines)):
            groups[-1].append(node)
        else:
            groups.append([node])
    return groups


def _continues(previous: ast.stmt, node: ast.stmt, lines: Sequence[str]) -> bool:
    line = lines[last_row(previous) - 1]
    if not line.endswith("\\") or node.lineno != last_row(previous) + 1:
        return False
    return "#" not in line[_column(line, previous.end_col_offset or 0) - 1 :]


def _column(line: str, byte_offset: int) -> int:
    return 1 + (byte_offset if line.isascii() else len(line.encode()[:byte_offset].decode(errors="ignore")))


def _span(nodes: Sequence[ast.stmt], lines: Sequence[str]) -> tuple[Position, Position]:
    row = first_row(nodes[0], lines)
    last = nodes[-1]
    while inner := blocks(last):  # a compound statement's own end takes in a last semicolon
        last = inner[-1][-1]
    start = Position(row, len(lines[row - 1]) - len(lines[row - 1].lstrip()) + 1)
    return start, Position(last_row(last), _column(lines[last_row(last) - 1], last.end_col_offset or 0))


def starts_row(node: ast.stmt, lines: Sequence[str]) -> bool:
    """False for the `pass` of `if x: pass`, and for the `if` that `ast` makes of an `elif`."""
    line = lines[node.lineno - 1]
    if line[: node.col_offset].strip() or (isinstance(node, ast.If) and line.lstrip().startswith("elif")):
        return False
    above = lines[node.lineno - 2] if node.lineno > 1 else ""
    return not above.endswith("\\") or above.lstrip().startswith("#") or not above[:-1].strip()


def _cuts(groups: list[list[ast.stmt]], lines: Sequence[str], in_function: bool) -> Iterator[Cut]:
    pending = [(group, in_function) for group in reversed(groups)]
    while pending:
        group, nested = pending.pop()
        node = group[0]
        is_cut = isinstance(node, FUNCTIONS) and not nested and starts_row(node.body[0], lines)
        is_long = size(node.lineno, last_row(group[-1]), lines) > MAX_STATEMENT_CHARS
        has_cuts = is_long or not (nested or is_cut)
        inner = [each for block in blocks(node) for each in row_groups(block, lines)] if has_cuts else []
        if isinstance(node, FUNCTIONS) and is_cut:
            start, end = _span(node.body, lines)
            stand_in = f"{lines[start.row - 1][: start.column - 1]}pass  {BODY_MARK}{start.row}"
            yield Cut(start, end, stand_in, first_row(node, lines), tuple(_cuts(inner, lines, in_function=True)))
        elif inner:
            pending += [(each, nested or isinstance(node, FUNCTIONS)) for each in reversed(inner)]
        elif is_long and starts_row(node, lines):
            yield unknown_cut(group, lines)


def size(first: int, last: int, lines: Sequence[str]) -> int:
    return len(lines[first - 1]) if first == last else sum(map(len, lines[first - 1 : last])) + last - first


def unknown_cut(group: Sequence[ast.stmt], lines: Sequence[str]) -> Cut:
    """Stand in for statements by a call of unknown code, which takes the names they read and gives those they bind."""
    read = {node.id for each in group for node in ast.walk(each) if isinstance(node, ast.Name) and _is_read(node)}
    bound = {name for node in _module_level(group) for name in _bound_by(node, lines)} - {"*"}
    code = "".join(f"{name} = " for name in sorted(bound)[:100]) + f"{UNKNOWN_CALL}({', '.join(sorted(read)[:1000])})"
    start, end = _span(group, lines)
    returns = "return " if isinstance(group[-1], ast.Return) and not bound else ""
    return Cut(start, end, lines[start.row - 1][: start.column - 1] + returns + code)


def _is_read(node: ast.Name) -> bool:
    return isinstance(node.ctx, ast.Load)


def is_main_guard(node: ast.stmt) -> bool:
    if not (isinstance(node, ast.If) and isinstance(node.test, ast.Compare) and isinstance(node.test.ops[0], ast.Eq)):
        return False
    sides = [node.test.left, *node.test.comparators]
    names = [side.id for side in sides if isinstance(side, ast.Name)]
    return names == ["__name__"] and [side.value for side in sides if isinstance(side, ast.Constant)] == ["__main__"]


def _module_level(group: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that run in the module's own scope when it is imported."""
    pending = list(group)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, DEFINITIONS):
            pending += [each for block in blocks(node)[is_main_guard(node) :] for each in block]


def _bound_by(node: ast.stmt, lines: Sequence[str]) -> list[str]:
    if isinstance(node, DEFINITIONS):
        return [node.name]
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.AnnAssign) and node.value is None:
        return []
    targets = [*getattr(node, "targets", ()), getattr(node, "target", None), getattr(node, "name", None)]
    targets += [item.optional_vars for item in getattr(node, "items", ())]
    for value in (getattr(node, "value", None), getattr(node, "test", None)):
        if value is not None and any(":=" in line for line in lines[value.lineno - 1 : value.end_lineno]):
            targets += [each.target for each in ast.walk(value) if isinstance(each, ast.NamedExpr)]
    names = (each for target in targets if target is not None for each in ast.walk(target))
    return [each.id for each in names if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
