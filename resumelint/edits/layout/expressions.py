"""Turns expressions into documents. Names, numbers and strings keep the user's spelling."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

import libcst as cst

from resumelint.edits.items import item_span
from resumelint.edits.layout import shapes
from resumelint.edits.layout.printer import (
    FORCE,
    SOFT,
    SPACE,
    Break,
    Comment,
    Doc,
    Group,
    IfBroken,
    Indent,
    MayOverflow,
    columns,
)
from resumelint.edits.spans import Span, Tree

Level: TypeAlias = "Literal['bare', 'bracketed'] | Group"
"""What surrounds an expression: nothing, a bracket, or the group of parentheses that appear only when it breaks."""

_SIGNS = {cst.Not: "not ", cst.Minus: "-", cst.Plus: "+", cst.BitInvert: "~"}
_PRAGMA = re.compile(r"#\s*((?i:noqa)|nosec|(type|pyright|pyrefly|pylint|flake8|ruff|isort|ty):)")


class UnknownLayoutError(Exception):
    """The code holds something whose layout is not modelled."""


def trailing_comment(text: str) -> Comment:
    """A comment after code. The formatter does not count what is addressed to other tools towards the width."""
    return Comment("  " + text, 0 if _PRAGMA.match(text) else 2 + columns(text))


def bracket(opening: Doc, content: Doc, closing: str, level: Level, remark: Doc = "") -> Doc:
    inside = Group([remark, Indent([SOFT, content]), SOFT])
    return [opening, MayOverflow(inside, level) if isinstance(level, Group) else inside, closing]


def _break(kind: Break, level: Level) -> Doc:
    if isinstance(level, Group):
        return IfBroken(kind, kind.flat, level)
    return kind.flat if level == "bare" else kind


def _group(content: Doc, level: Level) -> Doc:
    return content if level == "bare" else Group(content, only_if=level if isinstance(level, Group) else None)


class Expressions:
    """Builds the documents for the expressions of one parsed line."""

    def __init__(self, tree: Tree, magic_comma: bool) -> None:
        self.tree = tree
        self.magic_comma = magic_comma

    def verbatim(self, node: cst.CSTNode) -> str:
        text = self.tree.slice(self.tree.span(node))
        if "\n" in text:
            raise UnknownLayoutError
        return text

    def expression(self, node: cst.BaseExpression, level: Level = "bracketed") -> Doc:
        """The expression with the parentheses that the user gave it."""
        if node.lpar and not isinstance(node, (cst.Tuple, cst.GeneratorExp, cst.StarredElement)):
            return bracket("(", self.bare(node, "bracketed"), ")", level)
        return self.bare(node, level)

    def bare(self, node: cst.BaseExpression, level: Level) -> Doc:
        if isinstance(node, shapes.CHAINS):
            fluent = level != "bare" and shapes.is_fluent(node)
            return Group(self._chain(node, level, True)) if fluent else self._chain(node, level, False)
        if isinstance(node, shapes.OPERATIONS):
            return _group(self._operation(node, level), level)
        if isinstance(node, shapes.COLLECTIONS):
            return self._collection(node, level)
        if isinstance(node, shapes.COMPREHENSIONS):
            return self._comprehension(node, level)
        if isinstance(node, cst.IfExp):
            return _group(self._conditional(node, level), level)
        if isinstance(node, cst.ConcatenatedString):
            return _group(self._strings(node, level), level)
        if isinstance(node, cst.UnaryOperation):
            return [_SIGNS[type(node.operator)], self.expression(node.expression, level)]
        if isinstance(node, cst.Await):
            return ["await ", self.expression(node.expression, level)]
        if isinstance(node, cst.NamedExpr):
            target = Group([self.expression(node.target, level), _break(SPACE, level)])
            return [target, ":= ", self.expression(node.value, level)]
        if isinstance(node, cst.Lambda):
            parameters = self.verbatim(node.params)
            return [f"lambda {parameters}: " if parameters else "lambda: ", self._lambda_body(node.body)]
        return self.verbatim(node)

    def optional(self, node: cst.BaseExpression, last_resort: bool = False) -> Group:
        """The expression in parentheses that appear only if breaking its own brackets is not enough."""
        group = Group(last_resort=last_resort)
        # What precedes a last resort must not count on it to break.
        soft = IfBroken(SOFT, group=group) if last_resort else SOFT
        inside = Indent([soft, self.bare(node, group)], group)
        group.content = [IfBroken("(", group=group), inside, soft, IfBroken(")", group=group)]
        return group

    def sequence(self, nodes: Sequence[cst.CSTNode], inside: Span | None, lone_comma: bool = False) -> tuple[Doc, Doc]:
        """Items with their commas and comments, and the comment that follows the opening bracket."""
        spans = [item_span(self.tree, node) for node in nodes]
        start, end = inside or (spans[0].start, spans[-1].end)
        edges = zip([start, *(span.end for span in spans)], [*(span.start for span in spans), end], strict=True)
        gaps = [self.tree.text[left:right] for left, right in edges]
        remark, above = _comments(gaps[0])
        parts: list[Doc] = []
        for node, gap in zip(nodes, gaps[1:], strict=True):
            parts += [[Comment(text, 0), SPACE] for text in above]
            after, above = _comments(gap)
            if node is not nodes[-1]:
                parts += [self._item(node), ",", after, SPACE]
                continue
            magic = self.magic_comma and isinstance(getattr(node, "comma", None), cst.Comma)
            comma = IfBroken(",") if magic or lone_comma or len(nodes) > 1 else ""
            parts += [self._item(node), comma, FORCE if magic else "", after]
        return [parts, [[SPACE, Comment(text, 0)] for text in above]], remark

    def _item(self, node: cst.CSTNode) -> Doc:
        if isinstance(node, cst.Arg):
            return [f"{node.keyword.value}=" if node.keyword else node.star, self.expression(node.value)]
        if isinstance(node, cst.DictElement):
            return Group([self.expression(node.key), ": ", self.expression(node.value)])
        if isinstance(node, (cst.Element, cst.StarredElement, cst.StarredDictElement)):
            star = "" if isinstance(node, cst.Element) else "*" if isinstance(node, cst.StarredElement) else "**"
            return [star, self.expression(node.value)]
        if isinstance(node, cst.Param):
            parts: list[Doc] = [node.star if isinstance(node.star, str) else "", node.name.value]
            if node.annotation:
                parts += [": ", self.expression(node.annotation.annotation)]
            if node.default:
                parts += [" = " if node.annotation else "=", self.expression(node.default)]
            return parts
        if isinstance(node, cst.SubscriptElement):
            if isinstance(node.slice, cst.Index) and not node.slice.star:
                return self.expression(node.slice.value)
            return self.verbatim(node.slice).rstrip()
        return self.tree.slice(item_span(self.tree, node))

    def _chain(self, node: cst.Call | cst.Attribute | cst.Subscript, level: Level, fluent: bool) -> Doc:
        inner = shapes.link_before(node)
        if isinstance(inner, shapes.CHAINS) and not inner.lpar:
            head = self._chain(inner, level, fluent)
        else:
            head = self.expression(inner, level)
        if isinstance(node, cst.Attribute):
            breaks = fluent and (inner.lpar or isinstance(inner, (cst.Call, cst.Subscript)))
            return [head, SOFT if breaks else "", ".", node.attr.value]
        items = node.args if isinstance(node, cst.Call) else node.slice
        if not items:
            return [head, "()"]
        opening, closing = "()" if isinstance(node, cst.Call) else "[]"
        start = self.tree.text.index(opening, self.tree.outer(inner).end) + 1
        if isinstance(node, cst.Subscript) and len(items) == 1 and isinstance(items[0].comma, cst.Comma):
            raise UnknownLayoutError
        content, remark = self.sequence(items, Span(start, self.tree.span(node).end - 1))
        return [head, bracket(opening, Group(content), closing, level, remark)]

    def _operation(self, node: cst.BaseExpression, level: Level) -> Doc:
        parts: list[Doc] = []
        for operator, operand in shapes.operands(node):
            if isinstance(operator, cst.Power) and operator.whitespace_after.empty:
                parts += [_break(SOFT, level), "**"]
            elif operator is not None:
                parts += [_break(SPACE, level), " ".join(self.verbatim(operator).split()), " "]
            parts.append(self.expression(operand, level))
        return parts

    def _conditional(self, node: cst.IfExp, level: Level) -> Doc:
        other, space = node.orelse, _break(SPACE, level)
        if isinstance(other, cst.IfExp) and not other.lpar:
            rest = self._conditional(other, level)
        else:
            rest = self.expression(other, level)
        return [
            self.expression(node.body, level),
            space,
            "if ",
            self.expression(node.test, level),
            space,
            "else ",
            rest,
        ]

    def _strings(self, node: cst.ConcatenatedString, level: Level) -> Doc:
        right = node.right
        rest = self._strings(right, level) if isinstance(right, cst.ConcatenatedString) else self.verbatim(right)
        return [self.verbatim(node.left), _break(SPACE, level), rest]

    def _lambda_body(self, body: cst.BaseExpression) -> Doc:
        if isinstance(body, (*shapes.COLLECTIONS, *shapes.COMPREHENSIONS, cst.Call, cst.Subscript)):
            return self.bare(body, "bracketed")
        if isinstance(body, (cst.NamedExpr, cst.Yield)):
            return self.expression(body)
        return parenthesize_if_broken(self.bare(body, "bracketed"))

    def _collection(self, node: cst.List | cst.Set | cst.Dict | cst.Tuple, level: Level) -> Doc:
        opening, closing = "()" if isinstance(node, cst.Tuple) else "[]" if isinstance(node, cst.List) else "{}"
        if not node.elements:
            return opening + closing
        if isinstance(node, cst.Tuple) and len(node.elements) == 1:
            return bracket("(", [self._item(node.elements[0]), ","], ")", level)
        if isinstance(node, cst.Tuple) and not node.lpar:
            return parenthesize_if_broken(self.sequence(node.elements, None)[0])
        start, end = self.tree.outer(node) if isinstance(node, cst.Tuple) else self.tree.span(node)
        content, remark = self.sequence(node.elements, Span(start + 1, end - 1))
        return bracket(opening, content, closing, level, remark)

    def _comprehension(self, node: cst.ListComp | cst.SetComp | cst.DictComp | cst.GeneratorExp, level: Level) -> Doc:
        parts: list[Doc]
        if isinstance(node, cst.DictComp):
            parts = [Group(self.expression(node.key)), ": ", self.expression(node.value)]
        else:
            parts = [Group(self.expression(node.elt))]
        loop: cst.CompFor | None = node.for_in
        while loop is not None:
            start, end = self.tree.outer(loop.target)
            parts += [SPACE, "async for " if loop.asynchronous else "for ", self.tree.text[start:end], " in "]
            parts += [self.expression(loop.iter), [[SPACE, "if ", self.expression(test.test)] for test in loop.ifs]]
            loop = loop.inner_for_in
        if isinstance(node, cst.GeneratorExp) and not node.lpar:
            return Group(parts)
        opening, closing = (
            "()" if isinstance(node, cst.GeneratorExp) else "[]" if isinstance(node, cst.ListComp) else "{}"
        )
        return bracket(opening, Group(parts), closing, level)


def parenthesize_if_broken(content: Doc) -> Group:
    return Group([IfBroken("("), Indent([SOFT, content]), SOFT, IfBroken(")")])


def _comments(gap: str) -> tuple[Doc, list[str]]:
    """The comments between two items: the one that ends the first's line, and those on lines of their own."""
    first, *others = [line[line.index("#") :].rstrip() if "#" in line else "" for line in gap.split("\n")]
    return trailing_comment(first) if first else "", [text for text in others if text]
