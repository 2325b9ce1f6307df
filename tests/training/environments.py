"""Work out which libraries and releases a folder needs, and keep one server for each such environment."""

from __future__ import annotations

import atexit
import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

ALWAYS_LOADED = ("numpy", "numpy.random", "torch", "torch._dynamo", "torchdata.stateful_dataloader", "tqdm.auto")
# A library that a script imports, and the slow modules that it goes on to import while it runs.
LOADED_ON_DEMAND = {
    "accelerate": ("accelerate", "datasets"),
    "datasets": ("datasets",),
    "flax": ("flax.nnx", "flax.training.checkpoints", "flax.training.train_state"),
    "grain": ("grain",),
    "jax": ("jax", "optax"),
    "keras": ("keras",),
    "lightning": ("lightning",),
    "litdata": ("litdata",),
    "orbax": ("orbax.checkpoint",),
    "peft": ("peft",),
    "torch.distributed.checkpoint": ("torch.distributed.checkpoint", "torch.distributed.checkpoint.state_dict"),
    "transformers": ("transformers.trainer", "datasets"),
}
PIN = re.compile(r"^(accelerate|datasets|litdata)\s*==\s*([\w.]+)\s*(?:#.*)?$", re.MULTILINE)
# What a pinned older release imports and the installed one no longer brings along.
COMPANIONS = {"datasets": (("httpcore", "1.0.9"), ("httpx", "0.28.1"))}
SERVER_VARIABLES = {
    "CUDA_VISIBLE_DEVICES": "",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_OFFLINE": "1",
    "JAX_PLATFORMS": "cpu",
    "KERAS_BACKEND": "jax",
    "LITDATA_DISABLE_VERSION_CHECK": "1",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class HarnessError(Exception):
    """A script could not be run at all: a library is missing, or a pinned release could not be installed."""


@dataclass(frozen=True)
class Environment:
    modules: tuple[str, ...]
    pins: tuple[tuple[str, str], ...]


def environment_of(folder: Path) -> Environment:
    code = "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in folder.rglob("*.py"))
    modules = {
        module
        for library, needed in LOADED_ON_DEMAND.items()
        if re.search(rf"^\s*(from|import) {re.escape(library)}\b", code, re.MULTILINE)
        for module in needed
    }
    requirements = folder / "requirements.txt"
    pins = PIN.findall(requirements.read_text(encoding="utf-8")) if requirements.is_file() else []
    other_releases = [(name, version) for name, version in pins if installed_version(name) != version]
    companions = [pin for name, _ in other_releases for pin in COMPANIONS.get(name, ())]
    return Environment((*ALWAYS_LOADED, *sorted(modules)), tuple(sorted(other_releases + companions)))


@functools.cache
def installed_version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        raise HarnessError(f"{name} is not installed") from None


def release_folder(name: str, version: str) -> Path:
    """A folder that holds just this release, installed on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "resumelint-tests"
    folder = cache / f"{name}-{version}"
    if folder.is_dir():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as aside:
        target = Path(aside, "release")
        command = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(target), f"{name}=={version}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise HarnessError(f"could not install {name}=={version}:\n{done.stderr}")
        try:
            target.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another test process got there first
                raise
    return folder


class Server:
    """The client's end of server.py."""

    def __init__(self, environment: Environment) -> None:
        releases = [str(release_folder(*pin)) for pin in environment.pins]
        search_path = os.pathsep.join(filter(None, [*releases, os.environ.get("PYTHONPATH")]))
        self._home = tempfile.TemporaryDirectory(prefix="server-")
        self._log = Path(self._home.name, "log")
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, str(Path(__file__).resolve().with_name("server.py")), *environment.modules],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=self._home.name,
                env={**os.environ, **SERVER_VARIABLES, "HF_HOME": self._home.name, "PYTHONPATH": search_path},
            )

    def ask(self, request: dict) -> dict:
        try:
            self._process.stdin.write(json.dumps(request) + "\n")
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline())
        except (BrokenPipeError, json.JSONDecodeError):
            raise HarnessError(f"the training libraries did not load:\n{self._log.read_text()}") from None

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._home.cleanup()


@functools.cache
def server_for(environment: Environment) -> Server:
    server = Server(environment)
    atexit.register(server.close)
    return server
