"""What a file's syntax tells of how it treats the keys of dicts."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from typing import NamedTuple

from resumelint.project.effects import Effect, Effects
from resumelint.project.key_roles import may_be_same

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Handover(NamedTuple):
    """A dict is an argument of a function or a method of this name."""

    name: str
    slot: int | str


class KeyUses:
    def __init__(self, tree: ast.AST, effects: Effects) -> None:
        self._effects = effects
        self._parent = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        self._texts = {
            node: node.value for node in self._parent if isinstance(node, ast.Constant) and isinstance(node.value, str)
        }

    def _spelling(self, key: str) -> list[ast.Constant]:
        return [node for node, text in self._texts.items() if may_be_same(key, text)]

    def writes(self, key: str) -> list[int]:
        """The rows at which an object's state is put under the key."""
        named = [node for node in self._parent if isinstance(node, ast.keyword) and node.arg == key]
        spelt: list[ast.Constant | ast.keyword] = [*self._spelling(key), *named]
        return [node.lineno for node in spelt if self._is_written(node)]

    def reads(self, key: str, beside: Collection[str]) -> list[int]:
        """The rows at which the key may be taken from a dict that also has the keys `beside`."""
        spelt = (node for node in self._spelling(key) if not self._is_written(node) and not self._is_asked(node))
        return [node.lineno for node in spelt if not self._is_of_other_dict(node, beside)]

    def _has(self, node: ast.AST, effect: Effect) -> bool:
        method = node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""
        return effect in self._effects.of_method.get(method, Effect.NONE)

    def _is_written(self, key: ast.AST) -> bool:
        parent = self._parent[key]
        match parent, self._parent.get(parent):
            case _ if isinstance(key, ast.keyword):
                value = key.value
            case ast.Dict(keys=keys, values=values), _ if key in keys:
                value = next(value for each, value in zip(keys, values, strict=True) if each is key)
            case ast.Subscript(ctx=ast.Store()), ast.Assign(value=value):
                pass
            case _:
                return False
        return any(self._has(each, Effect.CAPTURE) for each in ast.walk(value))

    def _is_asked(self, key: ast.AST) -> bool:
        test = self._parent[key]
        return isinstance(test, ast.Compare) and test.left is key and isinstance(test.ops[0], ast.In | ast.NotIn)

    def _taken_from(self, key: ast.AST) -> ast.expr | None:
        match self._parent[key]:
            case ast.Subscript(value=base):
                return base
            case ast.Call(func=ast.Attribute(value=base, attr="get" | "pop"), args=[first, *_]) if first is key:
                return base
        return None

    def _is_of_other_dict(self, key: ast.AST, beside: Collection[str]) -> bool:
        """Most keys that the file takes from the same dict are strangers, as in settings, and none is restored from."""
        if (base := self._taken_from(key)) is None:
            return False
        name = ast.dump(base)
        taken = [each for each in self._texts if (other := self._taken_from(each)) and ast.dump(other) == name]
        keys = {self._texts[each] for each in taken}
        is_restored = any(self._has(outer, Effect.RESTORE) for each in taken for outer in self._around(each))
        return not is_restored and len(keys.difference(beside)) > len(keys.intersection(beside))

    def _around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parent:
            yield (node := self._parent[node])

    def given(self, handed: Handover) -> list[list[str | Handover | None]]:
        """For each function of that name, what becomes of the argument at each use.

        That is the key which is taken, or the call that gets it next. None stands for anything else.
        """
        functions = (node for node in self._parent if isinstance(node, _Function) and node.name == handed.name)
        return [list(self._uses(each, handed.slot)) for each in functions]

    def _uses(self, function: _Function, slot: int | str) -> Iterator[str | Handover | None]:
        args = function.args
        is_static = any(ast.unparse(each) == "staticmethod" for each in function.decorator_list)
        is_bound = isinstance(self._parent[function], ast.ClassDef) and not is_static
        names = [each.arg for each in (*args.posonlyargs, *args.args)][is_bound:]
        named = [slot] if slot in (*names, *(each.arg for each in args.kwonlyargs)) else []
        parameter = names[slot : slot + 1] if isinstance(slot, int) else named
        rest = args.vararg if isinstance(slot, int) else args.kwarg
        for node in ast.walk(function):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                if node.id in parameter:
                    yield self._use(node)
                elif rest and node.id == rest.arg and not parameter:
                    yield None

    def _use(self, name: ast.Name) -> str | Handover | None:
        """An empty key, if it is only looked at."""
        parent = self._parent[name]
        match parent, self._parent[parent]:
            case ast.Subscript(slice=ast.Constant(value=str(key))), _:
                return key
            case ast.Attribute(attr="get" | "pop"), ast.Call(args=[ast.Constant(value=str(key)), *_]):
                return key
            case (ast.Compare() | ast.If() | ast.UnaryOp(), _) | (ast.BoolOp(), ast.If()):
                return ""
            case ast.Call(func=ast.Attribute(attr=callee) | ast.Name(id=callee), args=args), _ if name in args:
                is_plain = not any(isinstance(each, ast.Starred) for each in args)
                return Handover(callee, args.index(name)) if is_plain else None
        return None
