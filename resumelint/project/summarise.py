"""The one pass over a file's `ast` that makes its summaries. It does not recurse on expressions or on `elif`."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from resumelint.project.effects import Effect, Effects, combined
from resumelint.project.summary import Definition, FileSummary, Import, Summary, by_name, library_names
from resumelint.source.outline import DEFINITIONS, blocks, is_main_guard

_Defining = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_SETS = ("uses", "calls", "hints", "methods", "own_reads", "own_writes", "stored_keys", "words", "shared", "keeps_in")
_NO_EXPRESSIONS = frozenset(
    "ctx op ops conversion is_async type_comment arg name rest kwd_attrs str body orelse finalbody".split()  # noqa: SIM905
)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
_HINTED = Effect.TRAINER | Effect.POSITION
"""What an annotation tells. A parameter is not built where it is declared."""
_NO_NAMES = frozenset[str]()


@cache
def _expression_fields(kind: type[ast.AST]) -> tuple[str, ...]:
    if kind in (ast.IfExp, ast.Lambda):
        return kind._fields
    return () if kind is ast.MatchSingleton else tuple(name for name in kind._fields if name not in _NO_EXPRESSIONS)


class _Scope:
    """A summary in the making."""

    def __init__(self, receiver: str = "") -> None:
        self.receiver = receiver
        self.effects = Effect.NONE
        self.uses: set[str] = set()
        self.calls: set[str] = set()
        self.hints: set[str] = set()
        self.methods: set[str] = set()
        self.own_reads: set[str] = set()
        self.own_writes: set[str] = set()
        self.stored_keys: set[str] = set()
        self.words: set[str] = set()
        self.shared: set[str] = set()
        self.keeps_in: set[str] = set()
        self.params: set[str] = set()
        self.stores: list[str] = []
        self.increments: list[str] = []
        self.resets: list[str] = []
        self.assigned: list[str] = []
        self.outputs = self.yields = self.work = 0

    def absorb(self, inner: _Scope) -> None:
        for name in _SETS:
            getattr(self, name).update(getattr(inner, name))
        self.stores += inner.stores
        self.increments += inner.increments
        self.resets += inner.resets
        self.effects |= inner.effects

    def drop_locals(self) -> None:
        local = set(self.assigned) - self.shared
        self.uses = {name for name in self.uses if name.partition(".")[0] not in local}
        self.calls &= self.uses

    def read(self, *roots: ast.AST | None) -> list[str]:
        """Take in expressions, or a statement without its blocks. Returns the dotted names that they read."""
        names: list[str] = []
        pending: list[Any] = list(roots)
        for node in pending:
            kind: type = type(node)
            if kind is ast.Name:
                (names if type(node.ctx) is ast.Load else self.assigned).append(node.id)
            elif kind is ast.Constant:
                if type(node.value) is str and node.value.replace(":", ".").replace(".", "_").isidentifier():
                    self.words.add(node.value)
            elif kind is ast.Attribute:
                self._attribute(node, names, pending)
            elif kind is ast.Call:
                self._call(node)
                pending += (node.func, *node.args, *node.keywords)
            elif node is not None:
                if kind in (ast.Subscript, ast.Yield, ast.YieldFrom, ast.arg):
                    self._note(node)
                for name in _expression_fields(kind):
                    child = getattr(node, name)
                    pending += child if type(child) is list else (child,)
        self.uses.update(names)
        return names

    def _attribute(self, node: ast.Attribute, names: list[str], pending: list[Any]) -> None:
        if type(node.ctx) is not ast.Load:
            self.stores.append(node.attr)
            self.outputs += 1
            first, _, rest = dotted(node).partition(".")
            if first == self.receiver != "":
                self.own_writes.add(rest.partition(".")[0])
            pending.append(node.value)
        elif name := dotted(node):
            names.append(name)
            first, second, *_ = name.split(".", 2)
            if first == self.receiver:
                self.own_reads.add(second)
        else:
            pending.append(node.value)

    def _call(self, node: ast.Call) -> None:
        if type(node.func) is ast.Attribute:
            self.methods.add(node.func.attr)
        if name := dotted(node.func):
            self.calls.add(name)
        if name in ("vars", "getattr", "setattr") and node.args and dotted(node.args[0]) == self.receiver != "":
            key = node.args[1] if len(node.args) > 1 else None
            attribute = str(key.value) if isinstance(key, ast.Constant) else "__dict__" if key is None else "*"
            (self.own_writes if name == "setattr" else self.own_reads).add(attribute)

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, ast.arg):
            self.assigned.append(node.arg)
        elif not isinstance(node, ast.Subscript):
            self.yields += 2 if isinstance(node, ast.YieldFrom) else 1
            self.outputs += 1
        elif isinstance(node.ctx, ast.Store):
            self.outputs += 1
            if isinstance(node.slice, ast.Constant):
                self.stored_keys.add(str(node.slice.value))

    def note_reset(self, targets: Sequence[ast.expr], value: ast.expr | None) -> None:
        if type(value.operand if type(value) is ast.UnaryOp else value) is ast.Constant:
            self.resets += [each.attr for each in targets if type(each) is ast.Attribute]

    def hint(self, annotations: Iterable[ast.expr | None]) -> None:
        if given := [each for each in annotations if each]:
            hints = _Scope()
            self.hints.update(hints.read(*given), hints.words)


def dotted(node: ast.AST) -> str:
    """`a.b.c`, or nothing if the expression is more than that."""
    tail = ""
    while type(node) is ast.Attribute:
        tail, node = f".{node.attr}{tail}", node.value
    return node.id + tail if type(node) is ast.Name else ""


def summarise(tree: ast.Module, effects: Effects) -> FileSummary:
    return _Pass(effects).file(tree)


class _Pass:
    def __init__(self, effects: Effects) -> None:
        self._effects = effects
        self._imports: list[Import] = []
        self._bound: dict[str, list[Import]] = {}
        self._defined: dict[_Defining, _Scope] = {}
        self._of_name: dict[str, Effect] = {}
        self._made_by: dict[str, str] = {}

    def file(self, tree: ast.Module) -> FileSummary:
        on_import, on_start, whole = _Scope(), _Scope(), _Scope()
        named: dict[str, list[_Scope]] = {}
        top: list[_Defining] = []
        pending = tree.body[::-1]
        while pending:
            node = pending.pop()
            if isinstance(node, DEFINITIONS):
                top.append(node)
                named.setdefault(node.name, []).append(self._definition(node, ""))
            elif isinstance(node, ast.If) and is_main_guard(node):
                self._block(node.body, on_start)
                pending += node.orelse[::-1]
            elif isinstance(node, _ASSIGNMENTS):
                self._assignment(node, on_import, named)
            else:
                self._statement(node, on_import)
                pending += [each for block in blocks(node) for each in block][::-1]
        # `app()` runs what `@app.command()` registered.
        started = {name.partition(".")[0] for name in (*on_import.uses, *on_start.uses)}
        on_start.uses.update(node.name for node in top if not started.isdisjoint(_decorators(node)))
        for name in on_import.assigned:
            named.setdefault(name, [])
        parts = {on_import, on_start, *(scope for scopes in named.values() for scope in scopes)}
        for scope in parts:
            whole.absorb(scope)

        self._bound = by_name(imports := tuple(self._imports))
        done = {scope: self._finish(scope) for scope in {whole, *parts, *self._defined.values()}}
        defined = {node: done[scope] for node, scope in self._defined.items()}
        found = {node: _definition(node, defined) for node in defined}
        functions: dict[str, list[Definition]] = {}
        for node, definition in found.items():
            functions.setdefault(node.name, []).append(definition)
        summaries = {name: [done[scope] for scope in scopes] for name, scopes in named.items()}
        definitions = {node.name: found[node] for node in top}
        return FileSummary(
            done[whole], done[on_import], done[on_start], summaries, definitions, functions, imports, self._made_by
        )

    def _assignment(self, node: ast.stmt, on_import: _Scope, named: dict[str, list[_Scope]]) -> None:
        """One that calls nothing, such as `run = lib.train` or `TASKS["a"] = run`, matters only where it is used."""
        scope = _Scope()
        self._statement(node, scope)
        if scope.calls or scope.methods:
            on_import.absorb(scope)
            on_import.assigned += scope.assigned
            if isinstance(value := getattr(node, "value", None), ast.Call):
                self._made_by |= dict.fromkeys(scope.assigned, dotted(value.func))
            return
        changed = _Scope().read(*getattr(node, "targets", ()), getattr(node, "target", None))
        for name in {*scope.assigned, *(each.partition(".")[0] for each in changed)}:
            named.setdefault(name, []).append(scope)

    def _definition(self, node: _Defining, receiver: str) -> _Scope:
        scope = _Scope(receiver)
        if isinstance(node, ast.ClassDef):
            scope.receiver = ""
            self._block(node.body, scope)
            scope.calls.update(scope.read(*node.bases))
        else:
            args = node.args
            params = [*args.posonlyargs, *args.args, *args.kwonlyargs, *filter(None, (args.vararg, args.kwarg))]
            scope.assigned += [param.arg for param in params]
            scope.params = set(scope.assigned)
            scope.receiver = receiver or next(iter(scope.assigned), "")
            self._block(node.body, scope)
            scope.drop_locals()
            scope.read(*args.defaults, *args.kw_defaults)
            scope.hint(param.annotation for param in params)
        scope.read(*node.decorator_list)
        self._defined[node] = scope
        return scope

    def _block(self, body: Sequence[ast.stmt], scope: _Scope) -> None:
        """From the last statement to the first, so that an assignment is known to be needed or not."""
        needed: set[str] = set()
        pending = list(body)
        while pending:
            node = pending.pop()
            if isinstance(node, DEFINITIONS):
                scope.absorb(self._definition(node, scope.receiver))
                scope.assigned.append(node.name)
                continue
            assigned, outputs = len(scope.assigned), scope.outputs
            names = self._statement(node, scope)
            if scope.outputs > outputs or type(node) is ast.Return or not needed.isdisjoint(scope.assigned[assigned:]):
                scope.work += 1
                needed.update([name.partition(".")[0] for name in names])
            for block in blocks(node):
                pending += block

    def _statement(self, node: ast.stmt, scope: _Scope) -> list[str]:
        """Without its blocks. Returns the dotted names that it reads."""
        if isinstance(node, ast.Expr) and (isinstance(node.value, ast.Constant) or self._shows(node.value)):
            kept = scope.own_reads, scope.words
            scope.own_reads, scope.words = set(), set()
            scope.read(node.value)
            scope.own_reads, scope.words = kept
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            self._imports += _imports(node)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            scope.shared.update(node.names)
        elif isinstance(node, ast.AnnAssign):
            scope.hint([node.annotation])
            scope.note_reset([node.target], node.value)
            return scope.read(node.target, node.value) if node.value else []
        else:
            if type(node) is ast.Assign and getattr(node.value, "id", None) in scope.params:
                scope.keeps_in.update(_root(each) for each in node.targets if type(each) is ast.Subscript)
            elif type(node) is ast.Assign:
                scope.note_reset(node.targets, node.value)
            elif isinstance(node, (*_LOOPS, ast.Break)):
                scope.effects |= Effect.ADVANCE if isinstance(node, ast.Break) else Effect.LOOP
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Attribute):
                scope.increments.append(node.target.attr)
            return scope.read(node)
        return []

    def _shows(self, node: ast.expr) -> bool:
        if not isinstance(node, ast.Call):
            return False
        if isinstance(node.func, ast.Attribute):
            return self._effects.of_method.get(node.func.attr) is Effect.SHOW
        return self._effects.of_name(f"builtins.{dotted(node.func)}") is Effect.SHOW

    def _of_names(self, names: set[str]) -> list[Effect]:
        for name in names.difference(self._of_name):
            self._of_name[name] = self._effects.of_names(library_names(name, self._bound))
        return [self._of_name[name] for name in names]

    def _finish(self, scope: _Scope) -> Summary:
        of_method = self._effects.of_method
        effects = [
            scope.effects,
            *self._of_names(scope.uses),
            *(of_method[each] for each in scope.methods if each in of_method),
        ]
        effects += [each & _HINTED for each in self._of_names(scope.hints) if each is not Effect.NONE]
        scope.uses |= scope.hints
        sets: dict[str, Any] = {name: frozenset(getattr(scope, name)) or _NO_NAMES for name in _SETS if name != "hints"}
        sets |= {"stores": tuple(scope.stores), "increments": tuple(scope.increments), "resets": tuple(scope.resets)}
        return Summary(combined(effects), **sets, yields=scope.yields, work=scope.work)


def _definition(node: _Defining, summaries: dict[_Defining, Summary]) -> Definition:
    first, last = min(each.lineno for each in (node, *node.decorator_list)), node.end_lineno or node.lineno
    decorators = tuple((dotted(getattr(each, "func", each)), _texts(each)) for each in node.decorator_list)
    if not isinstance(node, ast.ClassDef):
        return Definition(first, last, summaries[node], None, {}, decorators)
    bases = tuple(dotted(each.value if isinstance(each, ast.Subscript) else each) for each in node.bases)
    members = {each.name: summaries[each] for each in node.body if isinstance(each, DEFINITIONS)}
    given = (each.value for each in (*node.keywords, *node.body) if isinstance(each, ast.keyword | ast.Assign))
    labels = tuple(each.value for each in given if isinstance(each, ast.Constant) and isinstance(each.value, str))
    return Definition(first, last, summaries[node], bases, members, decorators, labels)


def _texts(node: ast.AST) -> tuple[str, ...]:
    return tuple(each.value for each in ast.walk(node) if type(each) is ast.Constant and type(each.value) is str)


def _root(node: ast.AST) -> str:
    """The `a` of `a.b[c]`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return dotted(node)


def _decorators(node: _Defining) -> list[str]:
    """The first name of each."""
    return [dotted(getattr(each, "func", each)).partition(".")[0] for each in node.decorator_list]


def _imports(node: ast.Import | ast.ImportFrom) -> list[Import]:
    level, module = (node.level, node.module) if isinstance(node, ast.ImportFrom) else (0, None)
    head = module.split(".") if module else []
    return [Import(level, (*head, *each.name.split(".")), each.asname or each.name) for each in node.names]
