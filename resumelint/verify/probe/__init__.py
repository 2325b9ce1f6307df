"""The part of `verify` that runs inside the user's processes.

It needs Python 3.9, the standard library and the user's own framework, and imports nothing else of resumelint.
It draws no random number, starts no thread and writes only bytecode, to the scratch folder.
"""

from __future__ import annotations

import json
import os

SETTINGS = "RESUMELINT_PROBE"
"""The variable that holds the probe's settings. It also marks a process as one that `verify` started."""


def install() -> None:
    if SETTINGS not in os.environ:
        return
    from . import bytecode, guard, jax_saves, jax_steps, keras_fit, link, native, pytorch, recorder

    settings = json.loads(os.environ[SETTINGS])
    bytecode.keep_in(os.path.join(settings["scratch"], "bytecode"))
    watcher = recorder.Recorder(link.Link(settings["socket"]), settings["scratch"])
    guard.Guard(watcher, settings).install()
    native.install(watcher)
    # Each adapter waits for its framework to be imported, and then calls the recorder.
    pytorch.install(watcher)
    keras_fit.install(watcher)
    steps = jax_steps.Steps(watcher)
    steps.install()
    jax_saves.Saves(watcher, steps).install()
