"""Finds a name for a library object, adds imports in the order of ruff's isort rule, and drops unused ones."""

import builtins
import re
from functools import partial
from itertools import groupby
from typing import NamedTuple

import libcst as cst
from libcst.helpers import get_full_name_for_node

from resumelint.edits.blocks import Chunk, Piece, is_docstring, kind_of
from resumelint.edits.draft import Draft
from resumelint.edits.errors import NoFixError
from resumelint.edits.names import numbered
from resumelint.edits.splices import Span
from resumelint.edits.style import strings_in
from resumelint.edits.view import Statement


class Import(NamedTuple):
    """`import module` if `name` is empty, else `from module import name`."""

    module: str
    name: str = ""
    alias: str = ""

    @property
    def binds(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    def spell(self, dotted: str) -> str | None:
        """How this import reaches `dotted`. Importing a package does not import the modules in it."""
        target = f"{self.module}.{self.name}" if self.name else self.module
        written = self.alias or self.name or self.module
        if written == target and f"{target}.".startswith(f"{dotted.rpartition('.')[0] or dotted}."):
            return dotted
        if target in (dotted, dotted.rpartition(".")[0]):
            return written + dotted[len(target) :]
        return None


def imports_in(statement: cst.CSTNode) -> list[tuple[cst.ImportAlias, Import]]:
    if isinstance(statement, cst.Import):
        return [(a, Import(a.evaluated_name, "", a.evaluated_alias or "")) for a in statement.names]
    if isinstance(statement, cst.ImportFrom) and not isinstance(statement.names, cst.ImportStar):
        return [(a, Import(_module(statement), a.evaluated_name, a.evaluated_alias or "")) for a in statement.names]
    return []


def _module(statement: cst.CSTNode) -> str:
    if isinstance(statement, cst.ImportFrom):
        return "." * len(statement.relative) + (get_full_name_for_node(statement.module or "") or "")
    return imports_in(statement)[0][1].module


def _natural(text: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text.lower())]


def _member_order(name: str) -> tuple[int, list[str], str]:
    """Constants, then classes, then functions."""
    return 0 if len(name) > 1 and name.isupper() else 1 if name[:1].isupper() else 2, _natural(name), name


class Imports:
    """The imports that one fix adds to one file, and those that it leaves unused."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._view = draft, draft.view
        self._added: dict[Import, list[Statement]] = {}

    def name_for(self, dotted: str, at: cst.CSTNode, alias: str | None) -> str:
        for known in (*self._visible(at), *self._added):
            spelled = known.spell(dotted)
            if spelled and (known not in self._added or not self._view.names.is_visible(known.binds, at)):
                return spelled
        module, _, name = dotted.rpartition(".")
        block = self._block_before(at)
        merges = any(isinstance(line, cst.ImportFrom) and _module(line) == module for line in block)
        new = Import(module, name) if module and (merges or "." in module) else Import(module or name)
        if module and not self._is_free(new.binds, at):
            new = Import(module, name)
        if (alias and not module) or not self._is_free(new.binds, at):
            top = dotted.partition(".")[0]
            wanted = alias or (top.title() + name if name[0].isupper() else f"{top}_{name}" if module else name)
            new = new._replace(alias=numbered(wanted, lambda each: not self._is_free(each, at)))
        self._draft.reserved.setdefault(new.binds, []).append(self._draft.view.module)
        self._added[new] = block
        return new.spell(dotted) or dotted

    def swap(self, node: cst.BaseExpression, dotted: str) -> bool:
        """Import the name `node` from elsewhere, if it is spelled like `dotted` and has no other use."""
        module, _, name = dotted.rpartition(".")
        uses = self._view.names.uses_of(name)
        bindings = [use.node for use in uses if use.binds]
        if not module or len(uses) != 2 or len(bindings) != 1 or all(use.node is not node for use in uses):
            return False
        statement = self._view.statement(bindings[0])
        if not isinstance(statement, cst.ImportFrom) or statement not in self._view.statements(self._view.module):
            return False
        self._drop(statement, name)
        self._added[Import(module, name)] = self._block_before(node)
        return True

    def finish(self) -> None:
        self._drop_unused()
        waiting: dict[tuple[Statement, bool], list[Import]] = {}
        for new, block in sorted(self._added.items(), key=lambda entry: self._order(entry[0])):
            if not self._merge(new, block):
                waiting.setdefault(self._place(new, block), []).append(new)
        for statement, bracket in self._draft.brackets.items():
            if isinstance(statement, cst.ImportFrom) and bracket.is_empty():
                self._draft.remove(statement)
        for (anchor, after), imports in waiting.items():
            self._draft.changes.beside(anchor, after).insert(0, partial(self._pieces, imports, anchor, after))

    def _is_free(self, name: str, at: cst.CSTNode) -> bool:
        """Whether a module-level `name` would be seen at `at`, and change the meaning of nothing."""
        names = self._view.names
        in_module = any(names.owner(use) is self._view.module for use in names.uses_of(name))
        return not (in_module or names.is_visible(name, at) or name in self._draft.reserved or hasattr(builtins, name))

    def _visible(self, at: cst.CSTNode) -> list[Import]:
        """The imports that have surely run before `at` and still hold there."""
        view = self._view
        found = []
        for node in (at, *view.ancestors(at)):
            if not isinstance(node, (cst.Module, cst.IndentedBlock)):
                continue
            for statement in view.statements(node):
                if statement in self._draft.changes.removed or view.span(statement).end > view.span(at).start:
                    continue
                for alias, known in imports_in(statement):
                    bindings = [view.statement(name) for name in view.names.bindings(known.binds, at)]
                    same = all(self._rebinds_alike(other, known) for other in bindings)
                    bracket = self._draft.brackets.get(statement)
                    if statement in bindings and same and not (bracket and bracket.drops(alias)):
                        found.append(known)
        return sorted(found, key=lambda known: (not known.name, -len(known.module)))

    @staticmethod
    def _rebinds_alike(statement: Statement, known: Import) -> bool:
        plain = not (known.name or known.alias)
        others = [other for _, other in imports_in(statement) if other.binds == known.binds]
        return bool(others) and all(other == known or (plain and not (other.name or other.alias)) for other in others)

    def _block_before(self, at: cst.CSTNode) -> list[Statement]:
        """The longest run of top-level imports above `at`; a script may set something up between two runs."""
        view = self._view
        above = [s for s in view.statements(view.module) if view.span(s).end <= view.span(at).start]
        runs = groupby(above, lambda statement: (kind_of(statement), view.location(statement).cell))
        return max((list(run) for (kind, _), run in runs if kind == "import"), key=len, default=[])

    def _order(self, new: Import) -> tuple[int, bool, list[str], tuple[int, list[str], str], str]:
        mixed = self._draft.settings.isort("force-sort-within-sections", bool)
        member = _member_order(new.name) if new.name else (-1, [], "")
        section = self._draft.settings.section(new.module)
        return section, bool(new.name) and not mixed, _natural(new.module), member, new.alias

    def _first(self, statement: Statement) -> Import:
        imports = imports_in(statement)
        return imports[0][1] if imports else Import(_module(statement), "*")

    def _merge(self, new: Import, block: list[Statement]) -> bool:
        settings = self._draft.settings
        combines = settings.isort("combine-as-imports", bool)
        if not new.name or settings.isort("force-single-line", bool) or (new.alias and not combines):
            return False
        for statement in block:
            members = [known for _, known in imports_in(statement)]
            if not isinstance(statement, cst.ImportFrom) or statement in self._draft.changes.removed:
                continue
            if _module(statement) == new.module and any(combines or not member.alias for member in members):
                place = sum(_member_order(member.name) < _member_order(new.name) for member in members)
                self._draft.bracket(statement).add(place, _member(new))
                return True
        return False

    def _place(self, new: Import, block: list[Statement]) -> tuple[Statement, bool]:
        """The statement next to which `new` goes, and whether it goes after it."""
        if not block:
            statements = self._view.statements(self._view.module)
            if not statements:
                raise NoFixError("the file is empty")
            return statements[0], is_docstring(statements[0])
        order = self._order(new)
        sections = {statement: self._draft.settings.section(_module(statement)) for statement in block}
        peers = [statement for statement in block if sections[statement] == order[0]]
        if peers:
            earlier = [peer for peer in peers if self._order(self._first(peer)) < order]
        else:
            earlier = [statement for statement in block if sections[statement] < order[0]]
        return (earlier[-1], True) if earlier else ((peers or block)[0], False)

    def _pieces(self, imports: list[Import], anchor: Statement, after: bool) -> list[Piece]:
        section = self._draft.settings.section
        beside = section(_module(anchor)) if kind_of(anchor) == "import" else None
        pieces: list[Piece] = []
        last = beside if after else None
        joins = not self._draft.settings.isort("force-single-line", bool)
        for _, group in groupby(imports, lambda i: (i.module, i if i.alias or not (i.name and joins) else None)):
            members = list(group)
            first = members[0]
            names = ", ".join(map(_member, members))
            code = f"from {first.module} import {names}" if first.name else f"import {names}"
            pieces += [[""] if last not in (None, section(first.module)) else []]
            pieces += [Chunk(self._draft.new_code(code, anchor).rows, "import", "import")]
            last = section(first.module)
        return [*pieces, [""] if not after and beside not in (None, last) else []]

    def _drop_unused(self) -> None:
        view = self._view
        if view.source.path.name == "__init__.py":
            return
        splices = self._draft.splices()
        gone = [splice.span for splice in splices]
        old_words = set(re.findall(r"\w+", " ".join(map(view.slice, gone))))
        new_words = set(re.findall(r"(?<![\w.])\w+", " ".join(splice.text for splice in splices)))
        for statement in view.statements(view.module):
            for _, known in imports_in(statement):
                if known.binds in old_words - new_words and self._is_unused(statement, known, gone):
                    self._drop(statement, known.binds)

    def _is_unused(self, statement: Statement, known: Import, gone: list[Span]) -> bool:
        view = self._view
        reads = [view.span(use.node) for use in view.names.uses_of(known.binds) if use.reads]
        if not reads or not all(any(span.covers(read) for span in gone) for read in reads):
            return False
        # `__all__`, a quoted annotation or a `noqa` can show a use that the code does not.
        quoted = re.compile(rf"""["']([\w.|, ]*[\[|] ?)*{known.binds}([\[\].,| ][\w.|,\[\] ]*)?["']""")
        rows = view.rows.lines[view.rows.at(view.span(statement).start) : view.rows.at(view.span(statement).end) + 1]
        return "noqa" not in "".join(rows) and not any(quoted.fullmatch(text) for text in strings_in(view.text))

    def _drop(self, statement: Statement, name: str) -> None:
        imports = [known for _, known in imports_in(statement)]
        if statement in self._draft.changes.removed:
            return
        if isinstance(statement, cst.ImportFrom):
            self._draft.bracket(statement).removed.update(i for i, known in enumerate(imports) if known.binds == name)
        elif len(imports) == 1:
            self._draft.remove(statement)


def _member(new: Import) -> str:
    return (new.name or new.module) + (f" as {new.alias}" if new.alias else "")
