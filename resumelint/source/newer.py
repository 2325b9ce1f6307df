"""Putting syntax that is newer than the running Python in words that `ast` accepts, with the help of libcst.

Without `ast` as a guard, libcst could overflow the stack, which kills the process. So a file that holds enough
tokens to nest past the limit is first parsed in a process of its own.
"""

from __future__ import annotations

import dataclasses
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence

import libcst as cst

from resumelint.source.fragment import Fragment
from resumelint.source.limits import MAX_DEPTH, TOO_DEEP, LimitError
from resumelint.source.rows import Rows, splice

# Each level of nesting takes one of these. Strings and comments are counted too, which errs on the safe side.
_NESTING = re.compile(r"[-+*/%@&|^~<>.(\[{:]|and|await|for|if|lambda|not|or|yield")
_BRACKETS = re.compile(r"[(\[{]")
_TRIAL_SECONDS = 30
_REJECTED = 3
_TOO_MUCH = "this Python rejects its syntax, and it is too large or nested too deeply to be parsed another way"
_TRIAL = f"""
import gc, sys
sys.path[:] = sys.argv[1:]
gc.disable()
try:
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
except (ImportError, ValueError, OSError):
    pass
import libcst, os
try:
    libcst.parse_module(sys.stdin.buffer.read().decode())
except (libcst.ParserSyntaxError, libcst.CSTValidationError, libcst.CSTLogicError, SyntaxError):
    os._exit({_REJECTED})
os._exit(0)
"""
_STAR = re.compile(r"\*+")
_KEYWORD = re.compile(r"(?:lazy|type)([\s\\]+)(\w+)")


def lowered(lines: Sequence[str]) -> list[str]:
    """Every statement starts and ends where it did. Raises one of PARSE_ERRORS, or LimitError."""
    text = "\n".join(lines)
    if len(_NESTING.findall(text)) > MAX_DEPTH or len(_BRACKETS.findall(text)) > 200:
        _try_elsewhere(text + "\n")
    whole, rows = Fragment(lines, 1, len(lines), (), indented=False), Rows(text)
    changes = []
    for node, wording in _newer_nodes(whole.module):
        start, end = whole.span(node)
        at = rows.offset(start)
        if wording is _KEYWORD and (found := _KEYWORD.match(text, at)):
            changes.append((*found.span(), f"{found[2]}    {found[1]}"))
        elif wording is _STAR and (found := _STAR.search(text, at)):
            changes.append((*found.span(), " " * len(found[0])))
        elif isinstance(wording, str):
            breaks = end.row - start.row
            width = end.column - 1 if breaks else end.column - start.column - len(wording)
            changes.append((at, rows.offset(end), wording + "\\\n" * breaks + wording.rjust(width)))
    return splice(text, changes).split("\n")


def _newer_nodes(module: cst.Module) -> list[tuple[cst.CSTNode, str | re.Pattern[str]]]:
    """Each with the word to take out of it, or with the quote to put round the blanks that stand in for it."""
    found = []
    pending: list[tuple[cst.CSTNode, cst.CSTNode, int, bool]] = [(module, module, 0, False)]
    while pending:
        node, parent, depth, blanked = pending.pop()
        if depth > MAX_DEPTH:
            raise LimitError(TOO_DEEP)
        wording = None if blanked else _wording(node, parent)
        if wording is not None:
            found.append((node, wording))
        pending += [(child, node, depth + 1, blanked or isinstance(wording, str)) for child in _children(node)]
    return found


def _wording(node: cst.CSTNode, parent: cst.CSTNode) -> str | re.Pattern[str] | None:
    match node:
        case cst.TypeParameters():
            return ""
        case cst.FormattedString() | cst.TemplatedString():
            return '"'
        case cst.Tuple() if isinstance(parent, cst.ExceptHandler | cst.ExceptStarHandler):
            return '"'
        case cst.ExceptStarHandler() | cst.StarredDictComp() | cst.Index(star="*"):
            return _STAR
        case cst.StarredElement() if isinstance(parent, cst.Annotation | cst.BaseSimpleComp):
            return _STAR
        case cst.LazyImport() | cst.LazyImportFrom() | cst.TypeAlias():
            return _KEYWORD
    return None


def _try_elsewhere(text: str) -> None:
    # -I, and a path without the working directory, keep the user's modules from being imported.
    here = os.path.realpath(os.curdir)
    command = [sys.executable, "-I", "-c", _TRIAL, *(each for each in sys.path if os.path.realpath(each) != here)]
    try:
        done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=_TRIAL_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise LimitError(_TOO_MUCH) from None
    if done.returncode == _REJECTED:
        raise SyntaxError
    if done.returncode:
        raise LimitError(_TOO_MUCH)


def _children(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    for field in dataclasses.fields(node):
        value = getattr(node, field.name)
        for child in value if isinstance(value, (list, tuple)) else (value,):
            if isinstance(child, cst.CSTNode):
                yield child
