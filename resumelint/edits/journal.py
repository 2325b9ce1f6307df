"""The record that lies beside each file of a fix while it is written, from which a killed run is finished or undone.

A journal is in the user's repository, so it is not trusted: it counts only in the very file that this user's run made,
never in a copy, and it speaks only for one regular file in its own folder.
"""

from __future__ import annotations

import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

_PAGE = 4096
_NAME = re.compile(r"\.resumelint-[0-9a-f]{16}\.journal")


@dataclass(frozen=True)
class Journal:
    path: Path
    target: Path
    before: bytes
    after: bytes

    @classmethod
    def beside(cls, file: Path, before: bytes, after: bytes) -> Journal:
        target = Path(os.path.realpath(file))
        return cls(target.with_name(f".resumelint-{os.urandom(8).hex()}.journal"), target, before, after)

    def aside(self, kind: str) -> Path:
        """Where the `old` or the `new` content waits to be renamed."""
        return self.target.with_name(f".{self.target.name[:40]}{self.path.stem}.{kind}")

    def save(self, group: Iterable[Journal], held: ExitStack) -> None:
        file = held.enter_context(open(self.path, "xb", opener=open_privately))  # noqa: SIM115
        _lock(file)
        others = [os.path.relpath(each.path, self.path.parent) for each in group]
        contents = [data.decode("latin-1") for data in (self.before, self.after)]
        file.write(json.dumps([os.fstat(file.fileno()).st_ino, self.target.name, others, *contents]).encode())
        file.flush()
        os.fsync(file.fileno())

    def discard(self) -> None:
        for path in (self.aside("new"), self.aside("old"), self.path):
            with suppress(OSError):
                path.unlink()

    def is_unedited(self, now: bytes) -> bool:
        """Whether this is the old content, the new, or a write in place that was cut off after a page or at its end."""
        alike = len(os.path.commonprefix([now, self.after]))  # noqa: RUF071
        cut = alike if alike == len(self.after) else alike - alike % _PAGE
        return now in (self.before, self.after, self.after[:cut] + self.before[cut:])

    def holds_fix(self, now: bytes) -> bool:
        """Whether this content, which the user may have edited, is nearer to the new than to the old."""
        own, old, new = (set(pairwise([b"", *data.splitlines(), b""])) for data in (now, self.before, self.after))
        return bool(now) and len(own ^ new) < len(own ^ old)


def open_privately(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


def recover(files: Iterable[Path], write: bool) -> Iterator[str]:
    """Settle each fix that a killed run left in the folders of these files, and say what became of it."""
    folders = {Path(os.path.realpath(file)).parent if os.path.islink(file) else file.parent for file in files}
    seen: set[Path] = set()
    for path in sorted(path.parent.resolve() / path.name for each in folders for path in each.glob(".*.journal")):
        if path in seen or not _NAME.fullmatch(path.name):
            continue
        try:
            with ExitStack() as held:
                first, paths = _load(path, held)
                seen.update(paths)
                others = (_load(other, held)[0] for other in paths if other != path and os.path.lexists(other))
                group = [each for each in (first, *others) if each]
                if not write:
                    yield f"{path} is left from an interrupted fix, which the next run that may write will settle"
                    continue
                # All the journals are there from before the first file is written until after the last.
                if len(group) == len(paths):
                    yield _settle(group)
            for each in group:
                each.discard()
            for empty in (each for each in paths if os.path.lexists(each) and not each.stat().st_size):
                empty.unlink()
        except (BlockingIOError, FileNotFoundError):
            continue  # another run is at work on it
        except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
            yield f"{path} may be left from half a fix, but was not used: {error}. Look over the files, then delete it"


def _load(path: Path, held: ExitStack) -> tuple[Journal | None, list[Path]]:
    """A journal, or None if its run was killed before it wrote a byte, and the paths of all that its fix has."""
    status = path.lstat()
    is_own = sys.platform == "win32" or status.st_uid == os.geteuid()
    if not (_NAME.fullmatch(path.name) and stat.S_ISREG(status.st_mode) and is_own):
        raise ValueError("it is not a journal of yours")
    file = held.enter_context(open(path, "r+b"))  # noqa: SIM115
    _lock(file)
    if not (data := file.read()):
        return None, [path]
    inode, name, others, before, after = json.loads(data)
    target = path.with_name(name)
    if inode != status.st_ino or target.is_symlink() or (target.exists() and not target.is_file()):
        raise ValueError("it was not written here, or not for a regular file")
    paths = {path, *(Path(os.path.normpath(path.parent / other)) for other in others)}
    return Journal(path, target, before.encode("latin-1"), after.encode("latin-1")), sorted(paths)


def _settle(group: list[Journal]) -> str:
    """Bring the files that the user has not edited into line with those that they have, or else undo the fix."""
    from resumelint.edits.write import write

    now = {each: each.target.read_bytes() if each.target.exists() else b"" for each in group}
    unedited = [each for each in group if each.is_unedited(now[each])]
    votes = {each.holds_fix(now[each]) for each in group if each not in unedited}
    names = ", ".join(str(each.target) for each in group)
    if len(votes) > 1:
        raise ValueError(f"only some of {names} hold the fix, and both sides were edited since")
    finish = votes.pop() if votes else all(now[each] == each.after for each in group)
    wanted = {each: each.after if finish else each.before for each in unedited}
    changes = {each.target: (now[each], data) for each, data in wanted.items() if data != now[each]}
    if failures := write(changes, [frozenset(changes)]):
        raise ValueError(failures[0])
    return f"an interrupted fix of {names} was {'finished' if finish else 'undone'}"


def _lock(file: BinaryIO) -> None:
    """Raises BlockingIOError while another run holds the file. A lock ends with its process."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            return  # many a cluster's file system has no locks
