"""Adds items to a bracket and removes them, following the layout that is there."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import libcst as cst

from resumelint.edits.errors import NoFixError
from resumelint.edits.formatter import format_line
from resumelint.edits.rows import is_comment, margin_of
from resumelint.edits.snippets import too_long
from resumelint.edits.splices import Span, Splice, insertion
from resumelint.edits.style import Style
from resumelint.edits.view import ModuleView

Bracket: TypeAlias = cst.Call | cst.Dict | cst.Tuple | cst.FunctionDef | cst.ImportFrom


def items_of(node: Bracket) -> Sequence[cst.CSTNode]:
    if isinstance(node, cst.Call):
        return node.args
    if isinstance(node, cst.ImportFrom):
        return () if isinstance(node.names, cst.ImportStar) else node.names
    if isinstance(node, cst.FunctionDef):
        p = node.params
        every = (*p.posonly_params, p.posonly_ind, *p.params, p.star_arg, *p.kwonly_params, p.star_kwarg)
        return [item for item in every if isinstance(item, cst.CSTNode)]
    return node.elements


def _item_span(view: ModuleView, item: cst.CSTNode) -> Span:
    """The item with its parentheses, but without its comma and the white space after it."""
    start = view.outer(item).start
    if isinstance(item, cst.Element):
        return view.outer(item.value)
    if isinstance(item, (cst.Arg, cst.DictElement, cst.StarredDictElement, cst.StarredElement)):
        last = item.value
    elif isinstance(item, cst.Param):
        last = item.default or (item.annotation.annotation if item.annotation else item.name)
    elif isinstance(item, cst.ImportAlias):
        last = item.asname.name if item.asname else item.name
    else:  # the `*` or `/` of a signature
        return Span(start, start + 1)
    return Span(start, view.outer(last).end)


def _inside(view: ModuleView, node: Bracket) -> Span | None:
    """What lies between the brackets; None for a tuple or an import that has none."""
    if isinstance(node, cst.Call):
        return Span(view.text.index("(", view.outer(node.func).end) + 1, view.span(node).end - 1)
    if isinstance(node, cst.FunctionDef):
        start = view.text.index("(", view.span(node.type_parameters or node.name).end) + 1
        return Span(start, max(start, view.span(node.params).end))
    if isinstance(node, cst.ImportFrom):
        return Span(view.span(node.lpar).end, view.span(node.rpar).start) if node.lpar and node.rpar else None
    if isinstance(node, cst.Tuple):
        return Span(view.span(node.lpar[-1]).end, view.span(node.rpar[0]).start) if node.lpar else None
    start, end = view.span(node)
    return Span(start + 1, end - 1)


class BracketEdit:
    """All that one fix changes in one list of items."""

    def __init__(self, view: ModuleView, node: Bracket, style: Style) -> None:
        self._view, self._node, self._style = view, node, style
        self._items = items_of(node)
        self._spans = [_item_span(view, item) for item in self._items]
        self._added: list[tuple[tuple[int, int], str]] = []
        self.removed: set[int] = set()
        self.keys: set[str] = set()
        """The keys, keywords or parameters that were added."""

    def add(self, index: int, text: str, key: str | None = None, rank: int = 0) -> None:
        """Put `text` before the original item `index`. Of several at one place, the lowest `rank` comes first."""
        if key in self.keys:
            raise NoFixError(f"`{key}` would be added twice")
        self.keys |= {key} if key else set()
        self._added.append(((index, rank), text))

    def drops(self, item: cst.CSTNode) -> bool:
        return self._items.index(item) in self.removed

    def is_empty(self) -> bool:
        return len(self.removed) == len(self._items) and not self._added

    def splices(self) -> Iterator[Splice]:
        kept = [index for index in range(len(self._items)) if index not in self.removed]
        added = sorted(self._added, key=lambda entry: entry[0])
        if not kept:
            yield self._refill([text for _, text in added])
            return
        groups: dict[int | None, list[str]] = {}
        for (place, _), text in added:
            groups.setdefault(max((index for index in kept if index < place), default=None), []).append(text)
        if added:
            yield from self._enclose_generator()
        for index, texts in groups.items():
            yield from self._prepend(kept[0], texts) if index is None else self._append(index, texts)
        for index in self.removed:
            yield self._remove(index, kept[-1])

    def _refill(self, texts: list[str]) -> Splice:
        span = _inside(self._view, self._node) or Span(self._spans[0].start, self._spans[-1].end)
        if any(is_comment(line) for line in self._view.slice(span).splitlines()):
            raise NoFixError("a comment is in the way")
        lone = "," if isinstance(self._node, cst.Tuple) and len(texts) == 1 else ""
        return Splice(span, ", ".join(texts) + lone)

    def _enclose_generator(self) -> Iterator[Splice]:
        value = getattr(self._items[0], "value", None)
        if isinstance(value, cst.GeneratorExp) and not value.lpar:
            yield insertion(self._spans[0].start, "(")
            yield insertion(self._spans[0].end, ")")

    def _prepend(self, index: int, texts: list[str]) -> Iterator[Splice]:
        start = self._spans[index].start
        gap = "\n" + self._view.rows.before(start) if self._is_alone(index) else " "
        yield insertion(start, "".join(f"{text},{gap}" for text in texts))

    def _append(self, index: int, texts: list[str]) -> Iterator[Splice]:
        rows, (start, end) = self._view.rows, self._spans[index]
        comma = self._comma_end(index)
        if self._is_alone(index):
            margin = rows.before(start)
            lines = ",".join(f"\n{margin}{self._broken(text, margin)}" for text in texts)
            if comma is None:
                yield insertion(end, ",")
            yield insertion(rows.end(rows.at(comma or end)), lines + ("," if comma else ""))
            return
        text = "".join(f", {text}" for text in texts)
        leader = max((span.start for span in self._spans[: index + 1] if self._starts_row(span)), default=None)
        # Items that hang one to a row, with the closing bracket behind the last.
        is_column = index > 0 and all(map(self._starts_row, self._spans[1 : index + 1]))
        if leader is not None and (is_column or too_long(rows.lines[rows.at(end)] + text, "", self._style)):
            text = "".join(f",\n{rows.before(leader)}{text}" for text in texts)
        # The comma of `(a,)` makes the tuple, and is not a wish for one item a line.
        sole = isinstance(self._node, cst.Tuple) and len(self._items) == 1
        yield Splice(Span(end, comma if sole and comma else end), text)

    def _remove(self, index: int, last_kept: int) -> Splice:
        rows, (start, end) = self._view.rows, self._spans[index]
        if self._is_alone(index):
            return Splice(Span(rows.end(rows.at(start) - 1), rows.end(rows.at(self._comma_end(index) or end))), "")
        if index < last_kept:
            span, gap = Span(start, self._spans[index + 1].start), Span(end, self._spans[index + 1].start)
        else:
            span, gap = Span(self._spans[index - 1].end, end), Span(self._spans[index - 1].end, start)
        if "#" in self._view.slice(gap):
            raise NoFixError("a comment is in the way")
        return Splice(span, "")

    def _broken(self, text: str, margin: str) -> str:
        """An item that is too long for its own row, broken as the formatter would."""
        if not too_long(text + ",", margin, self._style) or not isinstance(self._node, (cst.Call, cst.Dict)):
            return text
        opening, closing = ("f(", ")") if isinstance(self._node, cst.Call) else ("{", "}")
        outer = margin.removesuffix(self._style.indent)
        rows = (format_line(f"{opening}{text},{closing}", outer, self._style) or "").split("\n")[1:-1]
        return "\n".join(rows).lstrip().removesuffix(",") if rows and margin_of(rows[0]) == margin else text

    def _comma_end(self, index: int) -> int | None:
        comma = getattr(self._items[index], "comma", None)
        if not isinstance(comma, cst.Comma):
            return None
        return self._view.text.index(",", self._view.span(comma).start) + 1

    def _starts_row(self, span: Span) -> bool:
        return not self._view.rows.before(span.start).strip() and _inside(self._view, self._node) is not None

    def _is_alone(self, index: int) -> bool:
        """Whether the item has its rows to itself."""
        rest = self._view.rows.after(self._comma_end(index) or self._spans[index].end)
        return self._starts_row(self._spans[index]) and (not rest.strip() or is_comment(rest))
