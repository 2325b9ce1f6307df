"""Formats one logical line: a simple statement, or the header of a compound one, with its trailing comment."""

from __future__ import annotations

from functools import lru_cache

import libcst as cst

from resumelint.edits.errors import NoFixError
from resumelint.edits.items import inside, items_of
from resumelint.edits.layout import shapes
from resumelint.edits.layout.expressions import (
    Expressions,
    UnknownLayoutError,
    bracket,
    parenthesize_if_broken,
    trailing_comment,
)
from resumelint.edits.layout.printer import (
    FORCE,
    SOFT,
    SPACE,
    Doc,
    FirstThatFits,
    Group,
    IfBroken,
    Indent,
    Printer,
    must_break,
)
from resumelint.edits.spans import Tree
from resumelint.edits.style import Style

_HEADERS = ("if", "elif", "while", "for", "with", "def", "async")


@lru_cache(maxsize=512)
def format_line(code: str, margin: str, style: Style) -> str | None:
    """`code`, which starts after `margin`, as `ruff format` would break it; None where that is not known."""
    keyword = code[: next((i for i, char in enumerate(code) if not (char.isalnum() or char == "_")), len(code))]
    prefix = "el" if keyword == "elif" else ""
    try:
        tree = Tree(code.removeprefix(prefix) + ("\n pass\n" if keyword in _HEADERS else "\n"))
        doc = _Statements(tree, style.magic_comma).line(tree.module.body[0])
        result = Printer(margin, style.indent, style.width, style.tab).print([prefix, doc])
    except (NoFixError, UnknownLayoutError, RecursionError):
        return None
    # A comment in a place that is not modelled would be dropped.
    return result if result.count("#") == code.count("#") else None


class _Statements(Expressions):
    def line(self, node: cst.BaseStatement) -> Doc:
        if isinstance(node, cst.SimpleStatementLine) and len(node.body) == 1:
            comment = node.trailing_whitespace.comment
            if comment and (commented := self._comment_inside(node.body[0], comment.value.rstrip())):
                return commented
            doc = self._simple(node.body[0])
        elif isinstance(node, cst.BaseCompoundStatement) and isinstance(node.body, cst.IndentedBlock):
            doc = ["async " if getattr(node, "asynchronous", None) else "", self._header(node), ":"]
            comment = node.body.header.comment
        else:
            raise UnknownLayoutError
        return [doc, trailing_comment(comment.value.rstrip())] if comment else doc

    def _comment_inside(self, node: cst.BaseSmallStatement, comment: str) -> Doc | None:
        """A name or literal takes its comment along into the parentheses, if it gets any."""
        if not isinstance(node, (cst.Assign, cst.AnnAssign, cst.AugAssign, cst.Return)) or node.value is None:
            return None
        if not shapes.is_atom(node.value) or not trailing_comment(comment).width:
            return None
        head = self.tree.text[: self.tree.outer(node.value).start]
        if any(mark in head for mark in "\n[,"):
            return None
        value = [SOFT, self.bare(node.value, "bare"), "  ", comment]
        return [head, Group([IfBroken("("), Indent(value), SOFT, IfBroken(")")], last_resort=True)]

    def _simple(self, node: cst.BaseSmallStatement) -> Doc:
        if isinstance(node, cst.Expr):
            return self.expression(node.value, "bare")
        if isinstance(node, cst.Assign):
            *first, last = [target.target for target in node.targets]
            return [
                [[self.expression(target, "bare"), " = "] for target in first],
                self._assignment(last, "=", node.value),
            ]
        if isinstance(node, cst.AugAssign):
            return self._assignment(node.target, self.verbatim(node.operator), node.value)
        if isinstance(node, cst.AnnAssign) and node.value:
            annotation = self._assignment(node.annotation.annotation, "=", node.value)
            return [self.expression(node.target, "bare"), ": ", annotation]
        if isinstance(node, cst.Return) and node.value:
            value = node.value
            if isinstance(value, cst.Tuple) and not value.lpar and len(value.elements) == 2:
                return ["return ", self._pair(value)]
            return ["return ", self._value(value)]
        if isinstance(node, cst.Raise) and node.exc:
            cause = [" from ", self.expression(node.cause.item, "bare")] if node.cause else []
            return ["raise ", self.expression(node.exc, "bare"), cause]
        if isinstance(node, cst.ImportFrom) and items_of(node):
            names, remark = self.sequence(items_of(node), inside(self.tree, node), lone_comma=True)
            module = "." * len(node.relative) + (self.verbatim(node.module) if node.module else "")
            return [
                f"from {module} import ",
                Group([IfBroken("("), remark, Indent([SOFT, names]), SOFT, IfBroken(")")]),
            ]
        raise UnknownLayoutError

    def _header(self, node: cst.BaseCompoundStatement) -> Doc:
        if isinstance(node, (cst.If, cst.While)):
            return ["if " if isinstance(node, cst.If) else "while ", self._value(node.test, walrus=True)]
        if isinstance(node, cst.For):
            target = node.target
            if isinstance(target, cst.Tuple) and len(target.elements) > 1:
                return [
                    "for ",
                    parenthesize_if_broken(self.sequence(target.elements, None)[0]),
                    " in ",
                    self._value(node.iter),
                ]
            return ["for ", self._value(target), " in ", self._value(node.iter)]
        if isinstance(node, cst.With) and len(node.items) == 1 and not isinstance(node.lpar, cst.LeftParen):
            item = node.items[0]
            name = [" as ", self.expression(item.asname.name, "bare")] if item.asname else []
            return ["with ", self.expression(item.item, "bare"), name]
        if isinstance(node, cst.FunctionDef) and not node.type_parameters:
            return ["def ", node.name.value, self._signature(node)]
        raise UnknownLayoutError

    def _signature(self, node: cst.FunctionDef) -> Doc:
        returns: Doc = [" -> ", self.expression(node.returns.annotation, "bare")] if node.returns else ""
        parameters = items_of(node)
        if not parameters:
            return ["()", returns]
        content, remark = self.sequence(parameters, inside(self.tree, node), lone_comma=True)
        content = content if len(parameters) == 1 else Group(content)
        return Group(["(", remark, Indent([SOFT, content]), SOFT, ")", returns])

    def _value(self, node: cst.BaseExpression, walrus: bool = False) -> Doc:
        """An expression whose parentheses are the formatter's to add and remove."""
        if isinstance(node, (cst.NamedExpr, cst.Yield)) and not (walrus and isinstance(node, cst.NamedExpr)):
            return self.expression(node, "bare")
        need = shapes.parentheses(node)
        if need == "never":
            return self.bare(node, "bare")
        if need == "last resort" or shapes.breaks_at_own_bracket(node):
            return self.optional(node, last_resort=need == "last resort")
        return parenthesize_if_broken(self.bare(node, "bracketed"))

    def _pair(self, node: cst.Tuple) -> Doc:
        """Two returned values get parentheses only if breaking their own brackets is not enough."""
        group = Group()
        first, second = (self.expression(element.value, group) for element in node.elements)
        if not all(isinstance(element, cst.Element) for element in node.elements):
            raise UnknownLayoutError
        group.content = [
            IfBroken("("),
            Indent([SOFT, first, ",", SPACE, second, IfBroken(",")], group),
            SOFT,
            IfBroken(")"),
        ]
        return group

    def _assignment(self, target: cst.BaseExpression, operator: str, value: cst.BaseExpression) -> Doc:
        left: Doc = [self.expression(target, "bare"), f" {operator} "]
        splittable = isinstance(target, (cst.Subscript, cst.List)) or (
            isinstance(target, cst.Tuple) and not target.lpar
        )
        if (
            not splittable
            or shapes.parentheses(value) != "last resort"
            or isinstance(value, (cst.Yield, cst.UnaryOperation))
        ):
            return [left, self._value(value)]
        # With brackets on both sides, the value gives way first.
        right = self.bare(value, "bare")
        if must_break(left):
            return [left, right]
        choices: list[Doc] = [[left, right]]
        if isinstance(value, shapes.CHAINS):
            choices.append([left, Group([FORCE, right])])
        choices += [[left, bracket("(", right, ")", "bare", FORCE)], [Group([FORCE, left]), right]]
        return FirstThatFits(choices)
