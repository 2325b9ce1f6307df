"""Modules that training changes without an optimizer: a memory bank, a queue of negatives, a running statistic."""

from collections.abc import Iterator

import libcst as cst

from resumelint.project.graph import spread
from resumelint.run.run import Run
from resumelint.run.states import State, sources
from resumelint.source.nodes import nodes_under
from resumelint.trace.events import Kind
from resumelint.trace.values import Function, Object, Value


def changes_in_place(run: Run, module: State) -> bool:
    """The loop writes into its tensors, or calls it for the loss and its `forward` writes into a buffer."""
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


def _nodes(method: Function) -> Iterator[cst.CSTNode]:
    body = method.piece.body(method.node)[1] if isinstance(method.node, cst.FunctionDef) else ()
    return (node for statement in body for node in nodes_under(statement))


def _buffers(method: Function) -> Iterator[object]:
    """Those that it registers as part of the module's state."""
    for node in _nodes(method) if "register_buffer" in method.summary.methods else ():
        match node:
            case cst.Call(
                func=cst.Attribute(attr=cst.Name("register_buffer")),
                args=[cst.Arg(value=cst.SimpleString() as name), cst.Arg(keyword=None)],
            ):
                yield name.evaluated_value


def _written(method: Function) -> Iterator[str]:
    """The attributes that it changes in place: `self.bank[rows] = ...`, `self.seen += n`, `self.bank.copy_(...)`."""
    for node in _nodes(method):
        match node:
            case cst.AugAssign(target=target) | cst.AssignTarget(target=cst.Subscript() as target):
                yield _own_attribute(target)
            case cst.AssignTarget(target=cst.Tuple(elements=elements)):
                yield from (_own_attribute(each.value) for each in elements if isinstance(each.value, cst.Subscript))
            case cst.Call(func=cst.Attribute(value=owner, attr=cst.Name(name))):
                if name.endswith("_") and not name.startswith(("_", "requires_grad")):
                    yield _own_attribute(owner)


def _own_attribute(node: cst.BaseExpression) -> str:
    """The `bank` of `self.bank.data[rows]`."""
    while isinstance(node, cst.Subscript | cst.Attribute):
        if isinstance(node, cst.Attribute) and isinstance(node.value, cst.Name):
            return node.attr.value
        node = node.value
    return ""
