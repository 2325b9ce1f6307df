"""A throwaway copy of a project, which can be changed and put back many times."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CACHE = ".resumelint_cache"


class Scratch:
    """Files are copied, not linked, so that no write can reach the original."""

    def __init__(self, original: Path, folder: Path) -> None:
        self.original = original
        self.folder = folder
        shutil.copytree(original, folder, ignore=_not_copied)
        # Marks the root of the project, so that no finding depends on what lies round the copy.
        (folder / ".git").mkdir()
        files = (path for path in folder.rglob("*") if path.is_file())
        self._stamps = {path.relative_to(folder).as_posix(): _stamp(path) for path in sorted(files)}

    def changed(self) -> list[str]:
        return [file for file, stamp in self._stamps.items() if _stamp(self.folder / file) != stamp]

    def reset(self) -> None:
        for file in self.changed():
            shutil.copy2(self.original / file, self.folder / file)
            self._stamps[file] = _stamp(self.folder / file)
        shutil.rmtree(self.folder / CACHE, ignore_errors=True)


@contextmanager
def scratch_copy(original: Path) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="resumelint-benchmark-") as parent:
        yield Scratch(original, Path(parent).resolve() / original.name)


def _not_copied(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name in (".git", CACHE) or Path(folder, name).is_symlink()]


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size
