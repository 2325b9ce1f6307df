"""Whether an expression needs parentheses in the place of another."""

import libcst as cst

_TUPLE, _WALRUS, _LAMBDA, _CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _BIT_OR = range(9)
_SIGN, _POWER, _AWAIT, _ATOM = range(14, 18)
_STRENGTH: dict[type[cst.CSTNode], int] = {
    **dict.fromkeys((cst.Tuple, cst.Yield), _TUPLE),
    cst.NamedExpr: _WALRUS,
    cst.Lambda: _LAMBDA,
    cst.IfExp: _CONDITIONAL,
    cst.Or: _OR,
    cst.And: _AND,
    cst.Not: _NOT,
    cst.Comparison: _COMPARISON,
    cst.BitOr: _BIT_OR,
    cst.BitXor: 9,
    cst.BitAnd: 10,
    **dict.fromkeys((cst.LeftShift, cst.RightShift), 11),
    **dict.fromkeys((cst.Add, cst.Subtract), 12),
    **dict.fromkeys((cst.Multiply, cst.Divide, cst.FloorDivide, cst.Modulo, cst.MatrixMultiply), 13),
    **dict.fromkeys((cst.Minus, cst.Plus, cst.BitInvert), _SIGN),
    cst.Power: _POWER,
    cst.Await: _AWAIT,
}


def _strength(node: cst.CSTNode) -> int:
    if isinstance(node, cst.GeneratorExp):
        return _TUPLE
    return _STRENGTH.get(type(getattr(node, "operator", node)), _ATOM)


def as_item(code: str, parsed: cst.BaseExpression, walrus: bool = False) -> str:
    """`code` as an argument, default or element."""
    return code if parsed.lpar or _strength(parsed) >= (_WALRUS if walrus else _LAMBDA) else f"({code})"


def needs_parentheses(new: cst.BaseExpression, old: cst.CSTNode, parent: cst.CSTNode) -> bool:
    if isinstance(new, cst.Integer) and isinstance(parent, cst.Attribute):
        return not new.lpar
    return not new.lpar and _strength(new) < _required(old, parent)


def _required(old: cst.CSTNode, parent: cst.CSTNode) -> int:
    if isinstance(parent, (cst.BinaryOperation, cst.BooleanOperation)):
        if isinstance(parent.operator, cst.Power):
            return _AWAIT if old is parent.left else _SIGN
        return _strength(parent) + (old is parent.right)
    if isinstance(parent, cst.UnaryOperation):
        return _strength(parent)
    if isinstance(parent, (cst.Attribute, cst.Call, cst.Subscript, cst.Await)):
        return _ATOM
    if isinstance(parent, (cst.Comparison, cst.ComparisonTarget, cst.StarredElement, cst.StarredDictElement)):
        return _BIT_OR
    if isinstance(parent, (cst.CompFor, cst.CompIf)) or (isinstance(parent, cst.IfExp) and old is not parent.orelse):
        return _OR
    if isinstance(parent, (cst.If, cst.While)) or (isinstance(parent, cst.Arg) and not (parent.keyword or parent.star)):
        return _WALRUS
    if isinstance(parent, (cst.Assign, cst.AssignTarget, cst.Return)) and isinstance(old, cst.Tuple):
        return _TUPLE
    return _LAMBDA
