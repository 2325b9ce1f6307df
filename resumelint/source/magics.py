"""Turning a notebook cell into plain Python, row for row, by masking what only IPython understands."""

from __future__ import annotations

import re

from resumelint.source.rows import LINE_END

# A masked row keeps its own text in a comment, so an edit that moves the row can put it back.
MARK = "# ipython: "
_STATEMENT = f"pass  {MARK}"
_VALUE = f"get_ipython()  {MARK}"

_PYTHON_CELL_MAGICS = frozenset({"capture", "debug", "memit", "prun", "time", "timeit"})
_CELL_START = re.compile(r"(?<![^\r\n])(#[ \t]*%%[^\r\n]*)")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_AUTOMAGICS = "cat|cd|conda|cp|env|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|rm|run|tensorboard|autoreload|uv"
_COMMAND = re.compile(
    rf"[%!?]|[\w.*\[\]]+\?\??\s*$|(?:{_AUTOMAGICS})[ \t]+(?!(?:if|in|is|and|or|not)\b)(?:[\w~$'\"]|[-./]+[\w/.]|\.\.)"
)
_ASSIGNED_COMMAND = re.compile(r"[\w.,()\[\] \t]+=[ \t]*(?=!|%\w)")
_TIMED = re.compile(r"%time (?![ \t]*(?:$|[-#!%]|(?:for|while|if|with)\b))")
_TOKEN = re.compile(r"""\\.|\\$|'''|\"\"\"|['"#()\[\]{}]""")


def mask(lines: list[str]) -> list[str]:
    """The rows of a cell as Python. Code keeps its row and column."""
    magic = _CELL_MAGIC.match(next((line for line in lines if line.strip()), ""))
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return [MARK + line for line in lines]
    masked = []
    scanner = _Scanner()
    in_command = False
    for line in lines:
        if in_command:
            masked.append(MARK + line)
        else:
            masked.append(_mask_row(line) if scanner.between_statements else line)
            scanner.feed(masked[-1])
        in_command = len(masked[-1]) != len(line) and line.endswith("\\")
    return masked


def mask_script(text: str) -> str:
    """A script as Python. Only one that `# %%` rows divide into cells may hold magics."""
    if "%%" not in text or len(parts := _CELL_START.split(text)) == 1:
        return text
    cells = (zip(mask(LINE_END.split(part)), [*LINE_END.findall(part), ""], strict=True) for part in parts)
    return "".join(row + ending if row != MARK else ending for cell in cells for row, ending in cell)


def unmask(text: str) -> str:
    """Undo `mask` in text that was copied from a masked cell."""
    return text.replace(_STATEMENT, "").replace(_VALUE, "").replace(MARK, "")


def _mask_row(line: str) -> str:
    code = line.lstrip()
    indent = line[: len(line) - len(code)]
    if timed := _TIMED.match(code):
        return f"{indent}pass; {code[timed.end() :]}"  # as wide as "%time "
    if _COMMAND.match(code):
        return indent + _STATEMENT + code
    if assigned := _ASSIGNED_COMMAND.match(code):
        return indent + assigned[0] + _VALUE + code[assigned.end() :]
    return line


class _Scanner:
    """Follows strings and brackets, because a row that starts with `%` or `!=` inside them is Python."""

    def __init__(self) -> None:
        self._quote = ""
        self._depth = 0
        self._continued = False

    @property
    def between_statements(self) -> bool:
        return not (self._quote or self._depth or self._continued)

    def feed(self, line: str) -> None:
        self._continued = False
        for token in _TOKEN.findall(line):
            if token[0] == "\\":
                self._continued = token == "\\"
            elif self._quote:
                self._quote = "" if token.startswith(self._quote) else self._quote
            elif token == "#":
                break
            elif token[0] in "'\"":
                self._quote = token
            else:
                self._depth = max(0, self._depth + (1 if token in "([{" else -1))
        if len(self._quote) == 1 and not self._continued:
            self._quote = ""
