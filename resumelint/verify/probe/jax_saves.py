"""Sees JAX's trees being saved and restored: by Orbax, Flax, Equinox, pickle, numpy and safetensors."""

from __future__ import annotations

import functools
import io
import os
from collections.abc import Mapping
from typing import Any

from . import jax_state, jax_trees, native, variables
from .jax_steps import Steps
from .patching import around, path_of, when_imported
from .recorder import Recorder

# For each function: from its arguments, what is saved and where. With no place, it gives bytes.
_SAVERS: dict[tuple[str, str], Any] = {
    ("pickle", "dump"): lambda obj, file, *_, **__: (obj, file),
    ("pickle", "dumps"): lambda obj, *_, **__: (obj, None),
    ("cloudpickle", "dump"): lambda obj, file, *_, **__: (obj, file),
    ("dill", "dump"): lambda obj, file, *_, **__: (obj, file),
    ("joblib", "dump"): lambda value, filename, *_, **__: (value, filename),
    ("numpy", "save"): lambda file, arr, *_, **__: (arr, _suffixed(file, ".npy")),
    ("numpy", "savez"): lambda file, *args, **named: ((args, named), _suffixed(file, ".npz")),
    ("numpy", "savez_compressed"): lambda file, *args, **named: ((args, named), _suffixed(file, ".npz")),
    ("flax.serialization", "to_bytes"): lambda target: (target, None),
    ("flax.serialization", "msgpack_serialize"): lambda pytree, *_, **__: (pytree, None),
    ("equinox", "tree_serialise_leaves"): lambda path_or_file, pytree, *_, **__: (pytree, _eqx(path_or_file)),
    ("safetensors.flax", "save_file"): lambda tensors, filename, *_, **__: (tensors, filename),
    ("safetensors.numpy", "save_file"): lambda tensor_dict, filename, *_, **__: (tensor_dict, filename),
}
_LOADERS = (("pickle", "load"), ("flax.serialization", "from_bytes"), ("equinox", "tree_deserialise_leaves"))
_BUILT_ON_JAX = ("flax.serialization", "equinox", "safetensors.flax")


class Saves:
    def __init__(self, recorder: Recorder, steps: Steps) -> None:
        self._recorder, self._steps = recorder, steps
        self._is_saving = False

    def install(self) -> None:
        self._hook_functions(of_jax=True)
        when_imported("jax", lambda _: self._hook_functions(of_jax=False))  # other programs keep their own pickle
        when_imported("orbax.checkpoint", self._hook_orbax)

    def _hook_functions(self, of_jax: bool) -> None:
        savers: dict[tuple[str, str], Any] = {
            place: functools.partial(self._save, read) for place, read in _SAVERS.items()
        }
        for (module, name), call in {**savers, **dict.fromkeys(_LOADERS, self._load)}.items():
            if (module in _BUILT_ON_JAX) == of_jax:
                when_imported(module, functools.partial(around, name=name, call=call))

    def _hook_orbax(self, orbax: Any) -> None:
        around(orbax.Checkpointer, "save", self._save_folder)
        around(orbax.AsyncCheckpointer, "save", self._save_folder)
        around(orbax.Checkpointer, "restore", self._load_folder)
        around(orbax.CheckpointManager, "save", self._save_managed)

    def _save(self, read: Any, save: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self._is_saving or not self._steps.trained:
            return save(*args, **kwargs)
        saved, target = read(*args, **kwargs)
        contents = jax_state.contents(saved, list(self._steps.trained))
        if not contents["has_weights"] and not contents["training_state"]:
            return save(*args, **kwargs)
        self._recorder.saves(path_of(target) or self._open_file(), contents)
        self._is_saving = True  # one saver may call another
        try:
            return save(*args, **kwargs)
        finally:
            self._is_saving = False

    def _open_file(self) -> str | None:
        """In `file.write(to_bytes(state))`, the file is opened first."""
        files = (each.value for each in variables.reachable() if type(each.value) is io.BufferedWriter)
        paths = (path_of(file) for file in files if not file.closed)
        return next((path for path in paths if path and os.path.realpath(path) == self._recorder.last_written), None)

    def _load(self, load: Any, /, *args: Any, **kwargs: Any) -> Any:
        loaded = load(*args, **kwargs)
        self._restores(path_of(args[0] if args else None) or self._recorder.last_read, loaded)
        return loaded

    def _restores(self, path: str | None, loaded: Any) -> None:
        if path and any(leaf.slot for leaf in jax_trees.leaves(loaded)):
            self._recorder.restores(path)

    def _save_folder(self, save: Any, saver: Any, /, directory: Any, *args: Any, **kwargs: Any) -> Any:
        native.check_folder(self._recorder, os.fspath(directory))
        contents = jax_state.contents(_items({"args": list(args), **kwargs}), list(self._steps.trained))
        self._recorder.saves_folder(os.path.realpath(directory), contents)
        if hasattr(saver, "wait_until_finished"):
            self._recorder.unfinished.append(saver.wait_until_finished)
        return save(saver, directory, *args, **kwargs)

    def _save_managed(self, save: Any, manager: Any, /, *args: Any, **kwargs: Any) -> Any:
        """A manager also removes old checkpoints in the background."""
        has_saved = save(manager, *args, **kwargs)
        if has_saved:
            self._recorder.unfinished.append(manager.wait_until_finished)
        return has_saved

    def _load_folder(self, restore: Any, saver: Any, /, directory: Any, *args: Any, **kwargs: Any) -> Any:
        loaded = restore(saver, directory, *args, **kwargs)
        self._restores(os.fspath(directory), _items(loaded))
        return loaded


def _items(value: Any) -> Any:
    """The trees in Orbax's arguments, such as `Composite(state=StandardSave(tree))`."""
    is_orbax = type(value).__module__.startswith("orbax.")
    if type(value) is dict or (is_orbax and (isinstance(value, Mapping) or hasattr(value, "keys"))):
        return {str(key): _items(item) for key, item in value.items()}
    if type(value) is list:
        return [_items(item) for item in value]
    return getattr(value, "item", None) if is_orbax else value


def _suffixed(file: Any, suffix: str) -> Any:
    return os.fspath(file).removesuffix(suffix) + suffix if isinstance(file, (str, os.PathLike)) else file


def _eqx(file: Any) -> Any:
    return _suffixed(file, ".eqx") if isinstance(file, (str, os.PathLike)) and not os.path.splitext(file)[1] else file
