"""A linter for training scripts that resume from a checkpoint.

The names in `__all__` and the module `resumelint.plugin` are the public API. All else is private.
"""

__version__ = "0.1.0"

# The flake8 plugin and every worker import this package, so it loads nothing until a name is used.
# Not even `__future__`: under `python -m`, the user's folder is still first on the path here.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from resumelint.config.options import Options
    from resumelint.errors import ConfigError
    from resumelint.findings import Finding, Fix, Location, NoFix, Position, Related, TextEdit
    from resumelint.lint.api import FixReport, check, fix
    from resumelint.lint.linter import Report
    from resumelint.results import Gap, RunSummary, StateRow
    from resumelint.verify.api import verify_resume
    from resumelint.verify.outcome import Verification

__all__ = [
    "ConfigError",
    "Finding",
    "Fix",
    "FixReport",
    "Gap",
    "Location",
    "NoFix",
    "Options",
    "Position",
    "Related",
    "Report",
    "RunSummary",
    "StateRow",
    "TextEdit",
    "Verification",
    "check",
    "fix",
    "verify_resume",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in __all__:
            from importlib import import_module

            for home in ("errors", "findings", "results", "config.options", "lint.linter", "lint.api", "verify.api"):
                if name in (names := vars(import_module(f"{__name__}.{home}"))):
                    return names[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
