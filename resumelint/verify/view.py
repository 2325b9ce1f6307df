"""A stand-in for the working folder, in which relative paths find the user's files and new files do no harm."""

from __future__ import annotations

import os
import shutil
from collections import deque
from pathlib import Path

_MOST_ENTRIES, _MOST_IN_A_FOLDER = 20_000, 2_000
_LARGEST_COPY, _ALL_COPIES = 1 << 20, 64 << 20
_CODE = (".py", ".sh")


def mirror(folder: Path, root: Path) -> None:
    """Make `folder` appear at its own absolute path under `root`, with its surroundings, so that `..` works too.

    Folders are real, so that they can take new files. Small files are copies, so that no shell command can write
    through to them and `__file__` leads to the view. Large files, and folders of very many, are links.
    """
    within(root, folder).mkdir(parents=True)
    for parent in folder.parents:
        for entry in _entries(parent)[:_MOST_ENTRIES]:
            if not os.path.lexists(link := within(root, entry.path)):
                link.symlink_to(entry.path)
    queue, entries_left, bytes_left = deque([_entries(folder)]), _MOST_ENTRIES, _ALL_COPIES
    while queue:
        for entry in queue.popleft():
            target = within(root, entry.path)
            if entry.is_symlink():
                text = os.readlink(entry.path)
                target.symlink_to(within(root, text) if Path(text).is_relative_to(folder) else text)
            elif entry.is_dir() and (inside := _worth_entering(entry, root, entries_left)) is not None:
                target.mkdir()
                entries_left -= len(inside)
                queue.append(inside)
            elif _worth_copying(entry, bytes_left):
                shutil.copy2(entry.path, target)
                bytes_left -= entry.stat().st_size
            else:
                target.symlink_to(entry.path)


def within(root: Path, path: Path | str) -> Path:
    return root / Path(path).relative_to(os.sep)


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def _worth_entering(folder: os.DirEntry[str], root: Path, entries_left: int) -> list[os.DirEntry[str]] | None:
    if folder.name == ".git" or Path(folder.path) == root.parent:
        return None
    inside = _entries(folder.path)
    is_environment = any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in inside)
    return None if is_environment or len(inside) > min(entries_left, _MOST_IN_A_FOLDER) else inside


def _worth_copying(entry: os.DirEntry[str], bytes_left: int) -> bool:
    if not entry.is_file() or not os.access(entry.path, os.R_OK):
        return False
    return entry.name.endswith(_CODE) or entry.stat().st_size <= min(_LARGEST_COPY, bytes_left)
