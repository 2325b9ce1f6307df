"""What one fix changes in one file, and the text edits that come of it."""

import re
from collections.abc import Iterator
from textwrap import dedent

import libcst as cst

from resumelint.edits.blocks import BlockEdit, Changes, Chunk, Geometry, kind_of
from resumelint.edits.brackets import Bracket, BracketEdit
from resumelint.edits.errors import NoFixError
from resumelint.edits.rows import unix
from resumelint.edits.snippets import fit_new, reflow
from resumelint.edits.splices import Span, Splice, in_order, narrowed, spliced
from resumelint.edits.style import FormatSettings
from resumelint.edits.tree import Tree
from resumelint.edits.view import ModuleView, Statement, statements_on
from resumelint.findings import TextEdit
from resumelint.source.rows import LINE_END

_FORMATTER_SWITCH = re.compile(r"# ?fmt: ?(on|off)\b")


class Draft:
    """The edits are kept by node, and become text only at the end."""

    def __init__(self, view: ModuleView, settings: FormatSettings) -> None:
        self.view = view
        self.settings = settings
        self.style = settings.style(view.indent, view.quote)
        self.changes = Changes()
        self.brackets: dict[cst.CSTNode, BracketEdit] = {}
        self.reserved: dict[str, list[cst.CSTNode]] = {}
        """The names that this fix introduces, each with its scopes."""
        self._splices: list[tuple[cst.CSTNode, Splice]] = []

    def splice(self, node: cst.CSTNode, splice: Splice) -> None:
        """Change text within the logical line that holds `node`."""
        self._splices.append((node, splice))

    def bracket(self, node: Bracket) -> BracketEdit:
        return self.brackets.setdefault(node, BracketEdit(self.view, node, self.style))

    def geometry(self, statement: Statement) -> Geometry:
        return Geometry(self.view, self.view.block(statement), self.style.indent)

    def remove(self, statement: Statement, moved: bool = False) -> None:
        if statement in self.changes.removed:
            raise NoFixError("two edits of one fix remove the same statement")
        self.changes.removed[statement] = "moved" if moved else "deleted"

    def new_code(self, code: str, beside: Statement) -> Chunk:
        """Statements in the file's style, at the indent of `beside`."""
        rows = fit_new(code, self.geometry(beside).margin, self.style)
        body = Tree(dedent(unix(code)) + "\n").module.body
        if not body:
            raise NoFixError("there is no statement to insert")
        return Chunk(rows, kind_of(statements_on(body[0])[0]), kind_of(statements_on(body[-1])[-1]))

    def copy(self, statement: Statement) -> Chunk:
        """The statement on rows of its own, with its comments and the edits made inside it."""
        view, geometry = self.view, self.geometry(statement)
        line = geometry.line_of(statement)
        siblings = statements_on(line)
        start, end = view.extent(statement)
        if statement is siblings[-1]:
            end = view.rows.end(geometry.last_row(line))
        code = unix(spliced(view.text, Span(start, end), self._line_splices()))
        above = (
            view.rows.lines[geometry.comment_row(line) : geometry.first_row(line)] if statement is siblings[0] else []
        )
        return Chunk([*above, *(geometry.margin + code).split("\n")], kind_of(statement), kind_of(statement))

    def splices(self) -> list[Splice]:
        if any(outer in self.changes.removed for s in self.changes.statements() for outer in self.view.ancestors(s)):
            raise NoFixError("statements change inside one that is moved or deleted")
        blocks = dict.fromkeys(map(self.view.block, self.changes.statements()))
        # Where an inner block and an outer one both end, what is added to the inner one comes first.
        innermost_first = sorted(blocks, key=lambda block: -len(list(self.view.ancestors(block))))
        edits = [BlockEdit(Geometry(self.view, b, self.style.indent), self.changes, self.copy) for b in innermost_first]
        rewritten = [span for edit in edits for span in edit.rewritten()]
        inline = [s for s in self._line_splices() if not any(span.covers(s.span) for span in rewritten)]
        return in_order([*inline, *(splice for edit in edits for splice in edit.splices())])

    def edits(self) -> list[TextEdit]:
        newline = self.view.source.newline
        splices = [narrowed(self.view.text, Splice(span, LINE_END.sub(newline, text))) for span, text in self.splices()]
        return [self._text_edit(splice) for splice in splices if splice.text or splice.span.start < splice.span.end]

    def _line_splices(self) -> list[Splice]:
        """The edits within logical lines, each such line broken anew if need be."""
        lines: dict[Span | None, list[Splice]] = {}
        in_brackets = [(node, splice) for node, edit in self.brackets.items() for splice in edit.splices()]
        for node, splice in (*self._splices, *in_brackets):
            lines.setdefault(self.view.logical_line(node), []).append(splice)
        return [splice for line, splices in lines.items() for splice in self._reflowed(line, splices)]

    def _reflowed(self, line: Span | None, splices: list[Splice]) -> Iterator[Splice]:
        if line is not None and _FORMATTER_SWITCH.findall(self.view.text, 0, line.start)[-1:] != ["off"]:
            line = Span(line.start, max(line.end, *(splice.span.end for splice in splices)))
            margin = self.view.rows.before(line.start)
            edited = unix(spliced(self.view.text, line, splices))
            laid_out = reflow(unix(self.view.slice(line)), edited, margin, margin, self.style)
            if laid_out != edited:
                yield Splice(line, laid_out)
                return
        yield from splices

    def _text_edit(self, splice: Splice) -> TextEdit:
        view = self.view
        location = view.location(splice.span)
        if location.cell is not None:
            first, last = map(view.rows.at, splice.span)
            if view.location(Span(splice.span.end, splice.span.end)).cell != location.cell:
                raise NoFixError("the edit would span cells")
            own = view.source.lines(location.cell)[location.start.row - 1 :]
            masked = [
                row for row, line in zip(range(first, last + 1), own, strict=False) if line != view.rows.lines[row]
            ]
            if any(splice.span.start < view.rows.end(row) and view.rows.start(row) < splice.span.end for row in masked):
                raise NoFixError("a magic or shell line is in the way")
        return TextEdit(location, splice.text)
