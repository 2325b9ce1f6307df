"""Breaks one logical line where `ruff format` would, so that a formatted file is still formatted after a fix."""
