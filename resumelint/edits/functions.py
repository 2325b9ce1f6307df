"""Edits that carry a value into a function or out of it."""

import libcst as cst

from resumelint.edits.blocks import is_docstring
from resumelint.edits.brackets import items_of
from resumelint.edits.draft import Draft
from resumelint.edits.errors import NoFixError
from resumelint.edits.expressions import embed, item_code, replace, require_identifier
from resumelint.edits.splices import insertion
from resumelint.edits.statements import body_of, insert, insert_at_start


def add_parameter(
    draft: Draft, function: cst.FunctionDef, name: str, default: str | None, annotation: str | None
) -> None:
    require_identifier(name)
    view, params = draft.view, function.params
    inside = view.extent(function)
    if any(inside.covers(view.span(use.node)) for use in view.names.uses_of(name) if use.node is not function.name):
        raise NoFixError(f"`{function.name.value}` already uses the name `{name}`")
    if any(
        view.code(decorator.decorator).endswith(("property", "overload", ".setter"))
        for decorator in function.decorators
    ):
        raise NoFixError(f"the signature of `{function.name.value}` is not free to change")
    keyword_only = isinstance(params.star_arg, cst.CSTNode)
    if default is None and not keyword_only and any(p.default for p in (*params.posonly_params, *params.params)):
        raise NoFixError(f"`{name}` needs a default, as the parameters before it have one")
    items = items_of(function)
    text = name
    if annotation and any(isinstance(item, cst.Param) and item.annotation for item in items):
        text += f": {draft.style.requote(annotation)}"
    if default is not None:
        text += ("=" if text == name else " = ") + item_code(draft, default)
    draft.bracket(function).add(len(items) - bool(params.star_kwarg), text, name, rank=default is not None)
    draft.reserved.setdefault(name, []).append(function)


def declare(draft: Draft, function: cst.FunctionDef, name: str, kind: type[cst.Global | cst.Nonlocal]) -> None:
    view = draft.view
    body = body_of(draft, function)
    first = body[is_docstring(body[0]) and len(body) > 1]
    if isinstance(first, cst.Global | cst.Nonlocal) and isinstance(first, kind):
        last = first.names[-1].name
        draft.splice(last, insertion(view.span(last).end, f", {name}"))
    else:
        insert_at_start(draft, function, f"{kind.__name__.lower()} {name}")


def append_to_return(draft: Draft, function: cst.FunctionDef, value: str, annotation: str | None) -> int | None:
    """Gives the length of the returned tuple, or None where a single value was returned."""
    own = _exits(draft, function)
    values = [node.value for node in own if isinstance(node, cst.Return) and node.value]
    lengths = {_length(result) for result in values}
    if len(values) != len(own) or len(lengths) != 1 or not ends_in_return(function.body):
        raise NoFixError(f"`{function.name.value}` does not always return the same shape")
    for result in values:
        _lengthen(draft, result, item_code(draft, value))
    length = lengths.pop()
    if function.returns:
        _extend_annotation(draft, function.returns.annotation, length, annotation)
    return length


def give_result(draft: Draft, function: cst.FunctionDef, value: str, annotation: str) -> None:
    view, own = draft.view, _exits(draft, function)
    returns = [n for n in own if isinstance(n, cst.Return) and (n.value is None or view.code(n.value) == "None")]
    if function.asynchronous or returns != own:
        raise NoFixError(f"`{function.name.value}` has a result already")
    for node in returns:
        if node.value:
            replace(draft, node.value, value)
        else:
            draft.splice(node, insertion(view.span(node).start + len("return"), f" {value}"))
    if not ends_in_return(function.body):
        insert(draft, body_of(draft, function)[-1], f"return {value}", after=True)
    if function.returns:
        replace(draft, function.returns.annotation, annotation)


def append_to_unpacking(draft: Draft, call: cst.Call, target: str, length: int | None) -> None:
    statement = draft.view.parent(call)
    if isinstance(statement, cst.IfExp) and statement.test is not call:
        _extend_alternative(draft, statement.orelse if statement.body is call else statement.body, target, length)
        statement = draft.view.parent(statement)
    if not isinstance(statement, cst.Assign) or len(statement.targets) != 1:
        raise NoFixError("the call's result is not plainly assigned")
    old = statement.targets[0].target
    if _length(old) != length:
        raise NoFixError("the call's result is not unpacked item by item")
    _lengthen(draft, old, target)


def _extend_alternative(draft: Draft, other: cst.BaseExpression, target: str, length: int | None) -> None:
    """Where the call is not made, the target keeps its value."""
    if _length(other) != length:
        raise NoFixError("the other side of the choice has another shape")
    if isinstance(other, cst.Tuple):
        _lengthen(draft, other, target)
    else:
        embed(draft, other, f"($, {target})")


def _exits(draft: Draft, function: cst.FunctionDef) -> list[cst.CSTNode]:
    """Its own `return` and `yield`, without those of the functions in it."""
    view = draft.view
    return [node for node in view.walk(function, (cst.Return, cst.Yield)) if view.names.scope(node) is function]


def _lengthen(draft: Draft, node: cst.BaseExpression, item: str) -> None:
    """Add to a tuple, or make a pair of a single value."""
    if isinstance(node, cst.Tuple):
        draft.bracket(node).add(len(node.elements), item)
    else:
        draft.splice(node, insertion(draft.view.outer(node).end, f", {item}"))


def _length(node: cst.BaseExpression) -> int | None:
    if not isinstance(node, cst.Tuple):
        return None
    if any(isinstance(element, cst.StarredElement) for element in node.elements):
        raise NoFixError("`*` hides the length of the tuple")
    return len(node.elements)


def ends_in_return(node: cst.CSTNode | None) -> bool:
    if isinstance(node, (cst.IndentedBlock, cst.SimpleStatementLine, cst.SimpleStatementSuite)):
        return ends_in_return(node.body[-1])
    if isinstance(node, cst.If):
        return ends_in_return(node.body) and ends_in_return(node.orelse)
    if isinstance(node, cst.Try):
        return all(map(ends_in_return, [node.orelse or node.body, *node.handlers]))
    if isinstance(node, (cst.Else, cst.With, cst.ExceptHandler)):
        return ends_in_return(node.body)
    return isinstance(node, (cst.Return, cst.Raise))


def _extend_annotation(draft: Draft, old: cst.BaseExpression, length: int | None, annotation: str | None) -> None:
    code = draft.view.code(old)
    if code in ("tuple", "Tuple", "Any") and length is not None:
        return
    if annotation is not None and length is None:
        embed(draft, old, f"tuple[$, {annotation}]")
    elif annotation and isinstance(old, cst.Subscript) and len(old.slice) == length and "..." not in code:
        end = draft.view.outer(old.slice[-1].slice).end
        draft.splice(old, insertion(end, f", {draft.style.requote(annotation)}"))
    else:
        raise NoFixError("the return annotation would no longer be true")
