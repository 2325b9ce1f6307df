"""The commands."""

from resumelint.cli.command import main

__all__ = ["main"]
