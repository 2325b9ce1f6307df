"""The environment of a launch: it brings the probe into each Python, and keeps trackers and caches to themselves."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from resumelint.verify import probe, processes
from resumelint.verify.scratch import Scratch

BOOT = str(Path(probe.__file__).parent / "boot")
_QUIET = {
    "WANDB_MODE": "offline",
    "COMET_START_ONLINE": "0",
    "COMET_MODE": "offline",
    "NEPTUNE_MODE": "offline",
    "CLEARML_OFFLINE_MODE": "1",
    "SWANLAB_MODE": "offline",
    "PYTHONDONTWRITEBYTECODE": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}
_MOVED = ("TMPDIR", "WANDB_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRACKIO_DIR")
_CACHE_VARIABLES = (
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "HF_DATASETS_CACHE",
    "TORCH_HOME",
    "TRITON_CACHE_DIR",
    "JAX_COMPILATION_CACHE_DIR",
    "KERAS_HOME",
)
_CACHE_FOLDERS = (".cache", ".config", ".triton", ".nv", ".lightning", ".keras", ".matplotlib", "Library/Caches")
_LAUNCHERS = ("python", "python3", "torchrun", "accelerate", "deepspeed")
_STAND_IN = """#!/bin/sh
PATH=${{PATH%%{folder}*}}${{PATH#*{folder}}}
export PYTHONPATH={boot}${{PYTHONPATH:+:$PYTHONPATH}}
exec {program} "$@"
"""


def variables(scratch: Scratch, address: Path) -> dict[str, str]:
    caches = [os.environ[name] for name in _CACHE_VARIABLES if os.environ.get(name)]
    caches += [os.path.expanduser(f"~/{name}") for name in _CACHE_FOLDERS]
    settings = {
        "socket": str(address),
        "scratch": str(scratch.root),
        "view": str(scratch.view),
        "caches": [os.path.realpath(cache) + os.sep for cache in caches],
        "began": scratch.began,
    }
    return {
        **os.environ,
        **_QUIET,
        **dict.fromkeys(_MOVED, str(scratch.tmp)),
        "MLFLOW_TRACKING_URI": (scratch.out / "mlruns").as_uri(),
        "PWD": str(scratch.cwd),
        "PATH": _stand_ins(scratch.root / "bin") + os.environ.get("PATH", os.defpath),
        "PYTHONPATH": os.pathsep.join(filter(None, [BOOT, os.environ.get("PYTHONPATH")])),
        probe.SETTINGS: json.dumps(settings),
        processes.MARK: str(scratch.root),
    }


def command(words: Sequence[str], scratch: Scratch) -> list[str]:
    """The command with `{out}` filled in, and with the probe kept in an `env PYTHONPATH=...`."""
    filled = [word.replace("{out}", str(scratch.out)) for word in words]
    return [word.replace("=", f"={BOOT}:", 1) if word.startswith("PYTHONPATH=") else word for word in filled]


def unprobed(leader: int) -> str | None:
    """The command line of a Python that has loaded torch or JAX without the probe, and so without the guard."""
    with suppress(psutil.Error):
        for process in (psutil.Process(leader), *psutil.Process(leader).children(recursive=True)):
            words, parent = process.cmdline(), process.parent()
            # What a probed Python starts, such as a compiler's workers, is its own affair.
            if not _is_python(process) or (process.pid != leader and parent and _is_python(parent)):
                continue
            is_probed = BOOT in process.environ().get("PYTHONPATH", "") and not {"-E", "-I", "-S"} & {*words[1:3]}
            maps = [] if is_probed or not hasattr(process, "memory_maps") else process.memory_maps()
            if any(name in each.path for each in maps for name in ("libtorch", "jaxlib")):
                return shlex.join(words)
    return None


def _is_python(process: psutil.Process) -> bool:
    return "python" in os.path.basename(process.exe()).lower()


def _stand_ins(folder: Path) -> str:
    """Shell scripts often set PYTHONPATH anew. These put the probe back. Gives the start of PATH."""
    folder.mkdir(exist_ok=True)
    prefix = f"{folder}{os.pathsep}"
    for name in _LAUNCHERS:
        if program := shutil.which(name):
            words = {"folder": prefix, "boot": BOOT, "program": os.path.abspath(program)}
            (folder / name).write_text(_STAND_IN.format(**{key: shlex.quote(word) for key, word in words.items()}))
            (folder / name).chmod(0o700)
    return prefix
