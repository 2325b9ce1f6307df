"""The folder in which the command runs, and copies of it as a kill would have left it."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from resumelint.verify import processes, view

_CLOCK_TICK = 0.005


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    entries: tuple[tuple[Path, os.stat_result], ...]
    """What the command made or changed, in the order of its last change."""


class Scratch:
    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self.folder = root, folder
        self.out, self.view, self.tmp = root / "out", root / "view", root / "tmp"
        self.cwd = view.within(self.view, folder)
        self.began = time.time()
        self._pristine: dict[Path, os.stat_result] = {}
        self._snapshots = 0

    def reset(self, snapshot: Snapshot | None) -> None:
        """Make the disk what it was at the snapshot, or before the first launch."""
        for folder in (self.out, self.view, self.tmp):
            processes.remove(str(folder))
            folder.mkdir()
        view.mirror(self.folder, self.view)
        self._pristine = dict(self._listing())
        if snapshot is None:
            return
        for path, _ in sorted(snapshot.entries, key=lambda entry: entry[0]):
            _copy(snapshot.folder / path.relative_to(self.root), path)
        # Scripts pick the newest checkpoint by either time, and a change time can only be set by waiting for it.
        for index, (path, status) in enumerate(snapshot.entries):
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)
            if len(snapshot.entries) - index < 100:
                time.sleep(_CLOCK_TICK)

    def snapshot(self, emptied: Path | None = None) -> Snapshot:
        """Copy what the command has written. `emptied` is a file that it has only just opened for writing."""
        self._snapshots += 1
        folder = self.root / f"kill-{self._snapshots}"
        entries = []
        for path, status in self._listing():
            known = self._pristine.get(path)
            if path != emptied and (known is None or known.st_ctime_ns != status.st_ctime_ns):
                with suppress(FileNotFoundError, shutil.SpecialFileError):  # a logger's own thread may still be at work
                    _copy(path, folder / path.relative_to(self.root))
                    entries.append((path, status))
        if emptied and self.holds(emptied) and emptied.parent.is_dir():
            empty = folder / emptied.relative_to(self.root)
            empty.parent.mkdir(parents=True, exist_ok=True)
            empty.touch()
            entries.append((emptied, empty.stat()))
        return Snapshot(folder, tuple(sorted(entries, key=lambda entry: entry[1].st_ctime_ns)))

    def holds(self, path: Path) -> bool:
        """Whether the path is among the command's lasting output."""
        return path.is_relative_to(self.out) or path.is_relative_to(self.view)

    def was_there(self, path: Path) -> bool:
        return not path.is_relative_to(self.root) or path in self._pristine

    def original(self, path: Path | str) -> Path:
        """The user's own path for one in the view."""
        path = self.cwd / path
        return os.sep / path.relative_to(self.view) if path.is_relative_to(self.view) else path

    def shown(self, text: Path | str) -> str:
        """Text with the scratch folder's paths as the user would write them."""
        text = str(text).replace(str(self.out), "{out}").replace(f"{self.cwd}{os.sep}", "")
        return text.replace(str(self.view), "").replace(f"{self.folder}{os.sep}", "")

    def _listing(self) -> Iterator[tuple[Path, os.stat_result]]:
        for top in (self.out, self.view):
            for parent, folders, files in os.walk(top):
                for name in (*folders, *files):
                    with suppress(FileNotFoundError):
                        yield Path(parent, name), os.lstat(os.path.join(parent, name))


@contextmanager
def scratch_for(folder: Path, keep: bool) -> Iterator[Scratch]:
    root = Path(tempfile.mkdtemp(prefix="resumelint-")).resolve()
    command = [sys.executable, "-B", processes.__file__, str(root), "keep" if keep else "remove"]
    # In a session of its own, the janitor outlives a Ctrl-C or a SIGKILL for long enough to clean up.
    janitor = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        yield Scratch(root, folder.resolve())
    finally:
        janitor.communicate()


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        target.mkdir(parents=True, exist_ok=True)
    elif source.is_symlink() or source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # never write through a link to the user's file
        shutil.copy2(source, target, follow_symlinks=False)
    else:
        raise shutil.SpecialFileError(source)
