"""Where a file restores training state, told from its syntax alone: no walk may ever come there."""

from __future__ import annotations

import ast
from collections import defaultdict
from pathlib import Path

from resumelint.findings import Location, Position
from resumelint.source.outline import parse_quietly
from resumelint.source.workspace import Workspace

# Weights alone are no sign of a resume. These, in a class's name or a checkpoint's key, are.
_STATE_WORDS = ("optim", "sched", "scaler", "dataloader", "sampler")
_STATE_MEMBERS = ("step", "zero_grad", "param_groups")


def restores_in(path: Path, workspace: Workspace) -> tuple[Location, ...]:
    data = workspace.read_bytes(path)
    if b"load_state" not in data and b"set_optimizer_state_dict" not in data:
        return ()
    source = workspace.read(path)
    lines = source.rows.lines
    try:
        nodes = list(ast.walk(parse_quietly("\n".join(lines))))
    except SyntaxError:  # newer than this Python
        return ()

    def position(row: int, offset: int) -> Position:
        return Position(row, len(lines[row - 1].encode()[:offset].decode()) + 1)

    known = _Known(nodes)
    calls = [node for node in nodes if isinstance(node, ast.Call) and known.restores(node)]
    return tuple(
        source.location(
            position(call.lineno, call.col_offset), position(call.end_lineno or 1, call.end_col_offset or 0)
        )
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset))
    )


class _Known:
    """What one file shows of its objects: what makes them, and how they are used."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self._imports: dict[str, str] = {}
        self._makers: defaultdict[str, list[ast.expr]] = defaultdict(list)
        self._stepped: set[str] = set()
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", "")
                self._imports |= {each.asname or each.name: f"{module}.{each.name}" for each in node.names}
            elif isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
                self._makers[_dotted(node.targets[0] if isinstance(node, ast.Assign) else node.target)] += [node.value]
            elif isinstance(node, ast.arg) and node.annotation:
                self._makers[node.arg].append(node.annotation)
            elif isinstance(node, ast.Attribute) and node.attr in _STATE_MEMBERS:
                self._stepped.add(_dotted(node.value))

    def restores(self, call: ast.Call) -> bool:
        owner, _, method = _dotted(call.func).rpartition(".")
        if method == "load_state":
            return any("accelerate" in name for name in self._imports.values())
        if method != "load_state_dict":
            return method == "set_optimizer_state_dict"
        given = (part for arg in (*call.args, *call.keywords) for part in ast.walk(arg))
        keys = [part.value.lower() for part in given if isinstance(part, ast.Constant) and isinstance(part.value, str)]
        if any(_names_state(key.rpartition("/")[2]) or key.partition("_")[0] == "opt" for key in keys):
            return True
        return owner not in ("", "self") and (owner in self._stepped or any(map(self._is_state, self._makers[owner])))

    def _is_state(self, maker: ast.expr) -> bool:
        if isinstance(maker, ast.Call) and any(
            _dotted(getattr(arg, "func", arg)).endswith(".parameters") for arg in maker.args
        ):
            return True
        first, _, rest = _dotted(getattr(maker, "func", maker)).partition(".")
        return first in self._imports and _names_state(f"{self._imports[first]}.{rest}".lower())


def _names_state(text: str) -> bool:
    return any(word in text for word in _STATE_WORDS)


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
