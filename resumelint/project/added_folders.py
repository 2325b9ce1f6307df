"""The project's folders that a script puts on `sys.path`, told from the names in the lines that do it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from resumelint.project.skim import without_prose
from resumelint.source.workspace import Workspace

_ADDS = re.compile(r"\bsys\.path *(?:\.(?:insert|append|extend)\(|\+?=(?!=))")
_BARE_IMPORT = re.compile(r"\nimport +(\w+)[ \t\r]*(?=[\n#])")
_LITERAL = re.compile(r"""["']([\w./-]{1,200})["']""")
_ASSIGNED = re.compile(r"[ \t]*(\w+) *=(?!=)")


def added_folders(workspace: Workspace, script: Path, root: Path, text_of: Callable[[Path], str]) -> list[Path]:
    """Those that it adds itself, or by importing a neighbour that is there for the purpose, such as `_init_paths`."""
    text = text_of(script)
    lines = _adding_lines(text)
    for name in dict.fromkeys(_BARE_IMPORT.findall(f"\n{text}")):
        neighbour = script.with_name(f"{name}.py")
        if workspace.is_file(neighbour):
            lines += _adding_lines(text_of(neighbour))
    bases = [folder for folder in script.parents if folder.is_relative_to(root)]
    found = (next(filter(workspace.is_dir, _candidates(line, bases)), None) for line in lines)
    return list(dict.fromkeys(filter(None, found)))


def _adding_lines(text: str) -> list[str]:
    """The lines that add to `sys.path` or call a function that does, and those that set the names they use."""
    if "sys.path" not in text:
        return []
    lines, adders, function = without_prose(text).splitlines(), set(), ""
    for line in lines:
        if line[:1].strip():
            function = line.removeprefix("def ").partition("(")[0] if line.startswith("def ") else ""
        if function and _ADDS.search(line):
            adders.add(function)
    adding = [line for line in lines if _ADDS.search(line) or line.strip().partition("(")[0] in adders]
    used = {word for line in adding for word in re.findall(r"\w+", line)}
    return adding + [line for line in lines if (target := _ASSIGNED.match(line)) and target[1] in used]


def _candidates(line: str, bases: list[Path]) -> Iterator[Path]:
    """What the line's path is relative to is not worked out: it is the nearest folder above that has it."""
    parts = [part for text in _LITERAL.findall(line) for part in text.split("/") if part.strip(".")]
    return (base.joinpath(*parts) for base in bases if parts)
