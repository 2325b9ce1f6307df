"""Which attributes a file's source assigns, or names by a text, whether a walk came there or not."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from resumelint.source.syntax import ParsedFile

Scopes = tuple[ast.AST, ...]
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_BY_TEXT = ("hasattr", "getattr", "setattr", "__setattr__", "add_module", "register_")


class AttributeUses:
    def __init__(self, tree: ast.Module) -> None:
        self.stores = defaultdict[str, list[tuple[int, str]]](list)
        """The row of each assignment, and the class whose method makes it on its own object, if one does."""
        self.asked_for = set[str]()
        """Those that are tested for, or set, by a text."""
        self.open_classes = set[str]()
        """Those that may set an attribute whose name is computed."""
        for node, scopes in with_scopes(tree):
            if isinstance(node, ast.Attribute | ast.Call):
                self.asked_for.update(_asked_for(node))
                if sets_any(node):
                    self.open_classes.update(each.name for each in scopes if isinstance(each, ast.ClassDef))
                if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
                    self.stores[node.attr].append((node.lineno, class_of_self(node, scopes)))


_known: WeakKeyDictionary[ParsedFile, AttributeUses] = WeakKeyDictionary()


def attribute_uses(file: ParsedFile) -> AttributeUses:
    if file not in _known:
        _known[file] = AttributeUses(file.tree())
    return _known[file]


def with_scopes(tree: ast.Module) -> Iterator[tuple[ast.AST, Scopes]]:
    """Each node, with the functions and classes round it."""
    stack: list[tuple[ast.AST, Scopes]] = [(tree, ())]
    while stack:
        node, scopes = stack.pop()
        yield node, scopes
        inner = (*scopes, node) if isinstance(node, _SCOPES) else scopes
        stack += [(child, inner) for child in ast.iter_child_nodes(node)]


def class_of_self(node: ast.AST, scopes: Scopes) -> str:
    """The class, if the node is in one of its methods and is about that method's first parameter."""
    cls, method = (None, None, *scopes)[-2:]
    if not isinstance(cls, ast.ClassDef) or not isinstance(method, ast.FunctionDef):
        return ""
    target = next(iter(node.args), None) if isinstance(node, ast.Call) else getattr(node, "value", None)
    is_self = isinstance(target, ast.Name) and [target.id] == [each.arg for each in method.args.args[:1]]
    return cls.name if is_self else ""


def callee(node: ast.AST) -> str:
    func = node.func if isinstance(node, ast.Call) else None
    return func.attr if isinstance(func, ast.Attribute) else func.id if isinstance(func, ast.Name) else ""


def texts(nodes: Iterable[ast.AST]) -> list[str]:
    return [each.value for each in nodes if isinstance(each, ast.Constant) and isinstance(each.value, str)]


def _asked_for(node: ast.AST) -> list[str]:
    return texts(node.args[:2]) if isinstance(node, ast.Call) and callee(node).startswith(_BY_TEXT) else []


def sets_any(node: ast.AST) -> bool:
    """It may set an attribute whose name is computed."""
    if isinstance(node, ast.Attribute):
        return node.attr in ("__dict__", "_modules", "_buffers", "_parameters")
    return callee(node) == "vars" or (callee(node).startswith(_BY_TEXT[2:]) and not _asked_for(node))
