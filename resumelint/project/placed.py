"""The schedulers that a file puts at a step itself, so that they need no saved state."""

import ast
from itertools import filterfalse, product

_STEPS = ("step", "step_update")
_POSITIONS = ("last_epoch", "last_step", "last_iter")


def placed_schedulers(tree: ast.AST) -> set[str]:
    """The last part of each one's name. It finds too many: `step(loss)` looks the same as `step(epoch)`."""
    found: list[ast.expr] = []
    optional = {call for node in ast.walk(tree) if isinstance(node, ast.If) for call in _beside_plain_step(node)}
    for node in filterfalse(optional.__contains__, ast.walk(tree)):
        match node:
            case ast.Call(func=ast.Attribute(value=receiver, attr=method)) if method in _STEPS:
                found += [receiver] if node.args or node.keywords else []
            case ast.Attribute(value=receiver, attr=name, ctx=ast.Store()) if name in _POSITIONS:
                found.append(receiver)
            case ast.Assign(targets=targets, value=ast.Call(keywords=keywords)) if any(map(_is_position, keywords)):
                found += targets
            case ast.For(body=[ast.Expr(ast.Call(func=ast.Attribute(value=receiver, attr="step")))], iter=turns):
                is_replay = isinstance(turns, ast.Call) and ast.unparse(turns.func) == "range"
                found += [receiver] if is_replay else []
    return {ast.unparse(each).rpartition(".")[2] for each in found}


def _beside_plain_step(choice: ast.If) -> list[ast.Call]:
    """The steps in one branch, where the other steps the same object with no argument, as for another class of it."""
    one, other = (
        [each.value for each in body if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call)]
        for body in (choice.body, choice.orelse)
    )
    pairs = (*product(one, other), *product(other, one))
    return [call for call, plain in pairs if ast.dump(plain) == ast.dump(ast.Call(call.func, [], []))]


def _is_position(keyword: ast.keyword) -> bool:
    return keyword.arg in _POSITIONS and not isinstance(keyword.value, ast.Constant | ast.UnaryOp)
