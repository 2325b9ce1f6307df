"""Cheap tests on source text that tell whether it can matter. They decide what is read, never what is reported."""

from __future__ import annotations

import re
from functools import cache, cached_property, lru_cache
from pathlib import Path

from resumelint.config.settings import AnalysisSettings


def _words(text: str) -> tuple[bytes, ...]:
    """Looking for each word with `in` is many times quicker than one regular expression. `~` stands for a space."""
    return tuple(word.replace(b"~", b" ") for word in text.encode().split())


_STEPS = _words(".backward( .step( zero_grad")
_TRAINS = (*_STEPS, *_words(".fit( Trainer( Trainer~as~ StatefulDataLoader StreamingDataLoader"))
_LOOPS = _words("for~ for( while")
_UPDATES = re.compile(rb"\.backward\(|\.step\(|\.fit\(|zero_grad")
_SAVES = re.compile(rb"\.save\w*\(|\.dump\(")
_RESTORES = _words(
    """load_state set_state setstate set_model_state_dict set_optimizer_state_dict set_rng_state .load
    load_checkpoint load_from_checkpoint ckpt_path resume_from_checkpoint from_pretrained load_file load_model
    load_raw"""
)
_ALONE = (
    _words("litdata optimize"),
    _words("load_state use_seedable_sampler"),
    *(_words(f"load_state_dict {data}") for data in ("torchdata", "litdata", "import~datasets", "StatefulDataLoader")),
)
# What a function says that takes a position in data and puts it back.
_REHEARSES = (
    _words(".save_state( .load_state("),
    *(
        _words(f".state_dict( .load_state_dict( {data}")
        for data in ("next(", "islice(", "break", "iterable_dataset(", "streaming=")
    ),
)
_CUES = {*_STEPS, *_LOOPS, *_RESTORES, *_words(".fit( Trainer .train("), *(word for each in _ALONE for word in each)}
# Training state in so many words. Such a file has to be readable, whether or not a run comes to it.
_STATE = _words(
    """.state_dict( load_state save_state torch.save torch.load save_checkpoint load_checkpoint set_epoch DataLoader
    torch.optim optimizer. scheduler. global_step start_epoch for~epoch resume litdata"""
)
# What a helper of a training script is likely to say, if it does no more than hold a counter or set a seed.
_SERVES = _words(
    """torch. torch~ torchdata state accelerate lightning transformers deepspeed safetensors datasets heckpoint ckpt
    epoch optim sched step seed rng random best sampler loader Loader save dump .load rank RANK"""
)
# A function that holds one of these can build, change, save or restore training state.
_ACTS = (
    r"state_dict|load_state|save_state|\.backward\(|\.step\(|zero_grad|set_epoch|Loader\(|Sampler\(|GradScaler"
    r"|optim\.[A-Za-z]|lr_scheduler\.|\.save\(|(?:torch|pickle|dcp|fabric)\.load\(|(?:save|load)_(?:checkpoint|file)\("
    r"|\.dump\(|manual_seed|set_seed|seed_everything|\.seed\(|Generator\(|default_rng|rng_state|\.prepare\("
    r"|Accelerator\(|Fabric\(|Trainer\(|\.fit\(|\.launch\(|spawn\(|AveragedModel|signal\(|IterableDataset|optimize\("
    r"|\.(?:lerp|mul)_\(|Ema\w*\(|EMA\w*\(|MovingAverage\("
)
# One of these may lead there, or to a random draw, a rank or a checkpoint's path.
_HINTS = re.compile(
    r"Dropout|dropout\(|deepcopy|listdir|glob\(|iterdir|get_rank|RANK|load_dataset|iterable_dataset|parse_args|\.load\("
    r"|parameters\(|\.rand|random\.|\.train\(|optim|loader|dataset|sampler|sched|checkpoint"
)


@cache
def _own_words(files: tuple[Path, ...], _stamps: tuple[int, ...]) -> tuple[str, ...]:
    """The last part of each name in the user's model files."""
    from resumelint.libraries.models import load_models

    known, extended = load_models(()), load_models(files)
    names = {*extended.classes, *extended.functions, *extended.methods, *extended.aliases}
    names -= {*known.classes, *known.functions, *known.methods, *known.aliases}
    names |= {method for name in names & set(extended.classes) for method in extended.classes[name].methods}
    return tuple(sorted({max(name.rpartition(".")[2].split("*"), key=len) for name in names}))


@lru_cache(maxsize=4096)
def _matches(pattern: re.Pattern[str], text: str) -> bool:
    """A walk asks about a function at every call of it."""
    return pattern.search(text) is not None


class Vocabulary:
    """The words that the built-in models and the user's model files make meaningful."""

    def __init__(self, settings: AnalysisSettings) -> None:
        files = settings.model_files
        stamps = tuple(path.stat().st_mtime_ns if path.exists() else 0 for path in files)
        own = _own_words(files, stamps) if files else ()
        self._own = "".join(f"|{re.escape(word)}" for word in own)
        self._own_words = tuple(word.encode() for word in own)

    def _has(self, words: tuple[bytes, ...], data: bytes) -> bool:
        return any(word in data for word in (*words, *self._own_words))

    @cached_property
    def _acts(self) -> re.Pattern[str]:
        return re.compile(_ACTS + self._own)

    def mentions_state(self, data: bytes) -> bool:
        return self._has(_STATE, data) or self.trains(data)

    def may_serve(self, data: bytes) -> bool:
        """A finding of some script may have a place in this file."""
        return self._has(_SERVES, data)

    def trains(self, data: bytes) -> bool:
        return self._has(_TRAINS, data)

    def restores(self, data: bytes) -> bool:
        return self._has(_RESTORES, data)

    def cues(self, data: bytes) -> frozenset[bytes]:
        """The words in some code on which `can_run`, `restores` and `stands_alone` decide."""
        return frozenset(word for word in (*_CUES, *self._own_words) if word in data)

    def can_run(self, data: bytes) -> bool:
        """It has a loop and an update, or hands training to a library."""
        if self._has(_STEPS, data) and any(word in data for word in _LOOPS):
            return True
        return self._has((b".fit(",), data) or (b"Trainer" in data and b".train(" in data)

    def stands_alone(self, data: bytes) -> bool:
        """It can have findings without a training loop: it prepares data, or restores a position in data."""
        return any(all(word in data for word in words) for words in _ALONE)

    def updates(self, data: bytes) -> bool:
        return _UPDATES.search(data) is not None

    def saves(self, data: bytes) -> bool:
        return _SAVES.search(data) is not None

    def leads(self, text: str) -> bool:
        """A function or class with this text is worth a walk of its own."""
        data = text.encode()
        rehearses = not text.startswith("class ") and any(all(word in data for word in each) for each in _REHEARSES)
        return rehearses or self.trains(data) or b"optimize(" in data or b".train(" in data

    def hints(self, text: str) -> bool:
        return _matches(_HINTS, text)

    def acts(self, text: str) -> bool:
        return _matches(self._acts, text)
