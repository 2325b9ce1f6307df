"""Keeps new bytecode in the scratch folder.

Nothing may be written beside the user's sources, and where no bytecode is installed, compiling torch again would
take most of each launch. PYTHONPYCACHEPREFIX will not do, as it hides the bytecode that is installed.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any


def keep_in(folder: str) -> None:
    loader: Any = SourceFileLoader
    read, write = loader.get_data, loader.set_data

    def get_data(self: Any, path: Any) -> Any:
        is_kept = isinstance(path, str) and path.endswith(".pyc") and os.path.exists(folder + path)
        return read(self, folder + path if is_kept else path)

    def set_data(self: Any, path: str, data: bytes, **options: Any) -> None:
        write(self, folder + os.path.abspath(path), data, **options)

    loader.get_data, loader.set_data = get_data, set_data
    sys.dont_write_bytecode = False
