"""Shows the guard what libraries are about to do in native code, which raises no audit event."""

from __future__ import annotations

import os
import sys
from typing import Any

from .patching import before, when_imported
from .recorder import Recorder


def install(recorder: Recorder) -> None:
    def before_store(spec: Any = None, *_: object, **options: Any) -> None:
        spec = spec.to_json() if hasattr(spec, "to_json") else spec
        flags = {**spec, **options} if isinstance(spec, dict) else options
        if any(flags.get(name) for name in ("create", "delete_existing", "write")) and (place := _place(flags)):
            check_folder(recorder, place)

    when_imported("tensorstore", lambda module: before(module, "open", before_store))
    when_imported("h5py", lambda module: before(module.File, "__init__", _before_hdf5))
    for name in ("safetensors.numpy", "safetensors.flax"):
        when_imported(name, lambda module: before(module, "save_file", _before_safetensors))


def check_folder(recorder: Recorder, path: str) -> None:
    """The folder is about to be made, or replaced."""
    if "://" in path:
        recorder.refuse("save a checkpoint to", path)
    path = os.path.realpath(path)
    if os.path.lexists(path):
        sys.audit("shutil.rmtree", path, None)
    else:
        sys.audit("os.mkdir", path, 0o777, -1)


def _place(spec: Any) -> str | None:
    """The local folder of a tensorstore, under whatever drivers are stacked on it."""
    if isinstance(spec, str):
        return spec.removeprefix("file://").partition("|")[0] if spec.startswith("file://") else None
    if not isinstance(spec, dict):
        return None
    return spec.get("path") if spec.get("driver") == "file" else _place(spec.get("kvstore") or spec.get("base"))


def _before_hdf5(file: object, name: Any = None, mode: str = "r", *_: object, **options: Any) -> None:
    if isinstance(name, (str, bytes, os.PathLike)) and options.get("backing_store", True):
        sys.audit("open", os.fspath(name), mode, os.O_RDONLY if mode in ("r", None) else os.O_RDWR)


def _before_safetensors(tensors: object = None, filename: Any = None, *_: object, **__: object) -> None:
    if filename is not None:
        sys.audit("open", os.fspath(filename), "w", os.O_WRONLY)
