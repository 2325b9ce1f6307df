"""The general edits from which every rule's fix is composed."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import libcst as cst

from resumelint.edits import expressions, functions, statements
from resumelint.edits.draft import Draft
from resumelint.edits.errors import NoFixError
from resumelint.edits.imports import Imports
from resumelint.edits.mentions import count_mentions
from resumelint.edits.splices import insertion
from resumelint.edits.style import FormatSettings
from resumelint.edits.view import ModuleView, N, Statement, view_of
from resumelint.findings import Applicability, Fix, Location
from resumelint.source.workspace import Workspace

__all__ = ["Editor", "NoFixError", "Place"]

Place: TypeAlias = Location | cst.CSTNode
"""The `Location` of a node, or a node from one of the editor's views."""


class Editor:
    """Collects the edits of one fix, in one file or several.

        editor = Editor(workspace)
        editor.add_entry(saved_dict, "loader", "loader.state_dict()")
        editor.insert_after(last_restore, 'if "loader" in ckpt:\\n    loader.load_state_dict(ckpt["loader"])')
        fix = editor.fix("Save and restore the loader", "safe")

    Code is given as text, with four-space indents and double quotes, on lines of any length. It takes the file's
    indent, quotes and line endings, and is broken as `ruff format` would. Every place refers to the file as it is
    now, whatever was edited before. Where a statement is wanted, any place inside it will do.

    Every method, `fix` included, raises `NoFixError` when an edit is not sure. Drop the editor then.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._drafts: dict[Path, Draft] = {}
        self._imports: dict[Draft, Imports] = {}
        self._doubts: dict[str, None] = {}
        self._finished = False

    def doubt(self, reason: str) -> None:
        """The edit depends on something that cannot be shown. The fix will be unsafe, and give this reason."""
        self._doubts[reason] = None

    def fix(self, message: str, applicability: Applicability = "safe", changes_draws: bool = False) -> Fix:
        """The finished fix, unsafe if there is any doubt. Imports that the edits leave unused are dropped."""
        if not self._finished:
            self._finished = True
            for imports in self._imports.values():
                imports.finish()
        edits = tuple(edit for draft in self._drafts.values() for edit in draft.edits())
        if not edits:
            raise NoFixError("there is nothing to change")
        return Fix(message, "unsafe" if self._doubts else applicability, edits, changes_draws, tuple(self._doubts))

    def trial(self) -> Editor:
        """Another editor of the same files, for finding out whether an edit is sure. Its places must be locations."""
        return Editor(self._workspace)

    # Looking

    def view(self, place: Place | Path) -> ModuleView:
        """The file of `place`, for parents, blocks, siblings and names."""
        return self._draft(place).view

    def find(self, place: Place, kind: type[N] | tuple[type[N], ...]) -> N:
        """The node at `place`, which must be of that kind."""
        if isinstance(place, Location):
            return self.view(place).find(place, kind)
        if not isinstance(place, kind):
            raise NoFixError(f"a {type(place).__name__} cannot be edited in this way")
        return place

    def statement(self, place: Place) -> Statement:
        """The statement that is or holds `place`."""
        return self.view(place).statement(self._node(place))

    def code(self, place: Place) -> str:
        """The user's text at `place`."""
        return self.view(place).code(self._node(place))

    def argument(self, call: Place, keyword: str | None = None, position: int | None = None) -> cst.Arg | None:
        """The argument that the call passes by that keyword, or else at that position (from 0)."""
        return expressions.argument(self.find(call, cst.Call), keyword, position)

    # Names

    def fresh_name(self, wanted: str, at: Place) -> str:
        """`wanted`, or `wanted_2` and so on: a new variable for the scope of `at` that neither captures nor shadows."""
        draft, node = self._draft(at), self._node(at)
        view, scope = draft.view, draft.view.names.scope(node)
        outward = {scope, *view.ancestors(scope)}
        taken = [
            name
            for name, scopes in draft.reserved.items()
            if any(other in outward or scope in view.ancestors(other) for other in scopes)
        ]
        name = view.names.fresh(wanted, node, taken)
        draft.reserved.setdefault(name, []).append(scope)
        return name

    def name_for(self, dotted: str, at: Place, alias: str | None = None) -> str:
        """How to write a module, or an object directly in a module, at `at`. An import is added if none will do.

        `name_for("torch.Generator", at)` may give `torch.Generator`, `th.Generator` or `Generator`. For an attribute
        further down, ask for its module: `name_for("numpy", at, alias="np") + ".random.get_state"`. `alias` names a
        newly imported module, or an object whose own name is taken. Ask only for names that you then use.
        """
        return self._imports[self._draft(at)].name_for(dotted, self._node(at), alias)

    def replace_name(self, name: Place, dotted: str, alias: str | None = None) -> None:
        """Make a name such as `RandomSampler` mean `dotted`; by changing only its import, if nothing else uses it."""
        node = self._expression(name)
        if not self._imports[self._draft(name)].swap(node, dotted):
            self.replace(node, self.name_for(dotted, node, alias))

    # Expressions

    def replace(self, expression: Place, code: str) -> None:
        """Put `code` in place of an expression, in parentheses if it needs them there."""
        expressions.replace(self._draft(expression), self._expression(expression), code)

    def embed(self, expression: Place, template: str) -> None:
        """Put code round an expression, which `$` stands for: `"$ + 1"`, `"vars($)"`. Edits inside it still apply."""
        expressions.embed(self._draft(expression), self._expression(expression), template)

    def add_entry(self, mapping: Place, key: str, value: str) -> None:
        """Add a last entry to a dict literal, or to a call that takes entries as keywords, such as `dict(...)`."""
        node = self._expression(mapping)
        if not isinstance(node, (cst.Dict, cst.Call)):
            raise NoFixError("the mapping is not written out here")
        expressions.add_entry(self._draft(mapping), node, key, value)

    def assign_item(self, after: Place, mapping: str, key: str, value: str) -> None:
        """Insert `mapping["key"] = value` after a statement."""
        self.insert_after(after, f"{mapping}[{expressions.string(key)}] = {value}")

    def add_argument(self, call: Place, value: str, keyword: str | None = None, *, surely_absent: bool = False) -> None:
        """Add a last positional argument, or a keyword.

        A keyword is refused beside `**options`, which may hold it, unless you know that it is `surely_absent`.
        """
        expressions.add_argument(self._draft(call), self.find(call, cst.Call), value, keyword, surely_absent)

    def set_argument(self, call: Place, keyword: str, value: str, position: int | None = None) -> None:
        """Replace the argument that is passed by `keyword` or at `position`; add it by keyword if there is none."""
        old = self.argument(call, keyword, position)
        if old is None:
            self.add_argument(call, value, keyword)
        else:
            self.replace(old.value, value)

    def remove_argument(self, call: Place, keyword: str | None = None, position: int | None = None) -> None:
        """Remove the argument that is passed by `keyword` or at `position`. Later positional ones must not shift."""
        node, old = self.find(call, cst.Call), self.argument(call, keyword, position)
        if old is None:
            raise NoFixError("the call has no such argument")
        index = node.args.index(old)
        bracket = self._draft(call).bracket(node)
        later = [arg for arg in node.args[index + 1 :] if not bracket.drops(arg)]
        if not old.keyword and any(not arg.keyword and arg.star != "**" for arg in later):
            raise NoFixError("the arguments after it would shift")
        bracket.removed.add(index)

    # Statements

    def assign_result(self, expression: Place, target: str) -> None:
        """Turn an expression that stands as a statement into `target = expression`."""
        node, draft = self._expression(expression), self._draft(expression)
        if not isinstance(draft.view.parent(node), cst.Expr):
            raise NoFixError("the result is used already")
        draft.splice(node, insertion(draft.view.outer(node).start, f"{target} = "))

    def insert_before(self, statement: Place, code: str, *, spaced: bool = False) -> None:
        """Insert statements above a statement and its comments. `spaced` sets them off with blank lines."""
        statements.insert(self._draft(statement), self.statement(statement), code, after=False, spaced=spaced)

    def insert_after(self, statement: Place, code: str, *, spaced: bool = False) -> None:
        """Insert statements below a statement. Several insertions at one place keep their order."""
        statements.insert(self._draft(statement), self.statement(statement), code, after=True, spaced=spaced)

    def insert_at_start(self, owner: Place, code: str) -> None:
        """Insert first in a block, or in the body of a loop, `if`, `else`, function or class; below any docstring."""
        statements.insert_at_start(self._draft(owner), self._node(owner), code)

    def insert_at_end(self, owner: Place, code: str) -> None:
        """Insert last in a block or body; above a final `return`, `raise`, `break` or `continue`."""
        statements.insert_at_end(self._draft(owner), self._node(owner), code)

    def delete(self, statement: Place) -> None:
        """Delete a statement with its comments. A block that is left empty gets `pass`."""
        self._draft(statement).remove(self.statement(statement))

    def move(self, statement: Place, *, before: Place | None = None, after: Place | None = None) -> None:
        """Move a statement, with its comments, within its block: next to the sibling that is or holds the target.

        Refused where that may change the value of a variable or attribute, or whether the statement has its effect.
        Effects on objects, such as those of `load_state_dict`, are yours to judge.
        """
        target = before if after is None else after
        if target is None or (before is not None and after is not None):
            raise TypeError("give either `before` or `after`")
        if self._draft(target) is not self._draft(statement):
            raise NoFixError("a statement cannot move to another file")
        statements.move(self._draft(statement), self.statement(statement), self._node(target), after is not None)

    def wrap_in_if(self, first: Place, condition: str, last: Place | None = None) -> None:
        """Put a statement, or the siblings from `first` to `last`, under `if condition:`."""
        statements.wrap_in_if(self._draft(first), self.statement(first), self.statement(last or first), condition)

    # Functions

    def add_parameter(
        self,
        function: Place,
        name: str,
        callers: Mapping[Place, str],
        *,
        default: str | None = "None",
        annotation: str | None = None,
    ) -> None:
        """Add a last parameter, and pass it by keyword at each call in `callers`, which gives the value there.

        Leave the default unless `callers` are all there are. `annotation` is used if the signature has others.
        For a name that is free in the function, ask `fresh_name(wanted, function.body)`.
        """
        functions.add_parameter(self._draft(function), self.find(function, cst.FunctionDef), name, default, annotation)
        for call, value in callers.items():
            self.add_argument(call, value, name, surely_absent=True)

    def append_result(
        self, function: Place, value: str, callers: Mapping[Place, str], *, annotation: str | None = None
    ) -> None:
        """Return `value` too, and assign it at each call in `callers`, which gives the target there.

        `callers` must be all that use the result. A function with a return annotation needs `annotation`.
        """
        length = functions.append_to_return(
            self._draft(function), self.find(function, cst.FunctionDef), value, annotation
        )
        for call, target in callers.items():
            functions.append_to_unpacking(self._draft(call), self.find(call, cst.Call), target, length)

    def give_result(self, function: Place, value: str, *, annotation: str) -> None:
        """Return `value` from a function that returns nothing. `annotation` takes the place of `-> None`."""
        functions.give_result(self._draft(function), self.find(function, cst.FunctionDef), value, annotation)

    def declare(self, function: Place, name: str, kind: type[cst.Global | cst.Nonlocal]) -> None:
        """Let a function assign a variable from outside it."""
        functions.declare(self._draft(function), self.find(function, cst.FunctionDef), name, kind)

    def always_returns(self, function: Place) -> bool:
        """Whether it never runs off its end."""
        return functions.ends_in_return(self.find(function, cst.FunctionDef).body)

    def count_mentions(self, function: cst.FunctionDef, caller: Place) -> int | None:
        """How often its name stands in the project, outside imports. None if the project is too large to search."""
        view = self.view(function)
        paths = [view.source.path, self.view(caller).source.path]
        return count_mentions(self._workspace, function.name.value, paths)

    def _node(self, place: Place) -> cst.CSTNode:
        return self.find(place, cst.CSTNode)

    def _expression(self, place: Place) -> cst.BaseExpression:
        return self.find(place, cst.BaseExpression)

    def _draft(self, place: Place | Path) -> Draft:
        if isinstance(place, cst.CSTNode):
            for draft in self._drafts.values():
                if place in draft.view.parents or place is draft.view.module:
                    return draft
            raise TypeError("the node is not from a view of this editor; pass its Location")
        path = place.path if isinstance(place, Location) else place
        if path not in self._drafts:
            draft = self._drafts[path] = Draft(view_of(self._workspace, path), FormatSettings(self._workspace, path))
            self._imports[draft] = Imports(draft)
        return self._drafts[path]
