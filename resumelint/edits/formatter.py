"""Asks ruff's formatter where to break one logical line."""

import os
import re
import subprocess
from functools import lru_cache

from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

from resumelint.edits.errors import NoFixError
from resumelint.edits.style import COMMENT_OR_STRING, Style
from resumelint.source.rows import columns

_HEADER = re.compile(r"(if|elif|while|for|with|def|class|async)\b")
_NUMBER = r"\.?\d(?:[eE][-+]|[\w.])*"
_LITERAL = re.compile(rf"(?:\b[bfrtuBFRTU]{{1,2}})?(?:{COMMENT_OR_STRING.pattern})|(?<![\w.]){_NUMBER}", re.DOTALL)
_LAYOUT = re.compile(r"[\s(),]")
_WIDEST = 320
"""The longest line that every supported ruff accepts as a setting."""


@lru_cache(maxsize=1024)
def format_line(code: str, margin: str, style: Style) -> str | None:
    """A simple statement or a header, which starts after `margin`, as `ruff format` would break it.

    Only white space, parentheses and commas change: strings, numbers and comments keep their spelling. None where
    that is not possible. Each new question starts a process, so ask only about a line that needs it.
    """
    above = "if _:\n pass\n" if re.match(r"elif\b", code) else ""
    below = "\n pass" if _HEADER.match(code) else ""
    rows = _ruff_format(f"{above}{code}{below}\n", style.width - columns(margin, style.tab), style).split("\n")
    formatted = f"\n{margin}".join(rows[above.count("\n") : -1 - below.count("\n")])
    own = iter(_LITERAL.findall(code))
    result = _LITERAL.sub(lambda _: next(own, ""), re.sub(r"(?m)^[ \t]+$", "", formatted))
    return result if _LAYOUT.sub("", result) == _LAYOUT.sub("", code) else None


def _ruff_format(code: str, width: int, style: Style) -> str:
    """Empty if ruff cannot parse the code. Neither the user's ruff settings nor `RUFF_*` variables reach it."""
    tabs = "\t" in style.indent
    settings = (
        f"line-length = {min(max(width, 1), _WIDEST)}",
        f"indent-width = {style.tab if tabs else len(style.indent)}",
        # For a later target, ruff puts the items of a `with` in parentheses, which the user's Python may not know.
        "target-version = 'py38'",
        f"format.indent-style = '{'tab' if tabs else 'space'}'",
        "format.quote-style = 'preserve'",
        "format.line-ending = 'lf'",
        f"format.skip-magic-trailing-comma = {'false' if style.magic_comma else 'true'}",
    )
    options = ["--isolated", "--no-cache", *(f"--config={setting}" for setting in settings)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    try:
        command = [find_ruff_bin(), "format", *options, "-"]
        done = subprocess.run(command, input=code.encode(), capture_output=True, env=environment, check=False)
    except OSError as error:
        raise NoFixError(f"ruff, which lays out the new code, cannot be run: {error}") from error
    return "" if done.returncode else done.stdout.decode()
