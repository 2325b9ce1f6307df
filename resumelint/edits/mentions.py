"""Searches a small project's text for a name, to tell whether a helper has other callers."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from resumelint.edits.style import FormatSettings
from resumelint.project.root import is_shared
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace

_MAX_ENTRIES = 400
_IMPORT = re.compile(rb"^[ \t]*from [\w.]+ import (\([^)]*\)|.*)", re.MULTILINE)
_COMMENT = re.compile(rb"^[ \t]*#.*", re.MULTILINE)


def count_mentions(workspace: Workspace, name: str, paths: Sequence[Path]) -> int | None:
    """In the project that holds these files. An import counts only if it gives another name."""
    root = Path(os.path.commonpath([FormatSettings(workspace, path).root for path in paths]))
    word = re.compile(rb"\b%s\b" % name.encode())
    alias = re.compile(rb"\b%s\s+as\b" % name.encode())
    if is_shared(root):
        return None
    try:
        found = list(islice(_entries(workspace, root), _MAX_ENTRIES))
        if len(found) == _MAX_ENTRIES:
            return None
        texts = [workspace.read_bytes(path) for path in {*found, *paths} if path.suffix in (".py", ".ipynb")]
    except UnreadableError:
        return None
    return sum(len(word.findall(_IMPORT.sub(b"", _COMMENT.sub(b"", text))) + alias.findall(text)) for text in texts)


def _entries(workspace: Workspace, folder: Path) -> Iterator[Path]:
    names = workspace.entries(folder)
    for name in () if "pyvenv.cfg" in names else names:
        yield folder / name
        if name.endswith("/") and not name.startswith("."):
            yield from _entries(workspace, folder / name)
