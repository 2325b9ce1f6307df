"""The only door to the disk during analysis. It notes each question and answer, so the cache can ask again."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, cast

from resumelint.source.limits import MAX_FILE_BYTES, UnreadableError, too_large
from resumelint.source.text import SourceText, is_notebook

if TYPE_CHECKING:
    from resumelint.results import FileResult
    from resumelint.source.syntax import ParsedFile

Question = Literal["content", "entries", "kind", "names", "real"]
Observations = dict[tuple[Question, str], str]
"""What was asked about which path, and a short form of the answer."""

_T = TypeVar("_T")
_KEPT_BYTES = 2 << 20
"""How much source stays parsed from one entry point to the next. Trees take many times the room of their text."""
_recent: dict[Path, ParsedFile] = {}
"""Shared by all workspaces, as `--fix` makes one for each round."""
_CODE_SUFFIXES = (".py", ".ipynb")
_FOLDER_MARKS = frozenset({".git", ".gitignore", "pyvenv.cfg", "conda-meta"})


class Workspace:
    """A view of the files that does not change once seen. `overlay` stands in for what is on disk."""

    def __init__(self, overlay: Mapping[Path, bytes] | None = None) -> None:
        self.overlay: Mapping[Path, bytes] = {Path(os.path.abspath(p)): data for p, data in (overlay or {}).items()}
        self._overlay_by_target = {os.path.realpath(path): data for path, data in self.overlay.items()}
        self._data: dict[Path, bytes | UnreadableError] = {}
        self._texts: dict[Path, SourceText | UnreadableError] = {}
        self._parsed: dict[Path, ParsedFile | UnreadableError] = {}
        self._names: dict[str, tuple[str, ...]] = {}
        self._entries: dict[Path, tuple[str, ...] | UnreadableError] = {}
        self._answers: Observations = {}
        self.results: dict[str, tuple[Observations, FileResult]] = {}
        """Analyses with what they rested on, shared with the workspaces that `with_overlay` makes."""
        self._remembered: dict[Hashable, tuple[object, Observations]] = {}
        self._logs: list[Observations] = []

    def with_overlay(self, changes: Mapping[Path, bytes]) -> Workspace:
        """A workspace in which these files have this content. Other files need not be parsed again."""
        other = Workspace({**self.overlay, **changes})
        targets = {os.path.realpath(path) for path in changes}
        kept = {path for path in self._data if os.path.realpath(path) not in targets}
        other._data = {path: data for path, data in self._data.items() if path in kept}
        other.results = self.results
        return other

    def read_bytes(self, path: Path) -> bytes:
        """Raises UnreadableError, as do `read` and `parse`."""
        self._note("content", str(path))
        return _memoised(self._data, path, self._load)

    def read(self, path: Path) -> SourceText:
        data = self.read_bytes(path)
        return _memoised(self._texts, path, lambda _: SourceText(path, data))

    def glance(self, path: Path) -> str:
        """The text that `read` gives. It is not kept, unless it is a notebook's, which is slow to make again."""
        return self.read(path).text if is_notebook(path) else SourceText(path, self.read_bytes(path)).text

    def parse(self, path: Path) -> ParsedFile:
        source = self.read(path)
        return _memoised(self._parsed, path, lambda _: _parse(source))

    def check_syntax(self, path: Path) -> None:
        """Raise as `parse` would, but keep neither text nor tree."""
        from resumelint.source.syntax import ParsedFile

        ParsedFile(SourceText(path, self.read_bytes(path)))

    def is_file(self, path: Path) -> bool:
        return self._note("kind", str(path)) == "file"

    def is_dir(self, path: Path) -> bool:
        return self._note("kind", str(path)) == "folder"

    def names(self, folder: Path) -> tuple[str, ...]:
        """The sorted names in a folder; none if it cannot be listed."""
        self._note("names", str(folder))
        return self._list(str(folder))

    def entries(self, folder: Path) -> tuple[str, ...]:
        """What a search for code needs of a folder: code files, marks such as `.gitignore`, and `subfolder/`.

        Links to folders are left out, so no search can loop. Raises UnreadableError.
        """
        self._note("entries", str(folder))
        return _memoised(self._entries, folder, _scan)

    def real_path(self, path: Path) -> Path:
        return Path(self._note("real", str(path)))

    @contextmanager
    def recording(self) -> Iterator[Observations]:
        """Collect what is asked inside the block, whether or not it was asked before."""
        self._logs.append({})
        try:
            yield self._logs[-1]
        finally:
            self._logs.pop()

    def remember(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """Do some work on the disk once. Later recordings still learn what it asked."""
        if key not in self._remembered:
            with self.recording() as asked:
                self._remembered[key] = (work(), asked)
        result, asked = self._remembered[key]
        for log in self._logs:
            log.update(asked)
        return cast(_T, result)

    def answer(self, question: Question, path: str) -> str:
        """The short form of an answer, to compare with a recorded one."""
        key = (question, path)
        if key not in self._answers:
            self._answers[key] = self._find_answer(question, path)
        return self._answers[key]

    @property
    def observations(self) -> Observations:
        """Every answer given so far, oldest first."""
        return self._answers

    def agrees_with(self, observations: Observations) -> bool:
        return all(self.answer(*key) == answer for key, answer in observations.items())

    def bytes_held(self) -> int:
        return sum(len(data) for data in self._data.values() if isinstance(data, bytes))

    def release(self) -> None:
        """Drop the trees used longest ago if there are many. Call it between analyses: nodes lose identity."""
        excess = sum(len(file.source.text) for file in _recent.values()) - _KEPT_BYTES
        while excess > 0:
            file = _recent.pop(next(iter(_recent)))
            file.drop_pieces()
            excess -= len(file.source.text)
            self._texts.pop(file.path, None)
        self._parsed.clear()

    def forget(self) -> None:
        """Drop the content of all files, and what was made of it. One that is read again must not have changed."""
        for memo in (self._data, self._texts, self._parsed, self._remembered):
            memo.clear()

    def _note(self, question: Question, path: str) -> str:
        answer = self.answer(question, path)
        for log in self._logs:
            log[question, path] = answer
        return answer

    def _find_answer(self, question: Question, path: str) -> str:
        if question == "kind":
            return self._kind(path)
        if question == "real":
            folder, name = os.path.split(path)
            plain = folder and name not in ("", ".", "..") and not os.path.islink(path)
            return os.path.join(self.answer("real", folder), name) if plain else os.path.realpath(path)
        if question == "names":
            return digest(os.fsencode("/".join(self._list(path))))
        try:
            if question == "entries":
                return digest(os.fsencode("\0".join(_memoised(self._entries, Path(path), _scan))))
            return digest(_memoised(self._data, Path(path), self._load))
        except UnreadableError as error:
            return error.reason

    def _load(self, path: Path) -> bytes:
        data = self._overlay_by_target.get(os.path.realpath(path)) if self.overlay else None
        data = read_file(path) if data is None else data
        if (before := self._answers.get(("content", str(path)))) and before != digest(data):
            raise UnreadableError(path, "it changed while it was being checked")
        return data

    def _kind(self, path: str) -> str:
        try:
            mode = os.stat(path).st_mode
        except (OSError, ValueError):
            mode = 0
        if stat.S_ISDIR(mode):
            return "folder"
        if stat.S_ISREG(mode) or any(path == str(known) for known in self.overlay):
            return "file"
        return "folder" if any(str(known).startswith(path + os.sep) for known in self.overlay) else ""

    def _list(self, folder: str) -> tuple[str, ...]:
        if folder not in self._names:
            try:
                names = set(os.listdir(folder))
            except (OSError, ValueError):
                names = set()
            names.update(path.name for path in self.overlay if str(path.parent) == folder)
            # These come and go by themselves, and would spoil every cached result that saw the folder.
            self._names[folder] = tuple(sorted(n for n in names if n != "__pycache__" and not n.startswith(".")))
        return self._names[folder]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def read_file(path: Path) -> bytes:
    """The bytes of a regular file. A pipe or a device is refused at once, without waiting for it."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(path, "it is not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise UnreadableError(path, too_large(MAX_FILE_BYTES))
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise UnreadableError(path, f"it cannot be opened ({error.strerror})") from None


def _parse(source: SourceText) -> ParsedFile:
    from resumelint.source.syntax import ParsedFile  # most runs parse nothing

    known = _recent.pop(source.path, None)
    _recent[source.path] = known if known and known.source.data == source.data else ParsedFile(source)
    return _recent[source.path]


def _scan(folder: Path) -> tuple[str, ...]:
    try:
        with os.scandir(folder) as found:
            return tuple(sorted(filter(None, map(_entry_name, found))))
    except OSError as error:
        raise UnreadableError(folder, f"it is a folder that cannot be listed ({error.strerror})") from None


def _entry_name(entry: os.DirEntry[str]) -> str | None:
    if entry.name in _FOLDER_MARKS:
        return entry.name
    if entry.is_dir(follow_symlinks=False):
        return None if entry.name == "__pycache__" or _is_tool_cache(entry.name) else f"{entry.name}/"
    if not entry.name.endswith(_CODE_SUFFIXES):
        return None
    is_file = os.path.isfile(entry.path) if entry.is_symlink() else entry.is_file()
    return entry.name if is_file else None


def _is_tool_cache(name: str) -> bool:
    return name.startswith(".") and name.endswith("cache")


def _memoised(memo: dict[Path, _T | UnreadableError], path: Path, make: Callable[[Path], _T]) -> _T:
    if path not in memo:
        try:
            memo[path] = make(path)
        except UnreadableError as error:
            memo[path] = error
    result = memo[path]
    if isinstance(result, UnreadableError):
        raise result.with_traceback(None)
    return result
