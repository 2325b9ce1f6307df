"""What regular expressions can tell of a module: its imports, the names it uses, and the code it runs when started.

This decides which files get a real analysis. It may see an import that is not there, which costs only time.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

# The closing quotes are optional, or a file of unclosed strings would be searched to its end from each quote.
_STRING = r"QQQ[^Q\\]*(?:(?:\\.|Q(?!QQ))[^Q\\]*)*(?:QQQ)?|Q[^Q\\\n]*(?:\\.[^Q\\\n]*)*Q?"
_LITERAL = re.compile("(#[^\n]*|" + "|".join(_STRING.replace("Q", quote) for quote in "\"'") + ")", re.DOTALL)
_IMPORT = re.compile(r"import\b(?<!\wimport)[ \t]*(\([^()]*\)|[^\n;]*)")
_FROM = re.compile(r"(?:^|[;:])[ \t\f]*(?:lazy[ \t]+)?(?:from\b[ \t]*([. \t]*)([\w.]*)[ \t]*)?$")
_ALIAS = re.compile(r"([\w.]+|\*)(?:\s+as\s+(\w+))?")
_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_." else 32 for byte in range(256))
_DOTTED = re.compile(r"\b(?!import\b)[\w.]+")
_MARGIN = re.compile(r"\n(?=[^\s)\]}])")
_DEFINITION = re.compile(r"\b(?:def|class)[ \t]+(\w+)")
_HEAD = re.compile(r"(?:async[ \t]+)?" + _DEFINITION.pattern)
_MAIN_GUARD = re.compile(r'if __name__ == "" *:')
_DECORATOR = re.compile(r"^@(\w+)", re.MULTILINE)
_TARGET = re.compile(r"\b(\w+) *(?:[:,\[.]|=(?!=))")
_LONGEST_PREFIX = 400
_LONGEST_KEPT = 200


class Import(NamedTuple):
    """One name that an import statement binds."""

    level: int
    path: tuple[str, ...]
    """The module and then the name taken from it, or "*"."""
    bound: str
    """What the file calls it. Dotted for `import a.b`."""


@dataclass(frozen=True)
class Blocks:
    """The top-level statements, without comments, strings and imports, by what makes them run."""

    named: dict[str, list[str]]
    """Definitions and plain assignments, under the names that they bind."""
    on_import: list[str]
    on_start: list[str]
    """What runs besides when the file is the script."""


class Skim:
    def __init__(self, text: str) -> None:
        code = _without_literals(text.replace("\r\n", "\n").replace("\r", "\n"))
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
        self.code = "".join([*rest, code[done:]])

    @cached_property
    def bound(self) -> dict[str, list[Import]]:
        """The imports by the name that they bind. `import a.b` binds `a`."""
        bound: dict[str, list[Import]] = {}
        for each in self.imports:
            bound.setdefault(each.bound.partition(".")[0], []).append(each)
        return bound

    @cached_property
    def import_words(self) -> frozenset[str]:
        return frozenset(word for each in self.imports for word in each.path)

    @cached_property
    def blocks(self) -> Blocks:
        blocks = Blocks({}, [], [])
        decorators, decorated = "", []
        for block in filter(None, _MARGIN.split(self.code)):
            if block[0] == "@":
                decorators += f"{block}\n"
            elif head := _HEAD.match(block):
                blocks.named.setdefault(head[1], []).append(decorators + block)
                decorated += [(name, head[1]) for name in _DECORATOR.findall(decorators)]
                decorators = ""
            elif _MAIN_GUARD.match(block):
                blocks.on_start.append(block)
            elif "(" in block or "=" not in block:
                blocks.on_import.append(block)
            else:
                for name in {*_TARGET.findall(block), *_DEFINITION.findall(block)}:  # as in `run = lib.train`
                    blocks.named.setdefault(name, []).append(block)
        if decorated:
            # `app()` runs what `@app.command()` registered.
            started = {
                name.partition(".")[0] for name in dotted_names("\n".join([*blocks.on_import, *blocks.on_start]))
            }
            blocks.on_start.extend(name for decorator, name in decorated if decorator in started)
        return blocks

    @cached_property
    def defined(self) -> frozenset[str]:
        """The names that the top level may bind, other than by an import."""
        loose = "\n".join(self.blocks.on_import)
        return frozenset([*self.blocks.named, *_TARGET.findall(loose), *_DEFINITION.findall(loose)])


def dotted_names(code: str) -> set[str]:
    """The names in some code, each with the attributes that are taken from it, as in `a.b`."""
    return set(code.encode(errors="replace").translate(_SPACED).decode().split())


def without_prose(text: str) -> str:
    """The text without its comments and docstrings."""
    return _LITERAL.sub(lambda found: "" if found[0].startswith(("#", '"""', "'''")) else found[0], text)


def _without_literals(text: str) -> str:
    """Drop comments and strings, but keep what a string may hold of code: an f-string's calls, or an annotation."""
    parts = _LITERAL.split(text)
    for at in range(1, len(parts), 2):
        literal = parts[at]
        if literal[0] == "#":
            parts[at] = ""
        elif parts[at - 1].endswith(("f", ": ", "-> ")) and len(literal) < _LONGEST_KEPT:
            parts[at] = " ".join(_DOTTED.findall(literal)).join('""')
        else:
            parts[at] = '""'
    return "".join(parts)


def _imports(dots: str | None, module: str | None, names: str) -> list[Import]:
    aliases = _ALIAS.findall(names)
    if module is None or dots is None:
        return [Import(0, tuple(name.split(".")), alias or name) for name, alias in aliases]
    parts = tuple(filter(None, module.split(".")))
    return [Import(dots.count("."), (*parts, name), alias or name) for name, alias in aliases]
