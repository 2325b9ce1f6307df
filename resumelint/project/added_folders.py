"""The project's folders that a script puts on `sys.path`, told from the strings in the statements that do it."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from resumelint.project.summarise import dotted
from resumelint.project.summary import Import
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace

_ADDS = ("sys.path.insert", "sys.path.append", "sys.path.extend")


def added_folders(workspace: Workspace, script: Path, imports: Sequence[Import], root: Path) -> list[Path]:
    """Those that it adds itself, or by importing a neighbour that is there for the purpose, such as `_init_paths`."""
    neighbours = [
        script.with_name(f"{each.bound}.py") for each in imports if each.path == (each.bound,) and not each.level
    ]
    statements: list[ast.AST] = []
    for path in (script, *filter(workspace.is_file, neighbours)):
        with suppress(UnreadableError):
            statements += _adding(workspace.parse(path).tree()) if b"sys.path" in workspace.read_bytes(path) else []
    bases = [folder for folder in script.parents if folder.is_relative_to(root)] if statements else []
    found = (next(filter(workspace.is_dir, _candidates(each, bases)), None) for each in statements)
    return list(dict.fromkeys(filter(None, found)))


def _adding(tree: ast.Module) -> list[ast.AST]:
    """What adds to `sys.path` or calls a function that does, and the assignments of the names that these use."""
    nodes = list(ast.walk(tree))
    adders = {each.name for each in tree.body if isinstance(each, ast.FunctionDef) and any(map(_adds, ast.walk(each)))}
    adding = [each for each in nodes if _adds(each) or (isinstance(each, ast.Call) and dotted(each.func) in adders)]
    adding.sort(key=lambda each: getattr(each, "lineno", 0))
    used = {name.id for each in adding for name in ast.walk(each) if isinstance(name, ast.Name)}
    return adding + [each for each in nodes if isinstance(each, ast.Assign) and dotted(each.targets[0]) in used]


def _adds(node: ast.AST) -> bool:
    if isinstance(node, ast.Assign | ast.AugAssign):
        return dotted(node.targets[0] if isinstance(node, ast.Assign) else node.target) == "sys.path"
    return isinstance(node, ast.Call) and dotted(node.func) in _ADDS


def _candidates(node: ast.AST, bases: list[Path]) -> Iterator[Path]:
    """What the statement's path is relative to is not worked out: it is the nearest folder above that has it."""
    constants = [each for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str)]
    constants.sort(key=lambda each: (each.lineno, each.col_offset))
    parts = [part for each in constants for part in str(each.value).split("/") if part.strip(".")]
    return (base.joinpath(*parts) for base in bases if parts)
