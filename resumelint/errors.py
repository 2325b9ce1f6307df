"""The error that bad settings raise, and the hint that goes with a misspelt name."""

from collections.abc import Iterable


class ConfigError(Exception):
    """A setting, an option or a file that they name is wrong. The message says which, and why."""


def nearest(word: str, valid: Iterable[str]) -> str:
    """The end of an error message about `word`, naming the valid word that is most like it."""
    import difflib

    by_lower = {candidate.lower(): candidate for candidate in valid}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0)
    return f"; the nearest valid one is `{by_lower[close[0]]}`" if close else ""
