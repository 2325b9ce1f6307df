"""Whether two path expressions name the same file.

A path becomes a pattern: its literal text, one private character for each unknown but fixed value, and `*` for
whatever changes as training goes on or comes from listing a folder.
"""

import re
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import product
from pathlib import PurePosixPath

from resumelint.run.timeline import Timeline
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Const, ListValue, Object, Reach, Term, Value, constant, descendants, is_term

MAX_PATTERNS = 12
MAX_LENGTH = 300
_FIRST_SYMBOL = 0xF0000
_SYMBOLS = re.compile("[\U000f0000-\U000ffffd]")
_PASSES_ON = ("path", "setting", "picked", "listing", "element", "any", "item")
_EXISTS = ("os.path.exists", "os.path.isfile", "os.path.isdir", "os.path.lexists", "exists", "is_file", "is_dir")


class Match(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


class Paths:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._symbols: dict[Value, str] = {}
        self._patterns: dict[Value | None, list[str]] = {}
        self._matches: dict[tuple[Value | None, Event], Match] = {}
        self.listed = Reach(lambda value: is_term(value, "listing"))

    def patterns(self, path: Value | None) -> list[str]:
        if path not in self._patterns:
            self._patterns[path] = ["*"]
            options = [value for value in self._timeline.values(path) if value is not self._timeline.none]
            found = [
                pattern if len(pattern) <= MAX_LENGTH else "*" for option in options for pattern in self._render(option)
            ]
            self._patterns[path] = list(dict.fromkeys(found))[:MAX_PATTERNS] or [self._symbol(Value())]
        return self._patterns[path]

    def _symbol(self, value: Value) -> str:
        return self._symbols.setdefault(value, chr(_FIRST_SYMBOL + len(self._symbols) % 0xFFFD))

    def _render(self, value: Value) -> list[str]:
        if isinstance(value, Const):
            return [str(value.value)]
        if isinstance(value, Term) and value.op in ("concat", "/", "+"):
            separator = "/" if value.op == "/" else ""
            combined = product(*(self._part(part) for part in value.args))
            return [separator.join(parts) for parts, _ in zip(combined, range(MAX_PATTERNS), strict=False)]
        if isinstance(value, Term) and value.op in ("path", "setting", "listing"):
            return self.patterns(value.args[0])
        if self.listed(value) and (isinstance(value, ListValue | Object) or is_term(value, *_PASSES_ON)):
            inner = next(part for part in value.parts() if self.listed(part)) if any(value.parts()) else None
            return self.patterns(inner)
        return ["*" if self._timeline.varies(value) or self.listed(value) else self._symbol(value)]

    def _part(self, part: Value) -> list[str]:
        # What a listing gives may be a bare name, which is then joined to its folder again.
        whole_folder = any(pattern.endswith("*") for pattern in self.patterns(part))
        if self.listed(part) and whole_folder and not is_term(part, "concat", "/", "path"):
            return list(dict.fromkeys([*self.patterns(part), "*"]))
        return self.patterns(part)

    def written(self, save: Event) -> list[str]:
        """Where a save's content ends up, renames and copies included."""
        found = list(self.patterns(save.path))
        for move in self._timeline.events(Kind.RENAME, Kind.COPY):
            for source, written in product(self.patterns(move.subject), list(found)):
                if written == source or written.startswith(source + "/"):
                    found += [target + written[len(source) :] for target in self.patterns(move.path)]
            found = list(dict.fromkeys(found))[: 4 * MAX_PATTERNS]
        return found

    def match(self, path: Value | None, save: Event) -> Match:
        if (path, save) not in self._matches:
            pairs = product(map(tidy, self.patterns(path)), map(tidy, self.written(save)))
            self._matches[path, save] = max(_match(read, written) for read, written in pairs)
        return self._matches[path, save]

    def is_in_folder(self, path: Value | None, save: Event) -> bool:
        """It names a file in the folder that a library fills anew for each checkpoint, with names of its own choice."""
        folders = [tidy(each) for each in self.written(save) if "*" in each and "folder" in save.traits]
        parents = (str(each) for pattern in self.patterns(path) for each in PurePosixPath(tidy(pattern)).parents)
        return any(_match(parent, folder) is Match.YES for parent, folder in product(parents, folders))

    def is_fixed(self, path: Value | None) -> bool:
        """It names the same file at every save."""
        if path is None or any("*" in pattern for pattern in self.patterns(path)):
            return False
        return not any(is_clock(value) for value in descendants(path))

    def own_folder(self, save: Event) -> str:
        """The pattern of the folder that it writes or writes into, where each checkpoint gets a new one."""
        pattern = tidy(self.patterns(save.path)[0])
        folder, _, rest = pattern.rpartition("*")
        return (
            f"{folder}*{rest.partition('/')[0]}" if "*" in pattern and ("/" in rest or "folder" in save.traits) else ""
        )

    @cached_property
    def listings(self) -> list[Value]:
        """Those that the script keeps, sorts, reads from or prunes by."""
        events = self._timeline.events(Kind.ASSIGN, Kind.PICK, Kind.LOAD, Kind.REMOVE)
        values = {value for event in events for value in (event.subject, event.value, event.path) if value}
        parts = (part for value in values if self.listed(value) for part in descendants(value))
        return [part for part in set(parts) if is_term(part, "listing")]

    def with_bare_number(self, save: Event) -> list[Value | None]:
        """Of its path and those that it is renamed to, the ones that hold a number that grows, with no padding."""
        moves = [move.path for move in self._timeline.events(Kind.RENAME) if move.loops == save.loops]
        return [path for path in (save.path, *moves) if self._bare_number(path)]

    def _bare_number(self, path: Value | None) -> bool:
        for value in self._timeline.values(path):
            if is_term(value, "concat", "/", "path"):
                if any(map(self._bare_number, value.parts())):
                    return True
            elif self._timeline.varies(value) and (not isinstance(value, Term) or value.op in ("+", "-", "*", "//")):
                return True
        return False


def shape(pattern: str) -> str:
    """The pattern, with its unknown values all alike."""
    return _SYMBOLS.sub("*", pattern)


def is_clock(value: Value) -> bool:
    name = getattr(value, "name", None) or constant(value)
    return isinstance(name, str) and name.startswith(("time.", "datetime.", "uuid.", "tempfile.", "io.BytesIO"))


def tested_path(test: Value) -> Value | None:
    """The path in `os.path.exists(path)` or `path.is_file()`."""
    parts = list(test.parts()) if is_term(test, "call", "method") else []
    rest = [part for part in parts if (getattr(part, "name", None) or constant(part)) not in _EXISTS]
    return rest[0] if rest and len(rest) < len(parts) else None


def file_name(pattern: str) -> str:
    return tidy(pattern).rpartition("/")[2]


def is_literal(pattern: str) -> bool:
    return "*" not in pattern and not _SYMBOLS.search(pattern)


def in_words(pattern: str) -> str:
    return _SYMBOLS.sub("...", pattern)


def may_name(read: str, written: str) -> bool:
    return _match(read, written) is not Match.NO


@lru_cache(maxsize=1024)
def tidy(pattern: str) -> str:
    return re.sub(r"\*+", "*", re.sub(r"/+", "/", re.sub(r"(?:^|(?<=/))\./", "", pattern))).rstrip("/")


@lru_cache(maxsize=1024)
def _match(read: str, written: str) -> Match:
    if _wants_word_for_number(read, written) or _in_other_folder(read, written):
        return Match.NO
    if read.strip("*/") and written.strip("*/") and _overlap(read, written):
        return Match.YES
    while (
        "*" not in (folder := read.partition("/")[0] + "/") and read.startswith(folder) and written.startswith(folder)
    ):
        read, written = read[len(folder) :], written[len(folder) :]  # the same folder, whichever it is
    return Match.MAYBE if _overlap(_SYMBOLS.sub("*", read), _SYMBOLS.sub("*", written)) else Match.NO


def _wants_word_for_number(read: str, written: str) -> bool:
    """`*_latest.pt` does not find `epoch_*.pt`, whose wildcard is a number."""
    head, wildcard, tail = written.rpartition("*")
    wanted = read.rpartition("*")[2]
    return (
        bool(wildcard and tail and head[-1:] not in ("", "/"))
        and wanted.endswith(tail)
        and wanted[: -len(tail)][-1:].isalpha()
    )


def _in_other_folder(read: str, written: str) -> bool:
    """From the file upwards they are built alike, until each names a folder of its own."""
    for one, other in zip(*(_SYMBOLS.sub("*", each).split("/")[-2::-1] for each in (read, written)), strict=False):
        if ("*" in one) != ("*" in other) or ".." in (one, other):
            return False
        if "*" not in one and one != other:
            return "*" not in (_SYMBOLS.sub("*", each).rpartition("/")[2] for each in (read, written))
    return False


def _overlap(a: str, b: str) -> bool:
    """Some text fits both patterns."""
    if "*" not in a:
        a, b = b, a
    if "*" not in b:
        return fnmatchcase(b, a.replace("[", "[[]"))
    # With a wildcard in each, all that lies between their outermost ones can be made to fit.
    heads = sorted((pattern.partition("*")[0] for pattern in (a, b)), key=len)
    tails = sorted((pattern.rpartition("*")[2] for pattern in (a, b)), key=len)
    return heads[1].startswith(heads[0]) and tails[1].endswith(tails[0])
