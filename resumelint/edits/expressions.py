"""Edits within a statement: expressions, arguments and dict entries."""

import json
import keyword as keywords

import libcst as cst

from resumelint.edits.draft import Draft
from resumelint.edits.errors import NoFixError
from resumelint.edits.precedence import as_item, needs_parentheses
from resumelint.edits.snippets import parse_expression
from resumelint.edits.splices import Splice, insertion
from resumelint.edits.tree import Tree

_HOLE = "__hole__"


def plain_number(node: cst.BaseExpression) -> str:
    """Code that needs no import for a number that is written out, an infinity or `None`. Else nothing."""
    match node:
        case cst.UnaryOperation(operator=cst.Minus(), expression=inner):
            return (code := plain_number(inner)) and f"-{code}"
        case cst.Attribute(value=cst.Name(), attr=cst.Name("inf" | "Inf")):
            return 'float("inf")'
        case cst.Call(func=cst.Name("float"), args=[cst.Arg(value=cst.SimpleString(text))]):
            return f"float({text})"
        case cst.Integer(text) | cst.Float(text) | cst.Name("None" as text):
            return text
    return ""


def item_code(draft: Draft, code: str, walrus: bool = False) -> str:
    return as_item(draft.style.requote(code), parse_expression(code), walrus)


def string(text: str) -> str:
    """A literal for `text`, in double quotes."""
    return json.dumps(text, ensure_ascii=False)


def require_identifier(name: str) -> None:
    if not name.isidentifier() or keywords.iskeyword(name):
        raise NoFixError(f"`{name}` cannot be a name")


def replace(draft: Draft, node: cst.BaseExpression, code: str) -> None:
    view, new = draft.view, parse_expression(code)
    _require_plain_place(draft, node)
    code = draft.style.requote(code)
    if needs_parentheses(new, node, view.parent(node)) or _spills(code):
        code = f"({code})"
    draft.splice(node, Splice(view.outer(node), code))


def embed(draft: Draft, node: cst.BaseExpression, template: str) -> None:
    view = draft.view
    _require_plain_place(draft, node)
    head, _, tail = draft.style.requote(template).partition("$")
    frame = Tree(f"_ = ({head}{_HOLE}{tail})\n")
    hole = next((name for name in frame.identifiers if name.value == _HOLE), None)
    if hole is None or "$" not in template:
        raise NoFixError(f"`{template}` has no `$` where an expression can stand")
    if needs_parentheses(node, hole, frame.parents[hole]):
        head, tail = head + "(", ")" + tail
    outer = parse_expression(head + _HOLE + tail)
    if needs_parentheses(outer, node, view.parent(node)):
        head, tail = "(" + head, tail + ")"
    start, end = view.outer(node)
    draft.splice(node, insertion(start, head))
    draft.splice(node, insertion(end, tail))


def _spills(code: str) -> bool:
    """Whether the expression breaks a line outside its brackets."""
    try:
        return "\n" in code and not cst.parse_expression(code)
    except cst.ParserSyntaxError:
        return True


def _require_plain_place(draft: Draft, node: cst.CSTNode) -> None:
    if draft.view.enclosing(node, cst.FormattedStringExpression):
        raise NoFixError("the expression stands inside a string")


def argument(call: cst.Call, keyword: str | None, position: int | None) -> cst.Arg | None:
    for arg in call.args:
        if arg.keyword and arg.keyword.value == keyword:
            return arg
    positional = [arg for arg in call.args if not arg.keyword and arg.star != "**"]
    if position is not None:
        if any(arg.star for arg in positional[: position + 1]):
            raise NoFixError("`*` hides which argument is which")
        if position < len(positional):
            return positional[position]
    return None


def add_argument(draft: Draft, call: cst.Call, value: str, keyword: str | None, surely_absent: bool) -> None:
    _require_plain_place(draft, call)
    bracket = draft.bracket(call)
    args = [(index, arg) for index, arg in enumerate(call.args) if index not in bracket.removed]
    if keyword is None:
        if any(arg.star == "*" for _, arg in args):
            raise NoFixError("`*` hides which argument is which")
        place = next((index for index, arg in args if arg.keyword or arg.star), len(call.args))
        bracket.add(place, item_code(draft, value, walrus=True))
        return
    require_identifier(keyword)
    if any(arg.keyword and arg.keyword.value == keyword for _, arg in args):
        raise NoFixError(f"the call already passes `{keyword}`")
    if not surely_absent and any(arg.star == "**" for _, arg in args):
        raise NoFixError(f"`**` may already pass `{keyword}`")
    place = max((index + 1 for index, arg in args if arg.star != "**"), default=0)
    place = place if place < len(call.args) and call.args[-1].star == "**" else len(call.args)
    bracket.add(place, f"{keyword}={item_code(draft, value)}", keyword, rank=1)


def add_entry(draft: Draft, node: cst.Dict | cst.Call, key: str, value: str) -> None:
    if isinstance(node, cst.Call):
        if len(node.args) == 1 and not node.args[0].keyword and isinstance(node.args[0].value, cst.Dict):
            add_entry(draft, node.args[0].value, key, value)
        else:
            add_argument(draft, node, value, key, surely_absent=False)
        return
    _require_plain_place(draft, node)
    keys = [entry.key for entry in node.elements if isinstance(entry, cst.DictElement)]
    literals = [literal for literal in keys if isinstance(literal, cst.SimpleString)]
    if any(literal.raw_value == key for literal in literals):
        raise NoFixError(f"the dict already has `{key}`")
    # A dict's own keys show its quotes better than the rest of the file does.
    text = draft.style.requote(string(key))
    if literals and text[1:-1] == key and literals[-1].quote in ("'", '"') and literals[-1].quote not in key:
        text = f"{literals[-1].quote}{key}{literals[-1].quote}"
    draft.bracket(node).add(len(node.elements), f"{text}: {item_code(draft, value)}", key)
