"""Questions about an expression's shape that decide whether the formatter puts parentheses round it."""

from __future__ import annotations

from typing import Literal

import libcst as cst

CHAINS = (cst.Call, cst.Attribute, cst.Subscript)
OPERATIONS = (cst.BinaryOperation, cst.BooleanOperation, cst.Comparison)
COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
COLLECTIONS = (cst.List, cst.Set, cst.Dict, cst.Tuple)

_ATTRIBUTE, _INVERSION, _COMPARISON, _BOOLEAN, _CONDITIONAL = 1, 3, 10, 11, 12
_LOOSENESS: dict[type[cst.CSTNode], int] = {
    cst.Power: 2,
    **dict.fromkeys((cst.Multiply, cst.Divide, cst.FloorDivide, cst.Modulo, cst.MatrixMultiply), 4),
    **dict.fromkeys((cst.Add, cst.Subtract), 5),
    **dict.fromkeys((cst.LeftShift, cst.RightShift), 6),
    cst.BitAnd: 7,
    cst.BitXor: 8,
    cst.BitOr: 9,
    cst.And: _BOOLEAN,
    cst.Or: _BOOLEAN,
}


def link_before(node: cst.Call | cst.Attribute | cst.Subscript) -> cst.BaseExpression:
    return node.func if isinstance(node, cst.Call) else node.value


def is_fluent(node: cst.BaseExpression) -> bool:
    """Whether this is a chain like `a().b().c()`, which breaks before its dots."""
    dots = 0
    while isinstance(node, CHAINS):
        inner = link_before(node)
        if isinstance(node, cst.Attribute) and (inner.lpar or isinstance(inner, (cst.Call, cst.Subscript))):
            dots += 1
        if inner.lpar:
            break
        node = inner
    return dots >= 2


def is_atom(node: cst.BaseExpression) -> bool:
    return isinstance(node, (cst.Name, cst.BaseNumber, cst.SimpleString, cst.FormattedString))


def operands(node: cst.BaseExpression) -> list[tuple[cst.CSTNode | None, cst.BaseExpression]]:
    """The operands of a run of equally loose operators, each with the operator before it."""
    if isinstance(node, cst.Comparison):
        return [(None, node.left), *((target.operator, target.comparator) for target in node.comparisons)]
    assert isinstance(node, (cst.BinaryOperation, cst.BooleanOperation))
    left = node.left
    if (
        isinstance(left, (cst.BinaryOperation, cst.BooleanOperation))
        and not left.lpar
        and _LOOSENESS[type(left.operator)] == _LOOSENESS[type(node.operator)]
    ):
        return [*operands(left), (node.operator, node.right)]
    return [(None, left), (node.operator, node.right)]


def parentheses(node: cst.BaseExpression) -> Literal["never", "when broken", "last resort"]:
    """When a value or condition that is too long gets parentheses."""
    if isinstance(node, COLLECTIONS + COMPREHENSIONS):
        return "never"
    if isinstance(node, (*OPERATIONS, cst.IfExp, cst.Lambda, cst.ConcatenatedString, cst.NamedExpr)) or is_fluent(node):
        return "when broken"
    if isinstance(node, (*CHAINS, cst.UnaryOperation, cst.Await)):
        inner = link_before(node) if isinstance(node, CHAINS) else node.expression
        return "never" if inner.lpar else parentheses(inner)
    return "last resort"


def breaks_at_own_bracket(node: cst.BaseExpression) -> bool:
    """Whether to break a bracket at either end of the expression, rather than put parentheses round it."""
    outline = _Outline()
    outline.enter(node)
    loosest = max(outline.operators, default=0)
    if not outline.has_bracket or outline.operators.count(loosest) > 1:
        return False
    return loosest == _ATTRIBUTE or any(_is_filled_bracket(end) for end in (outline.ends[0], outline.ends[-1]))


def _is_filled_bracket(node: cst.BaseExpression | None) -> bool:
    if node is None or isinstance(node, cst.Subscript):
        return False
    if isinstance(node, COLLECTIONS):
        return bool(node.elements)
    return bool(node.lpar or isinstance(node, COMPREHENSIONS) or (isinstance(node, cst.Call) and node.args))


class _Outline:
    """What stands outside all brackets: the operators, and the operands in order (None for a leading keyword)."""

    def __init__(self) -> None:
        self.operators: list[int] = []
        self.ends: list[cst.BaseExpression | None] = []
        self.has_bracket = False

    def enter(self, node: cst.BaseExpression) -> None:
        if isinstance(node, OPERATIONS):
            for operator, operand in operands(node):
                if operator is not None:
                    self.operators.append(_LOOSENESS.get(type(operator), _COMPARISON))
                self._visit(operand)
        elif isinstance(node, cst.IfExp):
            self.operators += [_CONDITIONAL] * 2
            for part in (node.body, node.test, node.orelse):
                self._visit(part)
        elif isinstance(node, (cst.UnaryOperation, cst.Await, cst.Lambda)):
            if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.BitInvert):
                self.operators.append(_INVERSION)
            self.ends.append(None)
            self._visit(node.body if isinstance(node, cst.Lambda) else node.expression)
        elif isinstance(node, cst.NamedExpr):
            self._visit(node.target)
            self._visit(node.value)
        else:
            if isinstance(node, CHAINS):
                inner = link_before(node)
                self._visit(inner)
                bracketed = inner.lpar or isinstance(inner, (cst.Call, cst.Subscript, *COLLECTIONS, *COMPREHENSIONS))
                if isinstance(node, cst.Attribute) and bracketed:
                    self.operators.append(_ATTRIBUTE)
            self.has_bracket |= isinstance(node, (cst.Call, cst.Subscript, *COLLECTIONS, *COMPREHENSIONS))
            self.ends.append(node)

    def _visit(self, node: cst.BaseExpression) -> None:
        if node.lpar:
            self.has_bracket = True
            self.ends.append(node)
        else:
            self.enter(node)
