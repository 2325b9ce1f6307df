"""A library's training loop, as its model describes it: which hooks it calls when, and what it saves."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from resumelint.libraries.models import Reader

LOOP_KEYS = ("hooks", "callbacks_get", "saves", "names")
MOMENTS = (
    *("setup", "optimizers", "load", "start", "loader", "train_start", "epoch_start", "batch_start", "step"),
    *("batch_end", "validate", "validation_end", "epoch_end", "save", "train_end"),
)
ARGUMENTS = ("trainer", "model", "epoch", "batch", "index", "checkpoint", "_")
SAVED = ("optimizers", "helpers", "loaders")
NAMES = (
    "trainer",
    "model",
    "model_arguments",
    "data_arguments",
    "step_count",
    "optimizer",
    "trainable",
    "backup",
    "keyword_hooks",
)
_HOOK = re.compile(r"(\w+)(?:\((.*)\))?")
_TEXT = re.compile(r"'[^']*'")


class Hook(NamedTuple):
    name: str
    arguments: tuple[str, ...]
    """Each is one of `ARGUMENTS`, or a text in single quotes."""


@dataclass(frozen=True)
class LoopModel:
    hooks: Mapping[str, tuple[Hook, ...]]
    callbacks_get: tuple[str, ...]
    """The arguments that a callback's hooks get before their own."""
    saves: frozenset[str]
    """What its checkpoints hold besides the model."""
    names: Mapping[str, str]


def read_loop(reader: Reader, at: str, entry: object) -> LoopModel:
    spec = reader.table(at, entry, LOOP_KEYS)

    def words(key: str, valid: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(reader.one_of(f"{at}.{key}", word, valid) for word in reader.words(f"{at}.{key}", spec.get(key)))

    hooks = {}
    for moment, written in reader.table(f"{at}.hooks", spec.get("hooks"), MOMENTS).items():
        key = f"{at}.hooks.{moment}"
        hooks[moment] = tuple(_read_hook(reader, key, text) for text in reader.words(key, written))
    names = reader.texts(f"{at}.names", reader.table(f"{at}.names", spec.get("names"), NAMES))
    return LoopModel(hooks, words("callbacks_get", ARGUMENTS), frozenset(words("saves", SAVED)), names)


def _read_hook(reader: Reader, at: str, text: str) -> Hook:
    found = _HOOK.fullmatch(text)
    if found is None:
        raise reader.fail(at, f"expected a method with its arguments, as `on_batch(batch, _)`, found `{text}`")
    words = [word.strip() for word in found[2].split(",")] if found[2] else []
    return Hook(
        found[1], tuple(word if _TEXT.fullmatch(word) else reader.one_of(at, word, ARGUMENTS) for word in words)
    )
