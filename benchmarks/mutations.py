"""List the ways to take one save or one restore out of a source file.

This goes by syntax and by names. It shares nothing with resumelint's analysis, so what resumelint overlooks is listed
all the same. A mutation keeps every line at its number.
"""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Side = Literal["save", "restore"]

# The first match wins.
_ROLE_WORDS = {
    "best": r"^(best_(acc|val|loss|fitness|metric|score)|max_acc)",
    "scaler": r"scaler",
    "scheduler": r"scheduler|^last_epoch$",
    "optimizer": r"optim|(?<![a-z])opt(?![a-z])",
    "ema": r"(?<![a-z])ema(?![a-z])|teacher",
    "loader": r"loader",
    "counter": r"^_?((start_|starting_|first_|current_|resume_)?(epoch|step|global_steps?)|(epochs|steps)_(run|key))$"
    r"|^(iter_num|step_count)$",
}
_TAKES_STATE = re.compile(r"state_dict\(|\.save_pretrained\(|checkpoint_state\(")
_LOADS = re.compile(r"load_\w*(state_dict|checkpoint)")


@dataclass(frozen=True, order=True)
class Edit:
    """Offsets count bytes, as `ast` does."""

    start: int
    end: int
    replacement: bytes


@dataclass(frozen=True, order=True)
class Mutation:
    file: str
    line: int
    role: str
    side: Side
    removed: str
    edits: tuple[Edit, ...]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def apply(self, source: bytes) -> bytes:
        for edit in sorted(self.edits, reverse=True):
            source = source[: edit.start] + edit.replacement + source[edit.end :]
        return source


def list_mutations(file: str, source: bytes) -> list[Mutation]:
    return sorted(_Lister(file, source).mutations())


def removal_at(file: str, source: bytes, line: int) -> Mutation:
    """The removal of the restore that begins on a line."""
    lister = _Lister(file, source)
    for node in ast.walk(lister.tree):
        if isinstance(node, ast.stmt) and node.lineno == line:
            return lister.without_statement(node, "named", "restore")
    raise ValueError(f"no statement begins at {file}:{line}")


def role_of(text: str) -> str | None:
    """The kind of state that a name or a key suggests."""
    words = text.strip("'\"").lower()
    return next((role for role, pattern in _ROLE_WORDS.items() if re.search(pattern, words)), None)


def _last_name(node: ast.expr) -> str:
    """`c` for `a.b.c`, and the key for `a["c"]`."""
    if isinstance(node, ast.Subscript):
        return _last_name(node.slice)
    return node.attr if isinstance(node, ast.Attribute) else ast.unparse(node)


def _call_role(call: ast.Call) -> tuple[str | None, Side]:
    """What a call that stands as a statement saves or restores."""
    name, callee = _last_name(call.func), ast.unparse(call.func)
    first = ast.unparse(call.args[0]) if call.args else ""
    if name == "set_epoch":
        return "set_epoch", "restore"
    if name == "next":
        return "loader", "restore"
    if name in ("step", "step_update") and "start" in first:
        return "scheduler", "restore"
    if _LOADS.search(name):
        return role_of(callee), "restore"
    if callee == "torch.save":
        role = role_of(first)
        return (role if "state" in first else None), "save"
    if name == "save_pretrained":
        return role_of(callee), "save"
    if name == "update" and call.args and isinstance(call.args[0], ast.Call) and _TAKES_STATE.search(first):
        return role_of(first), "save"
    return None, "save"


def _is_checkpoint(node: ast.Dict) -> bool:
    """A dict that holds some object's state, or the optimizer itself."""
    holds_optimizer = any(key and _last_name(key).strip("'").lower() == "optimizer" for key in node.keys)
    return holds_optimizer or any(re.search(r"state(_dict)?\(", ast.unparse(value)) for value in node.values)


def _binds(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.Global):
        return name in statement.names
    return isinstance(statement, ast.Assign) and name in map(ast.unparse, statement.targets)


class _Lister:
    def __init__(self, file: str, source: bytes) -> None:
        self.file = file
        self.source = source
        self.tree = ast.parse(source)
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.line_starts = [0]
        for line in source.splitlines(keepends=True):
            self.line_starts.append(self.line_starts[-1] + len(line))

    def mutations(self) -> Iterator[Mutation]:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Dict) and (_is_checkpoint(node) or self.function_name(node) == "state_dict"):
                yield from self.entries(node)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                role, side = _call_role(node.value)
                if role:
                    yield self.without_statement(node, role, side)
            elif isinstance(node, ast.Assign):
                yield from self.assignment(node)
            elif isinstance(node, ast.Call):
                yield from self.arguments(node)

    def entries(self, node: ast.Dict) -> Iterator[Mutation]:
        for key, value in zip(node.keys, node.values, strict=True):
            if key and (role := role_of(_last_name(key))):
                yield self.mutation(key, role, self.side(node), self.without_item(key, value))

    def assignment(self, node: ast.Assign) -> Iterator[Mutation]:
        target, name, value = node.targets[0], _last_name(node.targets[0]), ast.unparse(node.value)
        if isinstance(target, ast.Tuple):
            yield from self.prepared(target, node.value)
        elif isinstance(target, ast.Subscript):
            if _TAKES_STATE.search(value) and (role := role_of(name) or role_of(value)):
                yield self.without_statement(node, role, "save")
        elif (role := role_of(name)) and self.sets_progress(node, role):
            if isinstance(target, ast.Name) and not self.is_bound_before(target):
                # Without the statement the name would be undefined, which is another kind of bug.
                yield self.mutation(node, role, "restore", self.replacing(node.value, b"0"))
            else:
                yield self.without_statement(node, role, "restore")

    def sets_progress(self, node: ast.Assign, role: str) -> bool:
        """Whether this sets a counter or a best score, outside any loop, to something other than a literal."""
        if role not in ("counter", "best") and _last_name(node.targets[0]) != "last_epoch":
            return False
        is_literal = not any(isinstance(part, ast.Name) for part in ast.walk(node.value))
        # To remove `epoch = load_checkpoint(...)` would remove every restore at once.
        loads_all = isinstance(node.value, ast.Call) and _last_name(node.value.func).endswith("checkpoint")
        in_loop = any(isinstance(ancestor, ast.For | ast.While) for ancestor in self.ancestors(node))
        return not (is_literal or loads_all or in_loop)

    def prepared(self, targets: ast.Tuple, call: ast.expr) -> Iterator[Mutation]:
        """accelerate saves what went through `prepare`, so to leave an object out there is to drop its save."""
        if (
            isinstance(call, ast.Call)
            and _last_name(call.func) == "prepare"
            and len(call.args) == len(targets.elts) > 2
        ):
            for target, argument in zip(targets.elts, call.args, strict=True):
                role = role_of(_last_name(argument))
                if role in ("optimizer", "scheduler"):
                    edits = self.without_item(argument, argument), self.without_item(target, target)
                    yield self.mutation(argument, role, "save", *edits)

    def arguments(self, call: ast.Call) -> Iterator[Mutation]:
        name = _last_name(call.func)
        if name == "skip_first_batches" and call.args:
            yield self.mutation(call, "loader", "restore", self.replacing(call, ast.unparse(call.args[0]).encode()))
        for keyword in call.keywords:
            if keyword.arg == "last_epoch" and isinstance(keyword.value, ast.BinOp):
                yield self.mutation(keyword, "scheduler", "restore", self.replacing(keyword.value, b"-1"))
            elif name.endswith("from_checkpoint") and (role := role_of(keyword.arg or "")):
                yield self.mutation(keyword, role, "restore", self.without_item(keyword, keyword))

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """What stands round a node, up to and including its function or module."""
        while not isinstance(node, ast.FunctionDef | ast.Module):
            node = self.parents[node]
            yield node

    def function_name(self, node: ast.AST) -> str:
        *_, scope = self.ancestors(node)
        return scope.name if isinstance(scope, ast.FunctionDef) else ""

    def side(self, node: ast.AST) -> Side:
        return "restore" if self.function_name(node).startswith("load") else "save"

    def is_bound_before(self, name: ast.Name) -> bool:
        """Whether the name is global, or is assigned earlier in a block that leads to this statement."""
        for child, parent in itertools.pairwise(self.ancestors(name)):
            for block in (getattr(parent, field, []) for field in ("body", "orelse")):
                if child in block and any(_binds(statement, name.id) for statement in block[: block.index(child)]):
                    return True
        return False

    def span(self, node: ast.stmt | ast.expr | ast.keyword) -> tuple[int, int]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self.line_starts[node.lineno - 1] + node.col_offset
        return start, self.line_starts[node.end_lineno - 1] + node.end_col_offset

    def line_breaks(self, start: int, end: int) -> bytes:
        return b"".join(re.findall(rb"\r?\n", self.source[start:end]))

    def replacing(self, node: ast.expr, text: bytes) -> Edit:
        start, end = self.span(node)
        breaks = self.line_breaks(start, end)
        return Edit(start, end, b"(" + text + breaks + b")" if breaks else text)

    def without_item(self, first: ast.expr | ast.keyword, last: ast.expr | ast.keyword) -> Edit:
        """Remove an item of a list with commas, and the comma after it."""
        start, end = self.span(first)[0], self.span(last)[1]
        if comma := re.compile(rb"\s*, *").match(self.source, end):
            end = comma.end()
        return Edit(start, end, self.line_breaks(start, end))

    def without_statement(self, node: ast.stmt, role: str, side: Side) -> Mutation:
        start, end = self.span(node)
        return self.mutation(node, role, side, Edit(start, end, b"pass" + self.line_breaks(start, end)))

    def mutation(self, node: ast.stmt | ast.expr | ast.keyword, role: str, side: Side, *edits: Edit) -> Mutation:
        removed = " ".join(self.source[edits[0].start : edits[0].end].decode(errors="replace").split()).rstrip(",")
        return Mutation(self.file, node.lineno, role, side, removed, edits)
