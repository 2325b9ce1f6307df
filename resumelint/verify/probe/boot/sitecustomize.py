"""Python runs this on start-up, as `verify` puts its folder on PYTHONPATH. It loads the probe by its path."""

import importlib
import importlib.util
import os
import sys


def _boot() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    source = os.path.join(os.path.dirname(here), "__init__.py")
    spec = importlib.util.spec_from_file_location("_resumelint_probe", source)
    assert spec and spec.loader
    probe = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(probe)
    probe.install()

    this = sys.modules.pop("sitecustomize")
    if importlib.util.find_spec("sitecustomize"):
        importlib.import_module("sitecustomize")  # the one that this file hid
    else:
        sys.modules["sitecustomize"] = this


_boot()
