"""Fits new or displaced code to its place: indent, quotes and line breaks. All text here ends its lines with LF."""

import re
from collections.abc import Callable
from textwrap import dedent

import libcst as cst

from resumelint.edits.errors import NoFixError
from resumelint.edits.formatter import format_line
from resumelint.edits.rows import margin_of, unix
from resumelint.edits.splices import Span
from resumelint.edits.style import Style
from resumelint.edits.tree import Tree
from resumelint.source.rows import columns

_LEFT_ALONE = re.compile(r"#.*\bfmt: ?skip")
_TRAILING_COMMA = re.compile(r", *[)\]}]")


def parse_expression(code: str) -> cst.BaseExpression:
    try:
        # Only in parentheses are `a := b` and an expression over several lines valid by themselves.
        parsed = cst.parse_expression(f"({code})")
    except cst.ParserSyntaxError as error:
        raise NoFixError(f"`{code}` is not an expression") from error
    if not parsed.lpar or not code.strip():
        raise NoFixError(f"`{code}` is not an expression")
    return parsed.with_changes(lpar=parsed.lpar[1:], rpar=parsed.rpar[:-1])


def too_long(code: str, margin: str, style: Style) -> bool:
    return any(columns(line, style.tab) > style.width for line in (margin + code).split("\n"))


def reflow(old: str, new: str, old_margin: str, margin: str, style: Style) -> str:
    """The logical line `new`, which was `old`, broken as its author would want.

    What was laid out as the formatter does it is formatted again. Any other layout is the author's own and stays,
    unless a single line has grown too long.
    """
    if _LEFT_ALONE.search(old):
        return new
    overflows = too_long(new, margin, style)
    if not overflows and _keeps_layout(old, new):
        return new
    outgrown = overflows and "\n" not in old and not too_long(old, old_margin, style)
    if outgrown or format_line(old, old_margin, style) == old:
        return format_line(new, margin, style) or new
    return new


def _keeps_layout(old: str, new: str) -> bool:
    """Whether the formatter has nothing to join: there is one row, or rows only grew, or a column only gained items."""
    before, after = old.split("\n"), new.split("\n")
    if len(before) == len(after):
        return len(after) == 1 or all(len(was) <= len(row) for was, row in zip(before, after, strict=True))
    return ",\n" in old and [row for row in after if row in before or not row.endswith(",")] == before


def fit_new(code: str, margin: str, style: Style) -> list[str]:
    """The rows for statements that are written with four-space indents and double quotes."""

    def remargin(old: str) -> str:
        levels, rest = divmod(len(old), 4)
        return margin + style.indent * levels + " " * rest

    def lay_out(old: str, new: str, old_margin: str) -> str:
        if "\n" in new or _TRAILING_COMMA.search(new) or too_long(new, remargin(old_margin), style):
            return format_line(new, remargin(old_margin), style) or new
        return new

    return _shift(style.requote(dedent(unix(code)).strip("\n").rstrip()), remargin, lay_out)


def fit_deeper(rows: list[str], margin: str, style: Style) -> list[str]:
    """The user's own statements, which stood at `margin`, one level deeper."""

    def remargin(old: str) -> str:
        return margin + style.indent + old[len(margin) :] if old.startswith(margin) else style.indent + old

    def lay_out(old: str, new: str, old_margin: str) -> str:
        return reflow(old, new, old_margin, remargin(old_margin), style)

    if not margin:
        return _shift("\n".join(rows), remargin, lay_out)
    return _shift("\n".join(["if True:", *rows]), remargin, lay_out)[1:]


def _shift(code: str, remargin: Callable[[str], str], lay_out: Callable[[str, str, str], str]) -> list[str]:
    tree = Tree(code + "\n")
    rows = tree.rows
    in_string = {
        row + 1
        for node in tree.parents
        if isinstance(node, (cst.SimpleString, cst.FormattedString))
        for row in range(*map(rows.at, tree.span(node)))
    }
    shifted = [
        line if row in in_string or not line.strip() else remargin(margin_of(line)) + line.lstrip(" \t")
        for row, line in enumerate(rows.lines[:-1])
    ]
    for span in reversed(tree.logical_lines()):
        first, last = rows.at(span.start), rows.at(span.end)
        new = "\n".join(shifted[first : last + 1])
        old = tree.slice(Span(span.start, rows.end(last)))
        laid_out = lay_out(old, new.lstrip(" \t"), rows.before(span.start))
        shifted[first : last + 1] = (margin_of(new) + laid_out).split("\n")
    return shifted
