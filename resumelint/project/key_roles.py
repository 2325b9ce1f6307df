"""What the key of a checkpoint's entry says that it holds. It is asked only where the object is out of sight."""

from __future__ import annotations

import re

ONLY_FOR_TRAINING = ("optimizer", "scheduler", "scaler")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ROLES = {
    "scheduler": re.compile(r"(lr)?sched\w*"),
    "scaler": re.compile(r"(grad|loss)?scalers?|amp"),
    "optimizer": re.compile(r"optim\w*|opts?"),
    "ema": re.compile(r"emas?|swa|avg|averaged?"),
    "loader": re.compile(r"(data)?loaders?|samplers?"),
}
_PROGRESS = re.compile(
    r"((start|last|cur|curr|current|global|next|train|completed) )?(epoch|step|iter|iteration|itr|it)"
)
_COUNT = re.compile(r"(epoch|step|iter|iteration|update|batch|batches)s?")
_BEST = re.compile(r"best( (?!epoch|step|iter|path|model|state|ckpt|checkpoint|file)\w+)+")


def _words(key: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(key)]


def role_of_state(key: str) -> str:
    """For an entry that some object gave as its state. Nothing for weights, and for what cannot be told."""
    words = _words(key)
    return next((role for role, pattern in _ROLES.items() if any(map(pattern.fullmatch, words))), "")


def role_of_number(key: str, advances: bool = False) -> str:
    """`counter` for how far training has come, `best` for a record score, and otherwise nothing.

    `num_steps` may as well be a setting, so it takes a value that is seen to advance.
    """
    if advances and any(map(_COUNT.fullmatch, _words(key))):
        return "counter"
    words = " ".join(_words(key))
    return "counter" if _PROGRESS.fullmatch(words) else "best" if _BEST.fullmatch(words) else ""


def may_be_same(key: str, other: str) -> bool:
    """A `*` stands for a part of either that is computed."""
    if "*" not in key or "*" not in other:
        pattern, text = (key, other) if "*" in key else (other, key)
        return key == other or bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text))
    (first, *_, last), (its_first, *_, its_last) = key.split("*"), other.split("*")
    begin_alike = first.startswith(its_first) or its_first.startswith(first)
    end_alike = last.endswith(its_last) or its_last.endswith(last)
    return key == other or (begin_alike and end_alike and bool((first and its_first) or (last and its_last)))
