"""What regular expressions can tell of a module: its imports, the names it uses, and the code it runs when started.

This decides which files get a real analysis. It may see an import that is not there, which costs only time.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

# The closing quotes are optional, or a file of unclosed strings would be searched to its end from each quote.
_STRING = r"QQQ[^Q\\]*(?:(?:\\.|Q(?!QQ))[^Q\\]*)*(?:QQQ)?|Q[^Q\\\n]*(?:\\.[^Q\\\n]*)*Q?"
_LITERAL = re.compile("|".join([r"#[^\n]*", _STRING.replace("Q", '"'), _STRING.replace("Q", "'")]), re.DOTALL)
_IMPORT = re.compile(r"import\b(?<!\wimport)[ \t]*(\([^()]*\)|[^\n;]*)")
_FROM = re.compile(r"(?:^|[;:])[ \t\f]*(?:lazy[ \t]+)?(?:from\b[ \t]*([. \t]*)([\w.]*)[ \t]*)?$")
_ALIAS = re.compile(r"([\w.]+|\*)(?:\s+as\s+(\w+))?")
_WORD = re.compile(r"[^\W\d]\w*")
_DOTTED = re.compile(r"\b(?!import\b)[\w.]+")
_DEFINITION = re.compile(r"\n(?:async +)?(?:def|class) +(\w+)")
_DECORATOR = re.compile(r"\n@(\w+)")
_TARGET = re.compile(r"\b(\w+) *(?:[:,\[.]|=(?!=))")
_ASSIGNED = re.compile(r"\n(\w+) *[:=]")
# The rest of a row at the margin, with the indented rows and closing brackets after it.
_BLOCK = r"[^\n]*(?:\n+[ \t)\]}][^\n]*)*"
_LOOSE_BLOCK = re.compile(r"\n(?!(?:async +def|def|class)\b)[^\s@)\]}]" + _BLOCK)
_DEFINITION_BLOCK = re.compile(r"(?:\n@" + _BLOCK + r"){0,9}" + _DEFINITION.pattern + _BLOCK)
_CHAIN = re.compile(r"(?!\w)(?:\.\w+){0,8}")
_PART_OF_NAME = re.compile(r"[\w.]")
_LONGEST_PREFIX = 400


@dataclass(frozen=True)
class Import:
    """One name that an import statement binds."""

    level: int
    path: tuple[str, ...]
    """The module and then the name taken from it, or "*"."""
    bound: str
    """What the file calls it. Dotted for `import a.b`."""


class Skim:
    def __init__(self, text: str) -> None:
        code = _LITERAL.sub(_blank, text.replace("\r\n", "\n").replace("\r", "\n"))
        code = "\n" + code.replace("\\\n", " ").replace("\f", "")
        self.imports: list[Import] = []
        rest = []
        done = 0
        for match in _IMPORT.finditer(code):
            nearest = max(done, match.start() - _LONGEST_PREFIX)
            row = max(code.rfind("\n", nearest, match.start()) + 1, nearest)
            if head := _FROM.search(code[row : match.start()]):
                self.imports += _imports(head[1], head[2], match[1])
                rest.append(code[done : row + head.start()])
                done = match.end()
        self._code = "".join([*rest, code[done:]])

    @cached_property
    def words(self) -> frozenset[str]:
        """The names in the code, outside strings, comments and imports."""
        return frozenset(_WORD.findall(self._code))

    @cached_property
    def import_words(self) -> frozenset[str]:
        return frozenset(word for each in self.imports for word in each.path)

    @cached_property
    def definitions(self) -> frozenset[str]:
        return frozenset(_DEFINITION.findall(self._code))

    @cached_property
    def assigned(self) -> frozenset[str]:
        return frozenset(_ASSIGNED.findall(self._code))

    @cached_property
    def started_words(self) -> frozenset[str]:
        """The names in those top-level statements that call something, and in the definitions that they lead to."""
        loose = _LOOSE_BLOCK.findall(self._code)
        pending = [block for block in loose if "(" in block]
        unread: dict[str, list[str]] = {}
        for block in (block for block in loose if pending and "(" not in block):
            for name in _TARGET.findall(block):  # as in `run = lib.train`
                unread.setdefault(name, []).append(block)
        for match in _DEFINITION_BLOCK.finditer(self._code) if pending else ():
            # `app()` runs what `@app.command()` registered.
            for name in (match[1], *_DECORATOR.findall(match[0])):
                unread.setdefault(name, []).append(match[0])
        words: set[str] = set()
        while pending:
            fresh = set(_WORD.findall(pending.pop())) - words
            words |= fresh
            pending += [block for word in fresh for block in unread.pop(word, ())]
        return frozenset(words)

    def attributes(self, bound: str) -> set[tuple[str, ...]]:
        """The chains of attributes that the code takes from a name. The empty chain is the bare name."""
        chains = set()
        at = self._code.find(bound)
        while at >= 0:
            chain = _CHAIN.match(self._code, at + len(bound))
            if chain and not _PART_OF_NAME.match(self._code, at - 1):
                chains.add(tuple(chain[0].split(".")[1:]))
            at = self._code.find(bound, at + len(bound))
        return chains


def _blank(literal: re.Match[str]) -> str:
    """Drop a comment or a string, but keep what a string may hold of code: an f-string's calls, or an annotation."""
    text = literal[0]
    if text[0] == "#":
        return ""
    before = literal.string[max(0, literal.start() - 3) : literal.start()]
    return (
        " ".join(_DOTTED.findall(text)).join('""') if before.endswith(("f", ": ", "-> ")) and len(text) < 200 else '""'
    )


def _imports(dots: str | None, module: str | None, names: str) -> list[Import]:
    aliases = _ALIAS.findall(names)
    if module is None or dots is None:
        return [Import(0, tuple(name.split(".")), alias or name) for name, alias in aliases]
    parts = tuple(filter(None, module.split(".")))
    return [Import(dots.count("."), (*parts, name), alias or name) for name, alias in aliases]
