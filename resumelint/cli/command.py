"""The `resumelint` program: which command is meant, and what an error comes to."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module

from resumelint.cli.check import FAILED
from resumelint.errors import ConfigError
from resumelint.report.console import Console
from resumelint.source.garbage import collecting_seldom

INTERRUPTED = 130
_MODULES = {
    "check": "check",
    "rule": "rule",
    "verify": "verify",
    "server": "server",
    "generate-shell-completion": "completion",
}
"""Each command's module has `run(words, out, err)`, and is imported only when it is needed."""
_COMMON = {"-q": 1, "--quiet": 1, "-v": 1, "--verbose": 1, "--isolated": 1, "--color": 2, "--config": 2}
"""The options that may stand before a command, and how many words each takes."""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    nowhere = io.TextIOWrapper(io.BytesIO())  # for a stream that is closed from the start
    out, err = Console(sys.stdout or nowhere), Console(sys.stderr or nowhere)
    try:
        status = _run(words, out, err, owns_process=argv is None)
        if out.failure is None:
            return status
        err.problem("error", f"cannot write the output: {out.failure.strerror}")
    except ConfigError as error:
        err.problem("error", str(error))
    except FileNotFoundError as error:
        err.problem("error", f"{error.filename}: no such file or folder" if error.filename else str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        import traceback

        # Python's own exit status for a crash is 1, which would pass for "findings".
        err.problem("error", "internal error")
        err.lines(traceback.format_exc().splitlines())
    return FAILED


def _run(words: list[str], out: Console, err: Console, owns_process: bool) -> int:
    command, rest = _split(words)
    # A server lives for days, and must go on collecting old garbage.
    with nullcontext() if command == "server" else collecting_seldom():
        try:
            status: int = import_module(f"resumelint.cli.{_MODULES[command]}").run(rest, out, err)
        finally:
            if owns_process:  # or Python would collect every tree on its way out
                gc.freeze()
    return status


def _split(words: list[str]) -> tuple[str, list[str]]:
    """The command and its words. A file or folder with a command's name is a path to check."""
    at = 0
    while at < len(words) and (option := words[at].partition("=")[0]) in _COMMON:
        at += 1 if "=" in words[at] else _COMMON[option]
    name, rest = "".join(words[at : at + 1]), words[at + 1 :]
    if name in _MODULES and (not os.path.lexists(name) or _is_no_path(name, rest)):
        return name, [*words[:at], *rest]
    return "check", words


def _is_no_path(name: str, rest: list[str]) -> bool:
    """Whether the words after a name make sense only for the command of that name."""
    if name == "verify":
        return "--" in rest
    if name == "server":
        return "--stdio" in rest
    if name == "check":
        return any(word == "-" or word.startswith("--stdin-filename") for word in rest)
    return "--all" in rest or any(not (word.startswith("-") or os.path.lexists(word)) for word in rest[:1])
