"""A function that goes to unseen code is not walked. That code may call it, and so save or restore through it."""

from collections.abc import Iterator

import libcst as cst

from resumelint.source.nodes import find_all
from resumelint.trace.events import Frame
from resumelint.trace.values import Function, Module, Term, Value, constant

_STATE_METHODS = frozenset({"state_dict", "load_state_dict"})


def words_in(function: Function) -> set[str]:
    """The texts in it, its methods, and the names that it takes from outside."""
    if isinstance(function.node, cst.Lambda):
        names, texts = find_all(function.node.body, cst.Name), find_all(function.node.body, cst.SimpleString)
        return {*(name.value for name in names), *(text.value.strip("'\"") for text in texts)}
    summary = function.summary
    return {*summary.words, *summary.methods, *(part for name in summary.uses for part in name.split("."))}


def reached_by(callback: Value) -> list[Value]:
    """The objects whose state it may take or put back: that of a bound method, or those that a function names."""
    if isinstance(callback, Term) and callback.op == "attr":
        return [callback.args[0]] if constant(callback.args[1]) in _STATE_METHODS else []
    if not isinstance(callback, Function) or _STATE_METHODS.isdisjoint(words := words_in(callback)):
        return []
    cells = (frame.cells[name] for frame in _scopes(callback.closure) for name in sorted(words & frame.cells.keys()))
    held = [value for cell in cells for _, value in cell.options]
    return [part for value in held for part in _named_parts(value, words) or [value] if part.tracked]


def held_in(module: Value, frame: Frame) -> list[Value]:
    """The state among the `globals()` that code in this frame hands over."""
    if not isinstance(module, Module) or module.name:
        return []
    *_, outermost = _scopes(frame)
    return [value for cell in outermost.cells.values() for _, value in cell.options if value.tracked]


def _named_parts(holder: Value, words: set[str]) -> list[Value]:
    """`self.scheduler` gives access to that attribute alone."""
    cells = (cell for name, cell in (holder.attrs or {}).items() if name in words and not holder.has_role)
    return [value for cell in cells for _, value in cell.options]


def _scopes(frame: Frame | None) -> Iterator[Frame]:
    while frame:
        yield frame
        frame = frame.outer
