"""The outline of a file whose syntax is newer than the running Python, taken from libcst alone.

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
from resumelint.source.outline import TopStatement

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
_DEFINITIONS = (cst.FunctionDef, cst.ClassDef)
_MAIN_GUARD = re.compile(r"""\(?\s*(__name__\s*==\s*(['"])__main__\2|(['"])__main__\3\s*==\s*__name__)\s*\)?""")


def parse_whole(lines: Sequence[str]) -> Fragment:
    """Raises one of PARSE_ERRORS, or LimitError."""
    text = "\n".join(lines) + "\n"
    if len(_NESTING.findall(text)) > MAX_DEPTH or len(_BRACKETS.findall(text)) > 200:
        _try_elsewhere(text)
    fragment = Fragment(lines, 1, len(lines), (), indented=False)
    pending: list[tuple[cst.CSTNode, int]] = [(fragment.module, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise LimitError(TOO_DEEP)
        pending += [(child, depth + 1) for child in _children(node)]
    return fragment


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


def outline(fragment: Fragment) -> list[TopStatement]:
    """One entry for each of the fragment's statements."""
    statements = []
    for node in fragment.statements:
        rows = _rows(fragment, node)
        statement = TopStatement(rows[0], rows[-1], defines=node.name.value if isinstance(node, _DEFINITIONS) else None)
        loose, kept = set(rows), set[int]()
        for inner in _module_level(node):
            statement.binds.update(_bound_by(inner))
            if _is_main_guard(inner) and isinstance(inner, cst.If):
                loose -= set(range(_rows(fragment, inner)[0], _rows(fragment, inner.body)[-1] + 1))
            elif _is_declaration(inner):
                loose -= set(_rows(fragment, inner))
            elif isinstance(inner, cst.BaseSmallStatement):
                kept.update(_rows(fragment, inner))
        statement.loose_rows = sorted(loose | kept)
        statements.append(statement)
    return statements


def _rows(fragment: Fragment, node: cst.CSTNode) -> range:
    first = node.decorators[0] if isinstance(node, _DEFINITIONS) and node.decorators else node
    return range(fragment.span(first)[0].row, fragment.span(node)[1].row + 1)


def _is_declaration(node: cst.CSTNode) -> bool:
    if isinstance(node, cst.Expr):
        return isinstance(node.value, (cst.SimpleString, cst.ConcatenatedString, cst.Ellipsis))
    return isinstance(node, _DEFINITIONS) or _is_import(node)


def _is_import(node: cst.CSTNode) -> bool:
    # Not by class: `lazy import` has classes of its own, which older releases of libcst lack.
    return isinstance(node, cst.BaseSmallStatement) and "Import" in type(node).__name__


def _is_main_guard(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.If) and bool(_MAIN_GUARD.fullmatch(cst.Module([]).code_for_node(node.test)))


def _module_level(statement: cst.CSTNode) -> Iterator[cst.CSTNode]:
    pending = [statement]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, cst.If) and _is_main_guard(node):
            pending += [node.orelse] if node.orelse else []
        elif not isinstance(node, (*_DEFINITIONS, cst.Lambda)):
            pending += _children(node)


def _bound_by(node: cst.CSTNode) -> list[str]:
    if isinstance(node, (*_DEFINITIONS, cst.TypeAlias)):
        return [node.name.value]
    if isinstance(node, cst.ImportStar):
        return ["*"]
    if isinstance(node, cst.ImportAlias):
        return [node.evaluated_alias or node.evaluated_name.partition(".")[0]]
    if isinstance(node, cst.WithItem) and node.asname:
        return _target_names(node.asname.name)
    if isinstance(node, (cst.AssignTarget, cst.AugAssign, cst.For, cst.NamedExpr)):
        return _target_names(node.target)
    return _target_names(node.target) if isinstance(node, cst.AnnAssign) and node.value else []


def _target_names(target: cst.BaseExpression) -> list[str]:
    if isinstance(target, (cst.Tuple, cst.List)):
        return [name for element in target.elements for name in _target_names(element.value)]
    return [target.value] if isinstance(target, cst.Name) else []
