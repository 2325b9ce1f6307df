"""Evaluates expressions."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from resumelint.interpreter import (
    assignments,
    calls,
    containers,
    iteration,
    mentions,
    names,
    objects,
    trees,
    variables,
    versions,
)
from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Frame, Kind
from resumelint.trace.truth import contains, truth
from resumelint.trace.values import (
    Arguments,
    Const,
    DictValue,
    External,
    Function,
    ListValue,
    Object,
    Suspended,
    Value,
    View,
    constant,
    is_term,
)

_KEYWORDS = {"None": None, "True": True, "False": False}
_SYMBOLS = {"Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "FloorDivide": "//", "Modulo": "%"}
_MINUS = cst.Subtract()
_FOLD: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_PERCENT_FIELD = re.compile(r"%([-+ #0-9.]*)[a-zA-Z]")
_BRACE_FIELD = re.compile(r"\{(\w*)[^:}]*:?([^}]*)\}")
MAX_DIGITS = 40
MAX_TEXT = 1000
MAX_NUMBER = 1e30


def evaluate(vm: Machine, node: cst.CSTNode) -> Value:
    handler = _HANDLERS.get(type(node))
    return handler(vm, node) if handler else Value()


def _name(vm: Machine, node: cst.Name) -> Value:
    if node.value in _KEYWORDS:
        return vm.const(_KEYWORDS[node.value])
    value = names.lookup(vm, node.value)
    mentions.variable(vm, node)
    return value


def _attribute(vm: Machine, node: cst.Attribute) -> Value:
    base = mentions.attribute(vm, node, evaluate(vm, node.value))
    found = objects.get_attribute(vm, base, node.attr.value)
    if type(found) is Const and trees.is_count(base, node.attr.value):
        vm.emit(Kind.NOTE, name="new-count").place = vm.place.at(node)
    return found


def _number(vm: Machine, node: cst.Integer | cst.Float) -> Value:
    try:
        return (
            Value()
            if len(node.value) > MAX_DIGITS
            else vm.const(int(node.value, 0) if isinstance(node, cst.Integer) else float(node.value))
        )
    except ValueError:
        return Value()


def concat(vm: Machine, parts: Sequence[Value]) -> Value:
    texts = [part.value for part in parts if isinstance(part, Const) and type(part.value) in (str, int)]
    if len(texts) == len(parts) and sum(len(str(text)) for text in texts) <= MAX_TEXT:
        return vm.const("".join(map(str, texts)))
    return vm.term("concat", *parts)


def _formatted(vm: Machine, value: Value, spec: str) -> Value:
    return vm.term("format", value, vm.const(spec)) if spec.strip("ds") else value


def _f_string(vm: Machine, node: cst.FormattedString) -> Value:
    parts: list[Value] = []
    for part in node.parts:
        if isinstance(part, cst.FormattedStringText):
            parts.append(vm.const(part.value))
        elif isinstance(part, cst.FormattedStringExpression):
            spec = "".join(getattr(piece, "value", "0") for piece in part.format_spec or ())
            parts.append(_formatted(vm, evaluate(vm, part.expression), spec))
    return concat(vm, parts)


def fill(vm: Machine, template: str, values: Sequence[Value], named: dict[str, Value] | None = None) -> Value:
    """`template % values`, or `template.format(*values, **named)` where `named` is given."""
    parts: list[Value] = []
    end = 0
    for number, field in enumerate((_PERCENT_FIELD if named is None else _BRACE_FIELD).finditer(template)):
        name = "" if named is None else field[1]
        index = int(name) if name.isdecimal() else number
        value = (named or {}).get(name) or (values[index] if index < len(values) else Value())
        parts += [vm.const(template[end : field.start()]), _formatted(vm, value, field[field.re.groups])]
        end = field.end()
    return concat(vm, [*parts, vm.const(template[end:])])


def binary(vm: Machine, operator_node: cst.CSTNode, left: Value, right: Value) -> Value:
    name = type(operator_node).__name__.removesuffix("Assign")
    symbol = _SYMBOLS.get(name, name)
    left, right = variables.read(vm, left), variables.read(vm, right)
    a, b = constant(left), constant(right)
    if symbol == "%" and isinstance(a, str):
        return fill(vm, a, [item for _, item in right.items] if isinstance(right, ListValue) else [right])
    if symbol == "+" and (isinstance(a, str) or isinstance(b, str) or is_term(left, "concat")):
        return concat(vm, [left, right])
    if symbol == "+" and isinstance(left, ListValue) and isinstance(right, ListValue):
        return containers.new_list(vm, [*left.items, *right.items], left.exact and right.exact)
    if symbol == "BitOr" and (isinstance(left, DictValue) or isinstance(right, DictValue)):
        return containers.merged(vm, left, right)
    if symbol in _FOLD and isinstance(left, Const) and isinstance(right, Const):
        numbers = isinstance(a, int | float) and isinstance(b, int | float) and max(abs(a), abs(b)) < MAX_NUMBER
        if numbers and (b or symbol in "+-*"):
            return vm.const(_FOLD[symbol](a, b))
    return vm.term(symbol, left, right)


def _binary(vm: Machine, node: cst.BinaryOperation) -> Value:
    result = binary(vm, node.operator, evaluate(vm, node.left), evaluate(vm, node.right))
    if result.tracked and is_term(result, "//", "%"):
        vm.record.places.setdefault(result, vm.place.at(node))
    return result


def _unary(vm: Machine, node: cst.UnaryOperation) -> Value:
    value = evaluate(vm, node.expression)
    if isinstance(node.operator, cst.Not):
        return vm.const(not value.value) if isinstance(value, Const) else vm.term("not", value)
    if not isinstance(node.operator, cst.Minus):
        return value
    if isinstance(value, Const) and isinstance(value.value, int | float):
        return vm.const(-value.value)
    return binary(vm, _MINUS, vm.const(0), value)


def _either(vm: Machine, test: Value, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
    holds, outer, options = truth(vm, test), vm.guard, []
    for condition, branch in ((holds, yes), (vm.logic.negate(holds), no)):
        vm.guard = vm.logic.both(outer, condition)
        if vm.guard:
            options.append((condition, branch()))
    vm.guard = outer
    return vm.choice(options)


def _boolean(vm: Machine, node: cst.BooleanOperation) -> Value:
    left = evaluate(vm, node.left)
    if isinstance(node.operator, cst.And):
        return _either(vm, left, lambda: evaluate(vm, node.right), lambda: left)
    return _either(vm, left, lambda: left, lambda: evaluate(vm, node.right))


def _conditional(vm: Machine, node: cst.IfExp) -> Value:
    return _either(vm, evaluate(vm, node.test), lambda: evaluate(vm, node.body), lambda: evaluate(vm, node.orelse))


def compare(vm: Machine, name: str, left: Value, right: Value) -> Value:
    """Every comparison is `<`, `==` or `in`, or the negation of one. `name` is that of libcst's operator."""
    if name not in ("Is", "IsNot"):
        left, right = variables.read(vm, left), variables.read(vm, right)
    if name in ("GreaterThan", "LessThanEqual"):
        left, right = right, left
    if name.startswith(("Less", "Greater")):
        result = versions.less(vm, left, right) or vm.term("<", left, right)
    else:
        result = contains(vm, right, left) if name in ("In", "NotIn") else vm.term("==", left, right)
    return vm.term("not", result) if "Not" in name or name.endswith("ThanEqual") else result


def _comparison(vm: Machine, node: cst.Comparison) -> Value:
    left = evaluate(vm, node.left)
    results: list[Value] = []
    for step in node.comparisons:
        right = evaluate(vm, step.comparator)
        results.append(compare(vm, type(step.operator).__name__, left, right))
        left = right
    if len(results) == 2:
        return _either(vm, results[0], lambda: results[1], lambda: results[0])
    return results[0] if len(results) == 1 else vm.term("any", *results)


def subscript_key(vm: Machine, node: cst.Subscript) -> Value:
    keys: list[Value] = []
    for element in node.slice:
        index = element.slice
        if isinstance(index, cst.Slice):
            bounds = [evaluate(vm, bound) if bound else vm.none for bound in (index.lower, index.upper, index.step)]
            keys.append(vm.term("slice", *bounds))
        else:
            keys.append(evaluate(vm, index.value) if isinstance(index, cst.Index) else Value())
    return keys[0] if len(keys) == 1 else vm.term("any", *keys)


def _subscript(vm: Machine, node: cst.Subscript) -> Value:
    base, key = evaluate(vm, node.value), subscript_key(vm, node)
    vm.place = vm.place.at(node)
    if type(base) is External and (known := versions.first_item(vm, base, key)):
        return known
    return containers.get_item(vm, base, key)


def _sequence(vm: Machine, node: cst.List | cst.Tuple | cst.Set) -> Value:
    result = containers.new_list(vm, [])
    for element in node.elements:
        value = evaluate(vm, element.value)
        if isinstance(element, cst.StarredElement):
            containers.extend(vm, result, value)
        else:
            containers.append(vm, result, value)
    return result


def _dict(vm: Machine, node: cst.Dict) -> Value:
    result = DictValue(vm.place.at(node))
    for element in node.elements:
        key = evaluate(vm, element.key) if isinstance(element, cst.DictElement) else None
        value = evaluate(vm, element.value)
        vm.place = vm.place.at(element.value)
        if key:
            containers.set_item(vm, result, key, value)
        else:
            containers.update(vm, result, value)
    return result


def _comprehension(
    vm: Machine, node: cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp, first: Value | None = None
) -> Value:
    mapping, items = DictValue(vm.place.at(node)), containers.new_list(vm, [])

    def produce() -> None:
        if isinstance(node, cst.DictComp):
            containers.set_item(vm, mapping, evaluate(vm, node.key), evaluate(vm, node.value))
        else:
            containers.append(vm, items, evaluate(vm, node.elt))

    def clause(part: cst.CompFor) -> None:
        def body(item: Value) -> None:
            assignments.assign(vm, part.target, item)
            outer = vm.guard
            for test in part.ifs:
                vm.guard = vm.logic.both(vm.guard, truth(vm, evaluate(vm, test.test)))
            if vm.guard:
                clause(part.inner_for_in) if part.inner_for_in else produce()
            vm.guard = outer

        source = first if first and part is node.for_in else evaluate(vm, part.iter)
        iteration.run_over(vm, source, vm.place.at(part), body)

    # Its variables are its own, but it is no call: places inside it stay in the frame round it.
    outer = vm.frame
    vm.frame = Frame(outer.file, outer, outer.function, outer.caller, receiver=outer.receiver)
    clause(node.for_in)
    vm.frame = outer
    return mapping if isinstance(node, cst.DictComp) else items


def _generator_expression(vm: Machine, node: cst.GeneratorExp) -> Value:
    """Over a loader or its epochs it is lazy, but calls `iter` at once. Otherwise it may as well be a list."""
    source = evaluate(vm, node.for_in.iter)
    model = source.model if isinstance(source, Object) else None
    is_loader = model is not None and model.role == "loader"
    over_epochs = isinstance(source, View) and source.kind == "range" and node.for_in.inner_for_in is not None
    if not is_loader and not over_epochs:
        return _comprehension(vm, node, source)
    place, opened = vm.place, iteration.iterator(vm, source) if is_loader else source

    def resume() -> Value:
        outer = vm.frame, vm.place
        vm.frame, vm.place = place.frame, place
        items = _comprehension(vm, node, opened)
        vm.frame, vm.place = outer
        return vm.term("any", *items.parts())

    return Suspended(resume, Arguments([source]), vm.loops)


def _named(vm: Machine, node: cst.NamedExpr) -> Value:
    value = evaluate(vm, node.value)
    assignments.assign(vm, node.target, value)
    return value


def _yield(vm: Machine, node: cst.Yield) -> Value:
    if isinstance(node.value, cst.From):
        source = evaluate(vm, node.value.item)
        iteration.run_over(vm, source, vm.place.at(node), vm.frame.yields.append)
    else:
        (vm.frame.consumer or vm.frame.yields.append)(evaluate(vm, node.value) if node.value else vm.none)
    return vm.none


_HANDLERS: dict[type, Callable[[Machine, Any], Value]] = {
    cst.Name: _name,
    cst.Attribute: _attribute,
    cst.Call: lambda vm, node: calls.call_node(vm, node),
    cst.Subscript: _subscript,
    cst.Integer: _number,
    cst.Float: _number,
    cst.SimpleString: lambda vm, node: vm.const(node.raw_value),
    cst.ConcatenatedString: lambda vm, node: concat(vm, [evaluate(vm, node.left), evaluate(vm, node.right)]),
    cst.FormattedString: _f_string,
    cst.BinaryOperation: _binary,
    cst.UnaryOperation: _unary,
    cst.BooleanOperation: _boolean,
    cst.IfExp: _conditional,
    cst.Comparison: _comparison,
    cst.Dict: _dict,
    cst.NamedExpr: _named,
    cst.Yield: _yield,
    cst.Await: lambda vm, node: evaluate(vm, node.expression),
    cst.Lambda: lambda vm, node: Function(node, vm.place.piece, vm.frame),
    **dict.fromkeys((cst.List, cst.Tuple, cst.Set), _sequence),
    **dict.fromkeys((cst.ListComp, cst.SetComp, cst.DictComp), _comprehension),
    cst.GeneratorExp: _generator_expression,
}
