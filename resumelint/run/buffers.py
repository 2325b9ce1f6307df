"""Modules that training changes without an optimizer: a memory bank, a queue of negatives, a running statistic."""

import ast
from collections.abc import Iterator

from resumelint.project.graph import spread
from resumelint.run.run import Run
from resumelint.run.states import State, sources
from resumelint.trace.events import Kind
from resumelint.trace.values import Function, Object, Value


def changes_in_place(run: Run, module: State) -> bool:
    """The loop writes into its tensors, or calls it for the loss and its `forward` writes into a buffer."""
    if isinstance(module.value, Object) and module.value.copy_of:
        return False  # an average is judged as one, and any other copy may be one of several that stand for it
    if any(module.value in sources(event.subject or Value()) for event in run.events(Kind.MUTATE)):
        return True
    is_own = isinstance(module.value, Object) and module.defines("forward") and module.defines("__init__")
    if not is_own or module.value not in run.loss_parts:
        return False
    buffers = {name for method in _reached_from(module, "__init__") for name in _buffers(method)}
    methods = _reached_from(module, "forward") if buffers else []
    # One that asks for its mode may be frozen, and then change nothing.
    is_modal = any("training" in method.summary.own_reads for method in methods)
    return not is_modal and any(name in buffers for method in methods for name in _written(method))


def _reached_from(module: State, name: str) -> list[Function]:
    def called(caller: str) -> list[str]:
        method = module.method(caller)
        return sorted(method.summary.own_reads & method.summary.methods) if method else []

    return [method for each in spread([name], called) if (method := module.method(each))]


def _nodes(method: Function) -> Iterator[ast.AST]:
    file = method.closure.file
    classes = (each for each in ast.walk(file.tree()) if isinstance(each, ast.ClassDef))
    for cls in (each for each in classes if method.owner and each.name == method.owner.node.name.value):
        for member in cls.body:
            if isinstance(member, ast.FunctionDef) and member.name == method.name:
                yield from ast.walk(member)


def _buffers(method: Function) -> Iterator[object]:
    """Those that it registers as part of the module's state."""
    for node in _nodes(method) if "register_buffer" in method.summary.methods else ():
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "register_buffer":
            is_kept = len(node.args) == 2 and not node.keywords
            yield from [node.args[0].value] if is_kept and isinstance(node.args[0], ast.Constant) else []


def _written(method: Function) -> Iterator[str]:
    """The attributes that it changes in place: `self.bank[rows] = ...`, `self.seen += n`, `self.bank.copy_(...)`."""
    for node in _nodes(method):
        if isinstance(node, ast.AugAssign):
            yield _own_attribute(node.target)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            yield _own_attribute(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            is_in_place = node.func.attr.endswith("_") and not node.func.attr.startswith(("_", "requires_grad"))
            yield _own_attribute(node.func.value) if is_in_place else ""


def _own_attribute(node: ast.expr) -> str:
    """The `bank` of `self.bank.data[rows]`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            return node.attr
        node = node.value
    return ""
