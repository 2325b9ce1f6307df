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
    from . import bytecode, guard, link, pytorch, recorder

    settings = json.loads(os.environ[SETTINGS])
    bytecode.keep_in(os.path.join(settings["scratch"], "bytecode"))
    watcher = recorder.Recorder(link.Link(settings["socket"]), settings["scratch"])
    guard.Guard(watcher, settings).install()
    # Another framework is one more module with an `install`, which calls the recorder as this one does.
    pytorch.install(watcher)
