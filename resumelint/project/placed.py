"""The schedulers that a file puts at a step itself, so that they need no saved state."""

import ast

_STEPS = ("step", "step_update")
_POSITIONS = ("last_epoch", "last_step", "last_iter")


def placed_schedulers(tree: ast.AST) -> set[str]:
    """The last part of each one's name. It finds too many: `step(loss)` looks the same as `step(epoch)`."""
    found: list[ast.expr] = []
    for node in ast.walk(tree):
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


def _is_position(keyword: ast.keyword) -> bool:
    return keyword.arg in _POSITIONS and not isinstance(keyword.value, ast.Constant | ast.UnaryOp)
