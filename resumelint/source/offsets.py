"""Where each libcst node stands in its text, and which node holds it.

libcst's metadata providers cost several times the parse. One pass of its code generator, which here follows the
original text rather than building a new one, gives offsets and parents together.
"""

from __future__ import annotations

from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState

from resumelint.source.garbage import without_collection

_BLANK = " \t\f\r\n\\"
_TRIVIA = (cst.SimpleWhitespace, cst.Newline)


class Offsets(CodegenState):
    """Is its own context manager for `record_syntactic_position`, as a generator for each node is slow."""

    def __init__(self, text: str, module: cst.Module) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self.text = text
        self.offset = 0
        self.inner: dict[cst.CSTNode, tuple[int, int]] = {}
        self.outer: dict[cst.CSTNode, tuple[int, int]] = {}
        self.starts: dict[int, list[cst.CSTNode]] = {}
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self.names: list[cst.Name] = []
        self._open: list[tuple[cst.CSTNode, int]] = []
        self._recording: list[tuple[cst.CSTNode, int, cst.CSTNode | None, cst.CSTNode | None]] = []
        self.exact = True
        """libcst gives back the text, but for white space."""
        with without_collection():
            module._codegen(self)

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        """The node as `PositionProvider` sees it: without its parentheses, comments and line ending."""
        return self.inner.get(node) or self.outer[node]

    def add_token(self, value: str) -> None:
        if self.text.startswith(value, self.offset):
            self.offset += len(value)
        else:
            self._catch_up(value)

    def _catch_up(self, value: str) -> None:
        """libcst loses some white space (`except E :`, form feeds) and supplies a missing final newline."""
        blank = not value.strip(_BLANK)
        offset = self.offset
        while not self.text.startswith(value, offset):
            if offset == len(self.text) or self.text[offset] not in (" \t\f" if blank else _BLANK):
                if not blank:
                    self.exact, self.offset = False, min(len(self.text), self.offset + len(value))
                return
            offset += 1
        self._open = [(node, offset if start == self.offset else start) for node, start in self._open]
        self._recording = [(r[0], offset if r[1] == self.offset else r[1], r[2], r[3]) for r in self._recording]
        self.offset = offset + len(value)

    def add_indent_tokens(self) -> None:
        self.add_token("".join(self.indent_tokens))

    def before_codegen(self, node: cst.CSTNode) -> None:
        if type(node) not in _TRIVIA:
            self._open.append((node, self.offset))

    def after_codegen(self, node: cst.CSTNode) -> None:
        if type(node) in _TRIVIA:
            return
        start = self._open.pop()[1]
        if self._open:
            self.parents[node] = self._open[-1][0]
        if node in self.inner:
            start = self.inner[node][0]
        else:
            self.outer[node] = (start, self.offset)
        self.starts.setdefault(start, []).append(node)
        if type(node) is cst.Name:
            self.names.append(node)

    def record_syntactic_position(
        self, node: cst.CSTNode, *, start_node: cst.CSTNode | None = None, end_node: cst.CSTNode | None = None
    ) -> Any:
        self._recording.append((node, self.offset, start_node, end_node))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        if error[0] is None:
            node, start, first, last = self._recording.pop()
            self.inner[node] = (
                start if first is None else self.span(first)[0],
                self.offset if last is None else self.span(last)[1],
            )
