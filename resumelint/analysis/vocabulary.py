"""Cheap tests on source text that tell whether it can matter. They decide what is read, never what is reported."""

from __future__ import annotations

import re
from functools import cache, cached_property
from pathlib import Path

from resumelint.settings import AnalysisSettings

_TRAINS = rb"\.backward\(|\.step\(|\.fit\(|zero_grad|Trainer(?:\(| as )|StatefulDataLoader|StreamingDataLoader"
_UPDATES = re.compile(rb"\.backward\(|\.step\(|\.fit\(|zero_grad")
_SAVES = re.compile(rb"\.save\w*\(|\.dump\(")
_RESTORES = (
    rb"load_state|set_state|setstate|set_\w+_state_dict|set_rng_state|\.load\(|\.loads\(|load_checkpoint|load_from_checkpoint"
    rb"|ckpt_path|resume_from_checkpoint|from_pretrained|load_file|load_model|load_raw"
)
_STATE = (
    rb"torch|state_dict|accelerate|lightning|transformers|deepspeed|litdata|safetensors|DataLoader|set_epoch|zero_grad"
    rb"|\.backward\(|load_state|save_state|[cC]heckpoint|ckpt|epoch|optimizer|scheduler|global_step|resume"
)
# A function that holds one of these can build, change, save or restore training state.
_ACTS = (
    r"state_dict|load_state|save_state|\.backward\(|\.step\(|zero_grad|set_epoch|Loader\(|Sampler\(|GradScaler"
    r"|optim\.[A-Za-z]|lr_scheduler\.|\.save\(|(?:torch|pickle|dcp|fabric)\.load\(|(?:save|load)_(?:checkpoint|file)\("
    r"|\.dump\(|manual_seed|set_seed|seed_everything|\.seed\(|Generator\(|default_rng|rng_state|\.prepare\("
    r"|Accelerator\(|Fabric\(|Trainer\(|\.fit\(|\.launch\(|spawn\(|AveragedModel|signal\(|IterableDataset|optimize\("
    r"|\.(?:lerp|mul)_\("
)
# One of these may lead there, or to a random draw, a rank or a checkpoint's path.
_HINTS = re.compile(
    r"Dropout|dropout\(|deepcopy|listdir|glob\(|iterdir|get_rank|RANK|load_dataset|iterable_dataset|parse_args|\.load\("
    r"|parameters\(|\.rand|random\.|\.train\(|optim|loader|dataset|sampler|sched|checkpoint"
)


@cache
def _own_words(files: tuple[Path, ...], _stamps: tuple[int, ...]) -> tuple[str, ...]:
    """The last part of each name in the user's model files."""
    from resumelint.analysis.models import load_models

    known, extended = load_models(()), load_models(files)
    names = {*extended.classes, *extended.functions, *extended.methods, *extended.aliases}
    names -= {*known.classes, *known.functions, *known.methods, *known.aliases}
    names |= {method for name in names & set(extended.classes) for method in extended.classes[name].methods}
    return tuple(sorted({re.escape(max(name.rpartition(".")[2].split("*"), key=len)) for name in names}))


class Vocabulary:
    """The words that the built-in models and the user's model files make meaningful."""

    def __init__(self, settings: AnalysisSettings) -> None:
        files = settings.model_files
        stamps = tuple(path.stat().st_mtime_ns if path.exists() else 0 for path in files)
        self._own = "".join(f"|{word}" for word in _own_words(files, stamps)) if files else ""

    def _with_own(self, pattern: bytes) -> re.Pattern[bytes]:
        return re.compile(pattern + self._own.encode())

    @cached_property
    def _state(self) -> re.Pattern[bytes]:
        return self._with_own(_STATE)

    @cached_property
    def _trains(self) -> re.Pattern[bytes]:
        return self._with_own(_TRAINS)

    @cached_property
    def _restores(self) -> re.Pattern[bytes]:
        return self._with_own(_RESTORES)

    @cached_property
    def _acts(self) -> re.Pattern[str]:
        return re.compile(_ACTS + self._own)

    def mentions_state(self, data: bytes) -> bool:
        return self._state.search(data) is not None

    def trains(self, data: bytes) -> bool:
        return self._trains.search(data) is not None

    def restores(self, data: bytes) -> bool:
        return self._restores.search(data) is not None

    def stands_alone(self, data: bytes) -> bool:
        """It can have findings without a training loop: it prepares data, or restores a position in data."""
        if b"litdata" in data:
            return b"optimize" in data
        return b"load_state_dict" in data and (b"torchdata" in data or b"datasets" in data)

    def updates(self, data: bytes) -> bool:
        return _UPDATES.search(data) is not None

    def saves(self, data: bytes) -> bool:
        return _SAVES.search(data) is not None

    def leads(self, text: str) -> bool:
        """A function or class with this text is worth a walk of its own."""
        data = text.encode()
        return self.trains(data) or b"optimize(" in data or b".train(" in data

    def hints(self, text: str) -> bool:
        return _HINTS.search(text) is not None

    def acts(self, text: str) -> bool:
        return self._acts.search(text) is not None
